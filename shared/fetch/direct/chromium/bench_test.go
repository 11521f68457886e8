package chromium

import (
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/fetch"
)

// BenchmarkRender measures calls that follow each other at once, and calls that find the spare tab ready.
func BenchmarkRender(b *testing.B) {
	for name, pause := range map[string]time.Duration{"back to back": 0, "after a pause": 700 * time.Millisecond} {
		b.Run(name, func(b *testing.B) {
			browser, req := sharedBrowser(b), request(b, html(smallPage))
			mustRender(b, browser, req)
			for b.Loop() {
				b.StopTimer()
				time.Sleep(pause)
				b.StartTimer()
				wantText(b, mustRender(b, browser, req), "drawn 42")
			}
		})
	}
}

func BenchmarkFirstRender(b *testing.B) {
	req := request(b, html(smallPage))
	for b.Loop() {
		browser := ownBrowser(b, Config{})
		wantText(b, mustRender(b, browser, req), "drawn 42")
		b.StopTimer()
		browser.Close()
		b.StartTimer()
	}
}

// BenchmarkBrowse measures warm calls that follow each other at once.
func BenchmarkBrowse(b *testing.B) {
	const form = `<form><input name=q placeholder=Search><select name=size><option>S<option>M</select><button>Go</button></form>`
	for name, wanted := range map[string]fetch.Browse{
		"screenshot":  {Screenshot: &fetch.Screenshot{}},
		"three steps": {Interactive: true, Steps: steps("type", "Search", "barley", "select", "size", "M", "click", "Go", "")},
	} {
		b.Run(name, func(b *testing.B) {
			browser, req := sharedBrowser(b), request(b, html(smallPage+form))
			req.Browse = wanted
			mustRender(b, browser, req)
			for b.Loop() {
				page := mustRender(b, browser, req)
				if len(page.Screenshots) == 0 && !strings.HasSuffix(page.URL, "?q=barley&size=M") {
					b.Fatalf("no screenshot, and the URL is %s", page.URL)
				}
			}
		})
	}
}
