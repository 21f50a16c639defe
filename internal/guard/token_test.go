package guard

import (
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/account"
)

// Journals and clients keep tokens, so those of version 1 must go on opening.
func TestAVersion1TokenOpens(t *testing.T) {
	g := &guarded{access: Access{Caller: "mcp:acme", Endpoint: "local", TokenKey: func() []byte { return []byte("key") }}}
	query := account.Query{
		Text: "SELECT * FROM c WHERE c.n = @n", Parameters: []account.Parameter{{Name: "@n", Value: []byte("1")}}, Key: account.Key{[]byte(`"k"`)},
		Continuation: "AXbmftwFioF4i9oAspzjIG6eYQLDDafJU7vxQTZvvkDTsTWxGLmkfV7y10lVLSP9Bw",
	}
	if position, err := g.unseal(account.Path{Database: "d", Container: "c"}, query); position != "position" {
		t.Errorf("got %q, %v", position, err)
	}
}
