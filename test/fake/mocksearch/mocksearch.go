// Package mocksearch plays SearXNG and Brave Search on loopback.
// It is written from their documentation, and has not been compared with the real services.
package mocksearch

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"net/url"
	"sync"
	"testing"
)

// The credentials that the mocks ask for.
const (
	BraveKey = "BSA-mock-key-0123456789"
	Password = "mock/pass@word"
)

// A Page is one search result, in plain text. Date is YYYY-MM-DD or empty.
type Page struct{ Title, URL, Snippet, Date string }

// A Mock is one provider. It gives the same pages for every query and ignores site:, as some engines do.
type Mock struct {
	// Setting is the value of FOURA_MCP_SEARCH.
	Setting string
	// Base is the value of FOURA_MCP_SEARCH_BASE, which only Brave needs.
	Base string

	mu      sync.Mutex
	script  http.HandlerFunc
	queries []url.Values
}

// Providers has each mock's starter by name, for a test that runs on both.
var Providers = map[string]func(testing.TB, ...Page) *Mock{"searxng": SearXNG, "brave": Brave}

func start(t testing.TB, usual http.HandlerFunc) *Mock {
	m := new(Mock)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		m.mu.Lock()
		m.queries = append(m.queries, r.URL.Query())
		handler := m.script
		m.mu.Unlock()
		if handler == nil {
			handler = usual
		}
		handler(w, r)
	}))
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	m.Base = server.URL
	return m
}

// Env returns the variables that point a server at the mock.
func (m *Mock) Env() map[string]string {
	return map[string]string{"FOURA_MCP_SEARCH": m.Setting, "FOURA_MCP_SEARCH_BASE": m.Base}
}

// Script answers every later request with a handler, such as one of this package's failures. Nil ends that.
func (m *Mock) Script(handler http.HandlerFunc) {
	m.mu.Lock()
	defer m.mu.Unlock()
	m.script = handler
}

// Queries returns the parameters of each request since the last call.
func (m *Mock) Queries() []url.Values {
	m.mu.Lock()
	defer m.mu.Unlock()
	queries := m.queries
	m.queries = nil
	return queries
}

func writeJSON(w http.ResponseWriter, status int, value any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(value) // The caller may have left.
}

// timestamp is null for a page with no date.
func (p Page) timestamp() *string {
	if p.Date == "" {
		return nil
	}
	return new(p.Date + "T08:30:00")
}
