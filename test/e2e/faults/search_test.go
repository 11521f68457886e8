//go:build linux

package faults

import (
	"bytes"
	"compress/gzip"
	"net/http"
	"strings"
	"sync"
	"testing"
	"time"

	"foura-mcp/shared/fetch/search"
	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/fake/mocksearch"
)

const (
	searchWords = "confidential merger"
	searching   = `{"query":"` + searchWords + `","read":1}`
)

var hit = mocksearch.Page{Title: "The news", URL: launch.Site + "/news"}

// flood sends a string that never ends, as fast as it is read.
func flood(w http.ResponseWriter, _ *http.Request) {
	filler := bytes.Repeat([]byte("x"), 64<<10)
	for _, err := w.Write([]byte(`{"results":"`)); err == nil; {
		_, err = w.Write(filler)
	}
}

// gzipBomb is a gigabyte of spaces, in about a megabyte.
var gzipBomb = sync.OnceValue(func() string {
	var megabyte bytes.Buffer
	packer := gzip.NewWriter(&megabyte)
	_, _ = packer.Write(bytes.Repeat([]byte(" "), 1<<20)) // A Buffer does not fail.
	_ = packer.Close()
	return strings.Repeat(megabyte.String(), 1<<10)
})

// echo repeats the request, credential and all, as some error pages do.
func echo(w http.ResponseWriter, r *http.Request) {
	w.WriteHeader(http.StatusInternalServerError)
	_, password, _ := r.BasicAuth()
	_ = r.Header.Write(w)
	_, _ = w.Write([]byte(r.FormValue("q") + password))
}

func TestBrokenSearchProvider(t *testing.T) {
	const head = "HTTP/1.1 200 OK\r\nContent-Length: 900\r\n\r\n"
	ownLimit := map[string]http.HandlerFunc{"searxng": mocksearch.SearXNGRateLimited, "brave": mocksearch.BraveRateLimited}
	onEach(t, func(t *testing.T, transport launch.Transport) {
		for name, start := range mocksearch.Providers {
			provider, api := start(t, hit), startAPI(t, textReply("The merger is off."))
			server := capMemory(t, transport.Start(t, launch.Env(t, api, "FOURA_MCP_SEARCH="+provider.Setting, "FOURA_MCP_SEARCH_BASE="+provider.Base)))
			for _, fault := range []struct {
				name, code, retryable string
				answer                http.HandlerFunc
			}{
				{"not HTTP", "upstream_error", "true", onTheWire("\x16\x03\x01\xff garbage\r\n\r\n", closeCleanly)},
				{"reset in the body", "upstream_error", "true", onTheWire(head+`{"results":[`, reset)},
				{"an error page that repeats the request", "upstream_error", "true", echo},
				{"half the JSON", "upstream_non_json", "false", mockapi.Reply(200, `{"results":[{"url":"http`)},
				{"other JSON", "output_validation_failed", "false", mockapi.Reply(200, `{"ok":true}`)},
				{"endless", "output_validation_failed", "false", flood},
				{"a gzip bomb", "output_validation_failed", "false", mockapi.Reply(200, gzipBomb(), "Content-Encoding", "gzip")},
				{"overloaded", "service_unavailable", "true", mockapi.Reply(503, "")},
				{"rate-limited", "rate_limited", "true", ownLimit[name]},
			} {
				t.Run(name+"/"+fault.name, func(t *testing.T) {
					client := server.For(t)
					provider.Script(fault.answer)
					provider.Queries()
					api.Requests()
					client.Call("foura_search", searching).Fails(fault.code, "source", "api", "retryable", fault.retryable, "results", "").
						Lacks(mocksearch.BraveKey, mocksearch.Password)
					if searches, fetches := len(provider.Queries()), len(api.Requests()); searches != 1 || fetches != 0 {
						t.Errorf("one call became %d searches and %d fetches, and each may be billed", searches, fetches)
					}
					provider.Script(nil)
					client.Call("foura_search", searching).OK("results.0.title", hit.Title).Says("The merger is off.")
				})
			}
			if server.Logged(mocksearch.BraveKey) || server.Logged(mocksearch.Password) || server.Logged(searchWords) {
				t.Errorf("%s: the log has a secret or the query", name)
			}
		}
	})
}

func TestSearchProviderDown(t *testing.T) {
	onEach(t, func(t *testing.T, transport launch.Transport) {
		server := transport.Start(t, launch.Env(t, startAPI(t, healthy), "FOURA_MCP_SEARCH=searxng:"+deadAddress(t)))
		server.Call("foura_search", searching).Fails("service_unavailable", "retryable", "true").Says("cannot be reached")
		server.Call("foura_read", page).OK("data", "fine")
	})
}

func TestTimingOfASlowSearchProvider(t *testing.T) {
	simulate(t, everyTransport, []string{"FOURA_MCP_SEARCH=searxng:http://localhost"}, func(s *simulation) {
		for _, slow := range []http.HandlerFunc{hang, trickle} {
			s.upstream.script(slow)
			s.takesExactly(search.Timeout, "a search", func() {
				s.Call("foura_search", searching).Fails("upstream_error", "reason", "timeout", "retryable", "true")
			})
			s.takesExactly(withMargin(time.Second), "a search with less time", func() {
				s.Call("foura_search", `{"query":"a","timeout_ms":1000}`).Fails("upstream_error", "reason", "timeout")
			})
			s.wantUpstreamIdle()
		}

		// The provider takes most of the time, and the page that it finds never comes.
		s.upstream.script(func(w http.ResponseWriter, r *http.Request) {
			if r.URL.Path != "/search" {
				hang(w, r)
				return
			}
			time.Sleep(7 * time.Second)
			mocksearch.SearXNGAnswer([]mocksearch.Page{hit})(w, r)
		})
		s.takes(10*time.Second, withMargin(10*time.Second), "searching and reading", func() {
			s.Call("foura_search", `{"query":"a","read":1,"timeout_ms":10000}`).OK("results.0.title", hit.Title, "results.0.code", "upstream_error")
		})
		s.wantUpstreamIdle()
	})
}
