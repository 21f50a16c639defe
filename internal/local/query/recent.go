package query

import (
	"bytes"
	"sync/atomic"

	"github.com/cosmosshell/cosmosshell/internal/local/catalog"
	"github.com/cosmosshell/cosmosshell/internal/nosql"
)

// Recent remembers the last query, which a client sends again for each partition and each page.
// The zero value is ready, and safe for concurrent use.
type Recent struct{ last atomic.Pointer[compiled] }

type compiled struct {
	body  []byte
	query *Query
}

// Compile is [Compile], and keeps body. A container that has changed is another pointer, so its queries compile anew.
func (r *Recent) Compile(body []byte, c *catalog.Container, functions Functions) (*Query, error) {
	if last := r.last.Load(); last != nil && last.query.container == c && bytes.Equal(last.body, body) {
		return last.query, nil
	}
	reusable := true
	q, err := Compile(body, c, func(name string) (nosql.UDF, bool) {
		reusable = false // A function belongs to its transaction.
		return functions(name)
	})
	if err == nil && reusable {
		r.last.Store(&compiled{body, q})
	}
	return q, err
}
