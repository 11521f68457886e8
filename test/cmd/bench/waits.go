package main

import (
	"fmt"
	"net/http"
	"slices"
	"time"

	"foura-mcp/shared/fetch/direct/launcher"
	"foura-mcp/test/harness"
)

// latency is what each reply of a distant site, API or search provider takes.
const latency = 200 * time.Millisecond

var directEngine = []string{"FOURA_MCP_BACKEND=direct", "FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1/32"}

// waitTable gives the time that a caller waits, when that is for round trips or for the browser.
func (b *bench) waitTable(t *table) error {
	t.columns = []string{"Elapsed time a call, s", string(ourLambda), string(ourHTTP), string(ourStdio)}
	// A call lasts longer than a turn, so each turn is one call.
	timeOn := func(on setup, suffix string, calls []namedCall) error {
		for i := range calls {
			calls[i].name += suffix
		}
		return b.timeCalls(t, on, b.alone, calls, func(got map[kind]cost) []string {
			return onEach(got, func(c cost) string { return fmt.Sprintf("%.2f", c.wait/1000) })
		})
	}
	slowAPI, err := startReplay(b.api, latency)
	if err != nil {
		return err
	}
	urls, err := b.commandPages(mockedOrigin)
	if err != nil {
		return err
	}
	one := []namedCall{{"`foura_read`", read(urls[0], says("CREATE"))}}
	through := setup{kinds: ourKinds, env: []string{"FOURA_API_BASE=" + slowAPI, startSearch(urls, latency)}}
	if err := timeOn(through, "", slices.Concat(one, manyPageCalls(mockedOrigin, urls), searchCalls())); err != nil {
		return err
	}

	slowSite := harness.Serve(untilExit{}, delayed(b.site, latency))
	if urls, err = b.commandPages(slowSite); err != nil {
		return err
	}
	if err := timeOn(setup{kinds: ourKinds, env: directEngine}, ", built-in engine", manyPageCalls(slowSite, urls)[:2]); err != nil {
		return err
	}

	if launcher.Find("") == "" {
		return fmt.Errorf("%w chromium", errMissing)
	}
	return timeOn(setup{kinds: []kind{ourHTTP, ourStdio}, env: directEngine}, ", no delay", b.browserCalls(harness.Serve(untilExit{}, b.site)))
}

func delayed(handler http.Handler, delay time.Duration) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(delay)
		handler.ServeHTTP(w, r)
	}
}

func (b *bench) browserCalls(origin string) []namedCall {
	const (
		form  = `<title>Shop</title><h1>Shop</h1><form><input name=q placeholder=Search><select name=size><option>S<option>M</select><button>Go</button></form>`
		steps = `"steps":[{"action":"type","target":"Search","value":"barley"},{"action":"select","target":"size","value":"M"},{"action":"click","target":"Go"}],`
	)
	page := origin + "/" + postgres + "/sql-createindex.html"
	return []namedCall{
		{"`foura_browser`", fetch("foura_browser", page, succeeds(mentions("structuredContent.body", "CONCURRENTLY")))},
		{"Screenshot", read(page, has("content.1.mimeType", "image/jpeg"), `"format":"screenshot",`)},
		{"`foura_interact` with three steps",
			fetch("foura_interact", origin+b.site.add(htmlDocument(form)), succeeds(mentions("structuredContent.url", "?q=barley&size=M")), steps)},
	}
}
