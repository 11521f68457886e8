//go:build linux

package faults

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

// library has pages of about that many bytes, in words that hardly compress. Each links to 300 that no other does.
func library(size int) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, ".") {
			http.NotFound(w, r)
			return
		}
		var number uint64
		_, _ = fmt.Sscanf(r.URL.Path, "/book/%d", &number)
		random := rand.New(rand.NewPCG(number, 1))
		var page strings.Builder
		fmt.Fprintf(&page, "<!doctype html><title>Book %d</title><nav>", number)
		for i := range uint64(300) {
			fmt.Fprintf(&page, `<a href="/book/%[1]d">Book %[1]d</a>`, number*300+i+1)
		}
		page.WriteString("</nav><main>")
		for page.Len() < size {
			page.WriteString("<p>The shelf holds")
			for range 60 {
				fmt.Fprintf(&page, " w%x", random.IntN(2000))
			}
		}
		harness.Page(http.StatusOK, "text/html", page.String())(w, r)
	}
}

func TestTwoHundredPagesFitTheLambda(t *testing.T) {
	t.Parallel()
	heavy(t)
	env := append(launch.Env(t, startAPI(t, healthy), withBucket(localaws.Start(t))...), directEngine...)
	function := capMemory(t, launch.Lambda(t, env))
	first := function.Call("foura_crawl", `{`+patient+`"url":%q,"query":"shelf w1f","max_pages":200}`, harness.Serve(t, library(100<<10))).
		OK("pages_read", "200").Says("w1f")
	function.Call("foura_crawl", `{`+patient+`"url":%q,"query":"w2e","max_pages":0}`, first.Get("offloaded_resource_uri")).
		OK("pages_stored", "200").Says("w2e")
}
