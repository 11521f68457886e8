package main

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/toolerr"
	"foura-mcp/test/harness"
)

// A scripted browser gives one result, whatever it is asked.
type scripted direct.BrowserResult

func (s scripted) Visit(context.Context, *direct.BrowserRequest) (*direct.BrowserResult, error) {
	return new(direct.BrowserResult(s)), nil
}
func (scripted) IsInstalled() bool { return true }
func (scripted) Close()            {}

func answering(t *testing.T, result scripted) *instance {
	return newInstance(t, func() direct.Browser { return result })
}

func pageWith(change func(*chromium.Page)) scripted {
	page := &chromium.Page{URL: "http://site.test/", Status: 200, Header: http.Header{"Content-Type": {"text/html"}},
		Body: []byte("<p>From our browser.</p>"), Rendered: true}
	change(page)
	return scripted{Page: page}
}

var plainPage = pageWith(func(*chromium.Page) {})

func TestAnAnswerIsNotTrusted(t *testing.T) {
	const invalid = "output_validation_failed"
	for name, test := range map[string]struct {
		result     scripted
		code, says string
	}{
		"nothing": {scripted{}, invalid, "neither a page"},
		"budget":  {scripted{Refusal: &toolerr.Error{Code: toolerr.PlanLimitBudget}}, invalid, "not a browser's"},
		"bomb":    {pageWith(func(p *chromium.Page) { p.Body = make([]byte, direct.MaxPageBytes+1) }), invalid, "size limit"},
		"values":  {pageWith(func(p *chromium.Page) { p.Done = make([]string, 200_001) }), invalid, "too many values"},
		"bytes":   {pageWith(func(p *chromium.Page) { p.Body = []byte{0xff} }), invalid, "not UTF-8"},
		"picture": {pageWith(func(p *chromium.Page) { p.Screenshots = [][]byte{[]byte("<svg>")} }), invalid, "pictures"},
		"site":    {pageWith(func(p *chromium.Page) { p.URL = "http://blocked.test/" }), "ssrf_blocked", "blocked.test"},
	} {
		t.Run(name, func(t *testing.T) {
			deploy(t, answering(t, test.result), nil, "FOURA_MCP_BLOCKED_SITES=blocked.test").
				Call("foura_interact", click, 30_000).Fails(test.code).Says(test.says).Lacks("From our browser")
		})
	}
}

func TestALargePageIsCompressedOrRefused(t *testing.T) {
	text := pageWith(func(p *chromium.Page) { p.Body = bytes.Repeat([]byte("<p>Once more.</p>"), 500_000) })
	deploy(t, answering(t, text), nil).Call("foura_browser", `{"url":"http://site.test/"}`).OK()

	random := pageWith(func(p *chromium.Page) {
		p.Body, p.Rendered, p.Acted, p.Saved = noise(5<<20), false, true, &fetch.SavedPage{URL: p.URL}
	})
	got := deploy(t, answering(t, random), nil).Call("foura_interact", click, 30_000).
		Fails("output_validation_failed", "reason", "too_large").Says("do not repeat them")
	if got.Get("session") == "" {
		t.Error("the session was lost with the page")
	}
}

func TestAColdStart(t *testing.T) {
	slow := answering(t, scripted{Cause: fetch.TimedOut, Failure: "The page timed out"})
	d := deploy(t, slow, nil)
	d.Call("foura_browser", `{"url":"http://site.test/"}`).Fails("upstream_error", "reason", "timeout").Says("was starting")
	d.Call("foura_browser", `{"url":"http://site.test/"}`).Fails("upstream_error", "reason", "timeout").Lacks("was starting")

	// A request that arrives after its deadline takes no step, so it can be sent again.
	function := answering(t, plainPage)
	late := http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		event, _ := io.ReadAll(r.Body)
		event = regexp.MustCompile(`"deadline":"\d+`).ReplaceAll(event, []byte(`"deadline":"2000`))
		r.Body = io.NopCloser(bytes.NewReader(event))
		function.ServeHTTP(w, r)
	})
	deploy(t, late, nil).Call("foura_interact", click, 30_000).Fails("service_unavailable", "retryable", "true").Says("was starting")

	silent := http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		<-r.Context().Done()
	})
	deploy(t, silent, nil).Call("foura_browser", `{"url":"http://site.test/","timeout_ms":100}`).
		Fails("upstream_error", "reason", "timeout").Says("may have been starting")
}

func TestEachInvocationCountsAgainstTheBudget(t *testing.T) {
	shell := harness.Page(200, "text/html", `<div id="root"></div><script src="/app.js"></script>`)
	d := deploy(t, answering(t, plainPage), shell,
		"FOURA_MCP_BUDGET=5/day", "FOURA_MCP_HOLDS=render:2", "FOURA_MCP_STATE_DIR="+t.TempDir())
	d.Call("foura_read", `{"url":"http://site.test/"}`).OK("credits", "2").Says("From our browser")
	d.Call("foura_auto", `{"url":"http://site.test/"}`).OK("credits", "2")
	d.Call("foura_browser", `{"url":"http://site.test/"}`).Fails("plan_limit_budget")
	d.Call("foura_single", `{"url":"http://site.test/"}`).OK()
	if n, log := d.invocations.Load(), d.Log.String(); n != 2 || strings.Count(log, "credits=2") != 2 {
		t.Errorf("%d invocations, and the log has\n%s", n, log)
	}
}

func TestRendersStayWithinMaxCredits(t *testing.T) {
	shell := harness.Page(200, "text/html", `<div id="root"></div><script src="/app.js"></script>`)
	linked := pageWith(func(page *chromium.Page) {
		page.Body = []byte(`<p>Rooms: <a href="/a">A</a> <a href="/b">B</a> <a href="/c">C</a> <a href="/d">D</a>`)
	})
	for credits, renders := range map[int]int64{2: 0, 7: 2} {
		d := deploy(t, answering(t, linked), shell, "FOURA_MCP_HOLDS=render:3")
		d.Call("foura_crawl", `{"url":"http://site.test/","query":"rooms","max_credits":%d}`, credits).Says("max_credits")
		if n := d.invocations.Load(); n != renders {
			t.Errorf("%d credits bought %d renders at 3 each", credits, n)
		}
	}
}

func TestWithFourAOnlyWhatItCannotDoUsesOurBrowser(t *testing.T) {
	site := harness.Page(200, "text/html", "<p>Through FourA.</p>")
	d := deploy(t, answering(t, plainPage), site, "FOURA_MCP_BACKEND=foura", "FOURA_MCP_PASSTHROUGH=true")
	for _, tool := range []string{"foura_read", "foura_browser"} {
		d.Call(tool, `{"url":"http://site.test/"}`).OK().Says("Through FourA.")
	}
	const waiting = `{"url":"http://site.test/","wait_for":"p"}`
	d.As("someone-elses-key").Call("foura_read", waiting).Fails("service_disabled")
	if n := d.invocations.Load(); n != 0 {
		t.Errorf("%d invocations", n)
	}
	d.Call("foura_read", waiting).OK("credits", "1").Says("From our browser")

	// FourA's exits are of no use to our browser, so none is paid for.
	refused := deploy(t, answering(t, pageWith(func(p *chromium.Page) { p.Status = 403 })), site, "FOURA_MCP_BACKEND=foura")
	refused.Call("foura_read", waiting).Fails("forbidden")
	if requests := refused.API.Requests(); len(requests) > 0 {
		t.Errorf("FourA got %d requests", len(requests))
	}
}
