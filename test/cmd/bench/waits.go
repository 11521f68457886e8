package main

import (
	"encoding/json"
	"fmt"
	"net/http"
	"path"
	"time"

	"foura-mcp/shared/fetch/direct/launcher"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

// latency is what each reply of a distant API or search provider takes.
const latency = 200 * time.Millisecond

var directEngine = []string{"FOURA_MCP_BACKEND=direct", "FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1/32"}

// waitTable gives the time that a caller waits, when that is for round trips or for the browser.
func (b *bench) waitTable(t *table) error {
	t.columns = sizedColumns("Wait, ms")
	wait := func(c cost) string { return figure(c.wait) }
	slowAPI, err := startReplay(b.api, latency)
	if err != nil {
		return err
	}
	pages, err := b.manualPages(postgres, "sql-create*.html")
	if err != nil {
		return err
	}
	var urls []string
	for _, page := range pages[:min(len(pages), manyURLs)] {
		urls = append(urls, mockedOrigin+page.path)
	}
	err = b.timeSizes(t, setup{env: []string{"FOURA_API_BASE=" + slowAPI, startSearch(urls)}}, []sizedCall{
		{"2 or 20 `urls`", func(s size) call { return readAll(urls[:pick(s, 2, manyURLs)]) }},
		{"Crawl 5 or 20", func(s size) call { return crawlManual(postgres, pick(s, 5, manyURLs)) }},
		{"Search, read 1 or 10", func(s size) call { return search(pick(s, 1, 10)) }},
	}, wait)
	if err != nil {
		return err
	}

	if launcher.Find("") == "" {
		return fmt.Errorf("%w chromium", errMissing)
	}
	samples, err := b.manualSamples()
	if err != nil {
		return err
	}
	variables, stop, err := b.startBrowserFunction()
	if err != nil {
		return err
	}
	defer stop()
	return b.timeSizes(t, setup{env: directEngine, lambdaEnv: variables}, b.browserCalls(samples), wait)
}

// startSearch runs a search provider that finds these pages, and returns the variable that leads to it.
func startSearch(urls []string) string {
	var hits []mocksearch.Page
	for _, url := range urls {
		hits = append(hits, mocksearch.Page{Title: path.Base(url), URL: url, Snippet: "It defines a new object."})
	}
	provider, answer := mocksearch.SearXNG(untilExit{}), http.Handler(mocksearch.SearXNGAnswer(hits))
	provider.Script(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(latency)
		answer.ServeHTTP(w, r)
	}))
	return "FOURA_MCP_SEARCH=" + provider.Setting
}

func search(reads int) call {
	arguments := fmt.Sprintf(`{"query":"create a new object","read":%d}`, reads)
	return storing(call{message: harness.ToolCall(1, "foura_search", arguments), check: hasPages(reads)})
}

func (b *bench) browserCalls(pages [2]sample) []sizedCall {
	const counter = `<button onclick="out.textContent = 'Pressed ' + ++n">Tally</button><p id=out></p>
		<script>let n = 0; document.cookie = "id=1"</script>`
	origin := harness.Serve(untilExit{}, b.site)
	// inSession opens a page with a button before the call that is timed.
	inSession := func(s size, then func(session string) call) call {
		page := origin + b.site.add(htmlDocument(pages[s].html+counter))
		first := fetch("foura_interact", page, drawnFrom(pages[s].html))
		first.then = func(result json.RawMessage) call {
			return then(`"session":` + harness.Quote(harness.Lookup(result, "structuredContent.session")) + ",")
		}
		return first
	}
	return []sizedCall{
		{"Render", func(s size) call {
			return read(origin+pages[s].path, drawnFrom(pages[s].html), `"wait_for":"h1, h2",`)
		}},
		{"Screenshot", func(s size) call {
			return read(origin+pages[s].path, has("content.1.mimeType", "image/jpeg"), `"format":"screenshot",`)
		}},
		{"Click in a session", func(s size) call {
			return inSession(s, func(session string) call {
				arguments := `{` + session + `"steps":[{"action":"click","target":"Tally"}],"find":"Pressed","full_page":true}`
				return storing(call{message: harness.ToolCall(1, "foura_interact", arguments), check: says("Pressed")})
			})
		}},
		{"Read with `session`", func(s size) call {
			return inSession(s, func(session string) call {
				return read(origin+pages[s].path, drawnFrom(pages[s].html), session)
			})
		}},
	}
}
