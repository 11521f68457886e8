package crawl

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"testing"
	"time"

	"foura-mcp/shared/fetch"
)

// latency is how long each reply of a pretend site takes, on the fake clock.
const latency = 200 * time.Millisecond

var prices = map[fetch.Service]float64{fetch.Single: 2, fetch.Proxy: 4, fetch.Browser: 10}

// A site answers as FourA would, without a socket, so that it can run on a fake clock.
type site struct {
	*http.ServeMux
	mu             sync.Mutex
	requests       []request
	inFlight, peak int
	// refusal, if set, is the API's own answer once that many requests have been made.
	refusal      error
	refusesAfter int
}

type request struct {
	url     string
	service fetch.Service
	at      time.Time
}

func newSite() *site { return &site{ServeMux: http.NewServeMux()} }

func (s *site) page(pattern, text string) {
	s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { writePage(w, text) })
}

func writePage(w http.ResponseWriter, text string) {
	w.Header().Set("Content-Type", "text/markdown")
	fmt.Fprint(w, text)
}

// numbered gives the site an index of that many pages.
func (s *site) numbered(n int) *site {
	var index strings.Builder
	for i := range n {
		fmt.Fprintf(&index, "- [Sack %d](/sack/%d)\n", i, i)
	}
	s.page("/{$}", index.String())
	s.HandleFunc("/sack/{n}", func(w http.ResponseWriter, r *http.Request) { writePage(w, "It weighs "+r.PathValue("n")+" stone.") })
	return s
}

func (s *site) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	address := call.Request.Target().URL
	s.mu.Lock()
	isRefused := s.refusal != nil && len(s.requests) >= s.refusesAfter
	s.requests, s.inFlight = append(s.requests, request{address, call.Service, time.Now()}), s.inFlight+1
	s.peak = max(s.peak, s.inFlight)
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.inFlight--
	}()
	if isRefused {
		return nil, s.refusal
	}
	time.Sleep(latency)
	sent, _, _ := strings.Cut(address, "#")
	w, r := httptest.NewRecorder(), httptest.NewRequestWithContext(ctx, http.MethodGet, sent, nil)
	r.Header.Set("Service", string(call.Service))
	s.ServeHTTP(w, r)
	if ctx.Err() != nil {
		return nil, ctx.Err()
	}
	var hop fetch.Hop
	for name, values := range w.Header() {
		hop.Headers = append(hop.Headers, fetch.Header{Name: name, Values: values})
	}
	reply := &fetch.Reply{Status: w.Code, Hops: []fetch.Hop{hop}, Body: fetch.BytesBody(w.Body.Bytes())}
	reply.API.Credits = prices[call.Service]
	return reply, nil
}

// count returns how many requests had some text in their service or URL.
func (s *site) count(text string) int {
	n := 0
	for _, r := range s.requests {
		if strings.Contains(string(r.service)+" "+r.url+"$", text) {
			n++
		}
	}
	return n
}

func (s *site) plan(query string) Plan {
	return Plan{Fetcher: s, Costs: prices, URL: "http://site.test/", Query: query, MaxPages: 20, MaxChars: 6000, MaxCredits: 1000, Timeout: 50 * time.Second}
}

func run(t *testing.T, plan Plan, stopped Stop, texts ...string) Result {
	t.Helper()
	result, err := Run(t.Context(), plan)
	if err != nil || result.Stopped != stopped {
		t.Fatalf("stopped with %q and %v, want %q", result.Stopped, err, stopped)
	}
	all := string(result.Text) + "\n" + strings.Join(result.Notes, " ")
	for _, text := range texts {
		if !strings.Contains(all, text) {
			t.Errorf("no %q in:\n%s", text, all)
		}
	}
	return result
}
