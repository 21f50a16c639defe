package local_test

import (
	"fmt"
	"testing"

	"github.com/cosmosshell/cosmosshell/internal/local"
	"github.com/cosmosshell/cosmosshell/internal/worker"
)

// The test binary is its own worker for scripts.
func init() { worker.Serve() }

func BenchmarkScripts(b *testing.B) {
	_, c := memory(b, local.Options{})
	c.load(1000, func(i int) string { return fmt.Sprintf(`{"id":"%d","pk":"p","n":%[1]d}`, i) })
	b.Run("100 writes in a procedure", func(b *testing.B) {
		c.define("sprocs", `"id":"s"`, `function (item) { for (let i = 0; i < 100; i++) __.upsertDocument(__.getSelfLink(), {...item, id: "" + i}) }`)
		for b.Loop() {
			c.do("POST", coll+"/sprocs/s", "["+order(0)+"]", key("customer-0")...).want(200)
		}
	})
	b.Run("1000 calls of a function", func(b *testing.B) {
		c.define("udfs", `"id":"twice"`, `function (n) { return 2 * n }`)
		for b.Loop() {
			c.page("SELECT VALUE SUM(udf.twice(c.n)) FROM c", key("p")...).want(200)
		}
	})
}
