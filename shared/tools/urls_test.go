package tools_test

import (
	"encoding/json"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/harness"
)

type listedPage struct {
	URL, Data, Code, Error string
	NextOffset             int    `json:"next_offset"`
	URI                    string `json:"offloaded_resource_uri"`
}

func resultsOf(t *testing.T, result *harness.Result) (pages []listedPage) {
	t.Helper()
	if err := json.Unmarshal([]byte(result.Get("results")), &pages); err != nil {
		t.Fatalf("no results in %.300s", result.StructuredContent)
	}
	return pages
}

func list(urls []string) string {
	text, _ := json.Marshal(urls)
	return string(text)
}

func TestPagesShareMaxCharsAndEachReadsOnExactly(t *testing.T) {
	s, random := harness.Start(t, harness.Options{Site: sized}), rand.New(rand.NewPCG(1, 2))
	for range 15 {
		var urls []string
		var sizes []int
		total := 0
		for range 1 + random.IntN(20) {
			size := 1 + random.IntN(40_000)>>random.IntN(10)
			urls, sizes, total = append(urls, harness.Site+"/"+strconv.Itoa(size)), append(sizes, size), total+size
		}
		limit := 20 + random.IntN(200_000)>>random.IntN(8)
		result := s.Call("foura_read", `{"urls":%s,"max_chars":%d}`, list(urls), limit).OK("credits", strconv.Itoa(2*len(urls))).Lacks("Cut here")
		shown := 0
		for i, got := range resultsOf(t, result) {
			shown += len(got.Data)
			text := got.Data
			if got.NextOffset != 0 {
				text += readAll(s.Client, fmt.Sprintf(`{"url":%q,"offset":%d}`, got.URI, got.NextOffset), 200_000)
			}
			if result.Says(fmt.Sprintf("[%d] %s", i+1, urls[i])); got.URL != urls[i] || len(text) != sizes[i] || len(got.Data) < min(sizes[i], limit/len(urls)) {
				t.Fatalf("page %d of %d bytes came back as %d, of which %d at first", i, sizes[i], len(text), len(got.Data))
			}
		}
		if shown != min(total, limit) {
			t.Errorf("%d characters of %d were shown, with room for %d", shown, total, limit)
		}
	}
}

func TestPagesAreReadAtOnceAndAFailureCostsNoOther(t *testing.T) {
	const together = 17
	site := http.NewServeMux()
	site.HandleFunc("/fine/", func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(2 * time.Second) // The call has no time for one after another.
		harness.Page(200, "text/html", manual)(w, r)
	})
	site.HandleFunc("/slow", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	urls := []string{harness.Site + "/slow", "http://private.test/", harness.Site + "/missing"}
	for i := range together {
		urls = append(urls, harness.Site+"/fine/"+strconv.Itoa(i))
	}
	codes := append([]string{"upstream_error", "ssrf_blocked", "not_found"}, make([]string, together)...)
	for _, backend := range []string{"foura", "direct"} {
		options := harness.Options{Site: site, Env: map[string]string{"FOURA_MCP_BACKEND": backend}}
		harness.OnFakeClock(t, options, func(t *testing.T, s *harness.Server) {
			result := s.Call("foura_read", `{"urls":%s,"query":"weight of a sack","timeout_ms":3000}`, list(urls)).
				OK().Says("3 of 20 pages could not be read", "Error not_found")
			for i, got := range resultsOf(t, result) {
				if got.URL != urls[i] || got.Code != codes[i] || (got.Error == "") != (codes[i] == "") ||
					codes[i] == "" && !strings.Contains(got.Data, "127 kilograms") {
					t.Errorf("on %s, entry %d is %+v", backend, i, got)
				}
			}
		})
	}
}

func TestACallThatGetsNoPageIsAFailure(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: http.NotFoundHandler()})
	s.Call("foura_read", `{"urls":[%q,"http://10.0.0.1/"]}`, page).Fails("not_found", "results.1.code", "ssrf_blocked")
}
