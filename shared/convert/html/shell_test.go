package html

import (
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestShell(t *testing.T) {
	const script = `<script src="/app.js"></script>`
	tests := []struct {
		name, source string
		want         bool
	}{
		{"empty root", `<div id="root"></div>` + script, true},
		{"empty body and an inline script", `<title>App</title><script>render()</script>`, true},
		{"module", `<app-root></app-root><script type="module" src="/m.js"></script>`, true},
		{"noscript request", `<noscript>You need to enable JavaScript to run this app.</noscript><div id="x"></div>` + script, true},
		{"visible request", `<div><p>Please <b>enable JavaScript</b> to continue.</p></div>` + script, true},
		{"only loading", `<div><span>Loading…</span></div><script>load()</script>`, true},
		{"loading with a spinner", `<img src="spin.gif"><p>Loading your dashboard...</p>` + script, true},
		{"empty root in a site's frame", site(script, `<div id="__next"></div>`), true},
		{"empty root under a name", `<h1>Acme Mail</h1><div id="app"></div>` + script, true},
		{"tracking frame", `<noscript><iframe src="/t"></iframe></noscript><div id="root"></div>` + script, true},

		{"no script", `<div id="root"></div>`, false},
		{"only data", `<script type="application/ld+json">{}</script>`, false},
		{"one word", `<p>OK</p>` + script, false},
		{"short error page", `<h1>404</h1><p>Not found</p>` + script, false},
		{"short page with a widget", `<p>Open 9 to 5.</p><noscript>Please enable JavaScript to view comments.</noscript>` + script, false},
		{"short page with an empty root", `<p>The library is closed until the third of May.</p><div id="app"></div>` + script, false},
		{"rendered root", `<div id="root"><h1>Hello</h1></div>` + script, false},
		{"only a picture", `<main><img src="comic.png"></main>` + script, false},
		{"only a video", `<video src="a.mp4"></video>` + script, false},
		{"only links", `<nav><a href="/a">A</a></nav>` + script, false},
		{"loading as a topic", `<h1>Loading bay</h1>` + script, false},
		{"scripts as a topic", `<h1>How to enable JavaScript</h1>` + paragraphs("Step", 1) + script, false},
		{"hidden content", `<div>Loading…</div><div hidden>` + paragraphs("Finding", 1) + `</div>` + script, false},
		{"content in noscript", `<div id="app"></div><noscript>` + paragraphs("Post", 6) + `</noscript>` + script, false},
		{"mentions Cloudflare and a captcha", site(`<script src="/cdn-cgi/challenge-platform/cloudflare.js"></script>`,
			`<h1>Contact</h1><p>Protected by Cloudflare.</p><div class="g-recaptcha"></div><script>captcha()</script>`), false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			if got := convert(t, test.source, document.Options{}).Shell; got != test.want {
				t.Errorf("Shell = %v, want %v", got, test.want)
			}
		})
	}
}
