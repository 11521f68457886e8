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
		{"a shadow root", contentCase(t, "shadow"), true},
		{"only a name", contentCase(t, "shell-name"), true},
		{"a placeholder in main", contentCase(t, "shell-slow"), true},
		{"a leftover script", contentCase(t, "private-script"), true},
		{"waiting in German", site(script, `<main><h1>Suchergebnisse für Mühlen</h1><p>Wird geladen …</p></main>`), true},
		{"a request in Japanese", `<div><p>このサイトを利用するにはJavaScriptを有効にしてください。</p></div>` + script, true},
		{"a request in Finnish", `<h1>Mylly</h1><noscript>Sivusto tarvitsee JavaScriptin.</noscript><div class="x"></div>` + script, true},
		{"a skeleton", site(script, `<main><h1>Orders</h1><div class="row-skeleton"></div></main>`), true},
		{"a busy region", site(script, `<main><div aria-busy="true">Один момент</div></main>`), true},
		{"empty root under a banner", `<div class="cookie-bar">` + paragraphs("Consent", 2) + `<button>OK</button></div><div id="app"></div>` + script, true},
		{"a word in the root", site(script, `<main><div id="root"><p>読み込み中</p></div></main>`), true},
		{"a logo in the root", `<div id="root"><img src="logo.svg"></div>` + script, true},
		{"a box that a script fills", site("", `<main><h1>Results</h1><div id="list"></div></main><script>document.querySelector("#list").innerHTML = rows()</script>`), true},
		{"a component in a wrapper", site(script, `<div><mill-page></mill-page></div>`), true},
		{"menus without landmarks", `<div><a href="/">Home</a> <a href="/p">Products and services for millers</a></div><div id="root"></div>
			<div class="footer">Copyright 2026 The Mill. All rights reserved.</div>` + script, true},
		{"a script that moves on", `<p>This page has moved.</p><script>location.href="/new"</script>`, true},

		{"a status and a counter", `<div id="status">All systems operational</div><script async src="https://example.org/count.js"></script>`, false},
		{"a year in the footer", site("", `<h1>Closed</h1><p>Back on Monday.</p><footer><div id="year"></div></footer><script>document.getElementById("year").innerHTML = now()</script>`), false},
		{"a price in a box", `<div id="quote">EUR 1.0843</div>` + script, false},
		{"a sentence that trails off", `<h1>Poem</h1>` + paragraphs("Line", 1) + `<p>And so on…</p>` + script, false},
		{"a form", `<form><label>Name <input></label><button>Sign in</button></form>` + script, false},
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
			for _, format := range formats {
				if got := convert(t, test.source, document.Options{Format: format}); got.Shell != test.want || got.BotCheck {
					t.Errorf("%s: Shell is %v and BotCheck is %v, want %v and false", format, got.Shell, got.BotCheck, test.want)
				}
			}
		})
	}
}

func TestBotCheck(t *testing.T) {
	const earnsCookie = `<script>document.cookie = "pass=" + work(); location.reload()</script>`
	tests := []struct {
		name, source string
		want         bool
	}{
		{"a proof of work", contentCase(t, "soft-check"), true},
		{"a form that submits itself", `<h1>Un instant…</h1><form id="challenge-form"><input type="hidden" name="t"></form><script src="/c.js"></script>`, true},
		{"a widget", `<h1>Подтвердите, что вы человек</h1><div class="cf-turnstile"></div><script src="/t.js"></script>`, true},
		{"letters to type", `<p>请输入图中的字符</p><form action="/errors/validateCaptcha"><img src="c.jpg"><input id="captchacharacters"></form>`, true},
		{"a captcha in a frame", `<iframe src="https://example.org/captcha/?id=1"></iframe>`, true},
		{"a cookie and a reload", `<p>Einen Moment, wir prüfen Ihren Browser.</p>` + earnsCookie, true},
		{"a wait and a jump", `<h1>Vérification de votre navigateur</h1><p>Cette vérification protège le serveur contre les robots trop gourmands.</p><div class="spinner"></div>
			<script>setTimeout(() => location.replace("/pass"), 300)</script>`, true},

		{"a sign-in form", `<form><input name="user"><input type="password"><div class="g-recaptcha"></div></form><script src="/a.js"></script>`, false},
		{"an article on captchas", `<h1 id="captcha">Are you a robot?</h1>` + paragraphs("Captcha", 3) + `<script src="/a.js"></script>`, false},
		{"a puzzle", `<div id="challenge"><h1>Daily challenge</h1><p>Mate in two</p></div><script src="/a.js"></script>`, false},
		{"a site's page", site("", `<p>Choose a language.</p>`+earnsCookie), false},
		{"a watched application", `<div id="root"></div><script src="https://example.org/recaptcha/api.js"></script>`, false},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			for _, format := range formats {
				if got := convert(t, test.source, document.Options{Format: format, URL: pageURL}); got.BotCheck != test.want || got.Redirect != "" {
					t.Errorf("%s: BotCheck is %v and Redirect is %q, want %v", format, got.BotCheck, got.Redirect, test.want)
				}
			}
		})
	}
}
