// Package mockapi is a stand-in for the FourA API, written from its documentation.
// It shares no code with the server, and was never compared with the real API.
package mockapi

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
)

const (
	// Key is the API key that the mock accepts.
	Key = "pk_live_mock_0123456789"
	// RequestID is in every reply.
	RequestID = "7b0f3c1e-5d52-4c0e-9a57-0c2f6f1d8a11"
	// ExitHeader tells Site which exit a request left by. RenderHeader is set on a browser's requests.
	ExitHeader   = "X-Mock-Exit"
	RenderHeader = "X-Mock-Render"
)

// An Exit is one of the mock's proxies.
type Exit struct{ ID, Country string }

// Exits are tried in this order.
var Exits = []Exit{{"4DZ3VE", "DE"}, {"9QK2LM", "US"}}

var credits = map[string]string{"single": "2", "proxy": "4", "browser": "5", "auto": "6"}

// A Request is what the mock received.
type Request struct {
	Path   string
	Header http.Header
	Body   string
}

// An API is a running mock.
type API struct {
	// Base is the value for FOURA_API_BASE.
	Base string
	// site plays every target, whatever its host. No socket is opened to it.
	site http.Handler

	mu       sync.Mutex
	script   http.HandlerFunc
	requests []Request
}

// New returns a mock for the caller to serve at origin.
func New(origin string, site http.Handler) *API { return &API{Base: origin + "/api", site: site} }

// Start runs a mock on loopback until the test ends. Site may be nil if every reply is scripted.
func Start(t testing.TB, site http.Handler) *API {
	api := &API{site: site}
	server := httptest.NewServer(api)
	t.Cleanup(func() {
		server.CloseClientConnections()
		server.Close()
	})
	api.Base = server.URL + "/api"
	return api
}

// Script answers every call with handler from now on. Nil goes back to fetching from the site.
func (a *API) Script(handler http.HandlerFunc) {
	a.mu.Lock()
	defer a.mu.Unlock()
	a.script = handler
}

// Reply is a script that gives one fixed answer. Headers alternate names and values.
func Reply(status int, body string, headers ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for i := 0; i < len(headers); i += 2 {
			w.Header().Set(headers[i], headers[i+1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

// Requests returns what arrived since the last time it was called.
func (a *API) Requests() []Request {
	a.mu.Lock()
	defer a.mu.Unlock()
	requests := a.requests
	a.requests = nil
	return requests
}

func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	a.mu.Lock()
	a.requests = append(a.requests, Request{r.URL.Path, r.Header, string(body)})
	script := a.script
	a.mu.Unlock()
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Foura-Request-Id", RequestID)
	if script != nil {
		r.Body = io.NopCloser(strings.NewReader(string(body)))
		script(w, r)
		return
	}

	endpoints := map[string]func(*http.Request, *call) *reply{
		"/api/single/": a.single, "/api/proxy/": a.proxy, "/api/browser/": a.browser, "/api/auto": a.auto}
	var c call
	switch endpoint := endpoints[r.URL.Path]; {
	case r.Header.Get("X-Api-Key") != Key:
		Reply(http.StatusUnauthorized, `{"error":"Invalid API key"}`)(w, r)
	case endpoint == nil || r.Method != http.MethodPost:
		Reply(http.StatusNotFound, `{"error":"Not found"}`)(w, r)
	case !c.decode(body, r.URL.Path):
		Reply(http.StatusBadRequest, `{"error":"Invalid request body format"}`)(w, r)
	default:
		w.Header().Set("X-FourA-Credits", credits[strings.Trim(strings.TrimPrefix(r.URL.Path, "/api"), "/")])
		encoder := json.NewEncoder(w)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(endpoint(r, &c))
	}
}
