package chromium

import (
	"testing"
	"time"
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
