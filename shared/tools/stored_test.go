package tools_test

import (
	"os"
	"path/filepath"
	"regexp"
	"testing"

	"foura-mcp/test/harness"
)

func removeBlobs(t *testing.T, dir, suffix string) {
	t.Helper()
	paths, _ := filepath.Glob(filepath.Join(dir, "*"+suffix))
	if len(paths) == 0 {
		t.Fatalf("no %s was stored", suffix)
	}
	for _, path := range paths {
		if err := os.Remove(path); err != nil {
			t.Fatal(err)
		}
	}
}

// Without the source, no conversion is possible. Without the structure, one is needed. Both give what a fetch gives.
func TestSearchingAStoredPageNeedsItsStructureOrItsSource(t *testing.T) {
	for _, lost := range []string{".source", ".structure"} {
		for _, format := range []string{"markdown", "text"} {
			dir := t.TempDir()
			s := harness.Start(t, harness.Options{
				Site: harness.Page(200, "text/html", manual), Env: map[string]string{"FOURA_MCP_PAYLOADS_DIR": dir},
			})
			uri := s.Call("foura_read", `{"url":%q,"format":%q,"max_chars":9}`, page, format).Get("offloaded_resource_uri")
			removeBlobs(t, dir, lost)
			for _, ending := range []string{`","query":"sack weight"`, `","find":"six weeks"`, `#stones"`} {
				want := s.Call("foura_read", `{"format":%q,"url":"%s}`, format, page+ending).OK()
				s.Call("foura_read", `{"url":"%s}`, uri+ending).OK("offloaded_resource_uri", uri, "data", want.Body(),
					"passages", want.Get("passages"), "matches", want.Get("matches"), "title", "Mill manual")
			}
			if format == "markdown" {
				s.Call("foura_read", `{"url":%q,"format":"outline"}`, uri).OK().Says("The stones").Lacks("ledger")
			}
		}
	}
}

func TestAMissedQueryOnAStoredPageGetsTheFullPage(t *testing.T) {
	const aside = `<aside><p>The mill is closed on Whitsunday, and on any day when the river is in flood.</p></aside>`
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", aside+manual)})
	uri := s.Call("foura_read", `{"url":%q,"max_chars":9}`, page).Get("offloaded_resource_uri")
	// The second time, the full page is stored too.
	for range 2 {
		got := s.Call("foura_read", `{"url":%q,"query":"Whitsunday"}`, uri).OK().Says("in flood", "those of the whole page")
		s.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":18}`,
			got.Get("offloaded_resource_uri"), got.Get("passages.0.offset")).OK("data", "The mill is closed")
	}
	s.Call("foura_read", `{"url":%q,"find":"Whitsunday"}`, uri).OK().Says("not found in the main content")
}

// Release 0.2.0 wrote these files for harness.Token: a page with a note, a crawl of two pages,
// and one that met robots.txt, a sitemap, a redirect and a missing page.
func TestWhatTheSecondReleaseStoredOpensWhole(t *testing.T) {
	const (
		stored = "foura-mcp://payload/16d5cca6-10e5-4218-ac2d-f584bb37a73b"
		crawl  = "foura-mcp://payload/3a89624b-1cd6-4c10-87b9-d5cbfe3d4e18"
		mill   = "foura-mcp://payload/d7d1ad5d-c744-47bb-b9a6-7aa72ba6a943"
		note   = "page_range was not applied, because this document has no pages. Use offset or find."
	)
	dir, expiry := t.TempDir(), regexp.MustCompile(`"expires":"\d{4}`)
	paths, _ := filepath.Glob("testdata/payloads-0.2.0/*")
	for _, path := range paths {
		blob, _ := os.ReadFile(path) // A missing one fails a call below.
		blob = expiry.ReplaceAll(blob, []byte(`"expires":"2200`))
		if err := os.WriteFile(filepath.Join(dir, filepath.Base(path)), blob, 0o600); err != nil {
			t.Fatal(err)
		}
	}
	s := harness.Start(t, harness.Options{Env: map[string]string{"FOURA_MCP_PAYLOADS_DIR": dir}})
	s.Call("foura_read", `{"url":%q,"offset":15,"max_chars":12}`, stored).OK("data", "## The wheel", "note", note)
	s.Call("foura_read", `{"url":%q,"query":"millstone"}`, stored).OK("offloaded_resource_uri", stored, "note", note).Says("six weeks")
	s.Call("foura_read", `{"url":%q,"find":"eleven times"}`, stored).OK().Says("The wheel turns")
	s.Call("foura_read", `{"url":%q,"format":"outline"}`, stored).OK().Says("The stones").Lacks("ledger")
	s.Call("foura_read", `{"url":%q}`, stored+"#stones").OK().Says("six weeks").Lacks("eleven")
	s.Call("foura_read", `{"url":%q,"query":"Whitsunday"}`, stored).OK().Says("in flood")
	s.Call("foura_crawl", `{"url":%q,"query":"sack","max_pages":0}`, crawl).OK("pages_stored", "2").Says("127 kilograms")
	s.Call("foura_crawl", `{"url":%q,"query":"oats","max_pages":0}`, mill).OK("pages_stored", "4", "pages_unread", "1").
		Says("82 degrees, “slowly”", "robots.txt disallows them: 1.")
	s.Call("foura_read", `{"url":%q,"find":"cleared in august"}`, mill).OK("matches.0.url", "http://127.0.0.1:8932/weir.html")
	s.Call("foura_read", `{"url":%q}`, mill).OK().Says("/yard/a/b.html").Lacks("/private/")
}
