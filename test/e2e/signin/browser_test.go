package signin

import (
	"context"
	"flag"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

var screenshots = flag.String("screenshots", "", "a folder to save pictures of the pages in")

type browser struct {
	t   *testing.T
	ctx context.Context
}

// newBrowser starts a Chromium that can reach nothing but loopback.
func newBrowser(t *testing.T) browser {
	options := append(chromedp.DefaultExecAllocatorOptions[:], chromedp.ExecPath(testenv.Browser(t)),
		chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1, EXCLUDE localhost"),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("disable-component-update", true))
	// Chromium writes outside its profile too. Its helpers may outlive it, which would fail the removal of a t.TempDir.
	home, err := os.MkdirTemp("", "home")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(home) })
	options = append(options, chromedp.Env("HOME="+home, "XDG_CONFIG_HOME="+home, "XDG_CACHE_HOME="+home))
	ctx, cancel := context.WithTimeout(context.Background(), launch.Patience)
	t.Cleanup(cancel)
	ctx, stop := chromedp.NewExecAllocator(ctx, options...)
	t.Cleanup(stop)
	ctx, closeTab := chromedp.NewContext(ctx)
	t.Cleanup(closeTab)
	return browser{t, ctx}
}

func run[T any](b browser, action chromedp.Action[T]) T {
	b.t.Helper()
	result, err := chromedp.Run(b.ctx, action)
	if err != nil {
		b.t.Fatal(err)
	}
	return result
}

// follow does something that loads another page.
func (b browser) follow(step chromedp.Action[chromedp.Void]) {
	b.t.Helper()
	if _, err := chromedp.RunResponse(b.ctx, step); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) allowScripts(isAllowed bool) {
	b.t.Helper()
	params := emulation.SetScriptExecutionDisabledParams{Value: !isAllowed}
	if _, err := chromedp.Call(b.ctx, emulation.SetScriptExecutionDisabled, params); err != nil {
		b.t.Fatal(err)
	}
}

func (b browser) wantText(phrases ...string) {
	b.t.Helper()
	text := run(b, chromedp.Evaluate[string]("document.body.innerText"))
	for _, phrase := range phrases {
		if !strings.Contains(text, phrase) {
			b.t.Fatalf("the page lacks %q:\n%s", phrase, text)
		}
	}
}

// look checks that the page names its server, is styled, and fits a phone and a desktop.
func (b browser) look(name string) {
	b.t.Helper()
	b.wantText("foura-mcp, a server that gives AI apps web access, at " + run(b, chromedp.Evaluate[string]("location.host")))
	for _, width := range []int64{320, 1280} {
		run(b, chromedp.EmulateViewport(width, 760))
		if !run(b, chromedp.Evaluate[bool](`document.documentElement.scrollWidth <= innerWidth && getComputedStyle(document.body).margin == "0px"`)) {
			b.t.Errorf("at %d pixels, the page %s is too wide or has no style", width, name)
		}
		if *screenshots != "" {
			const lossless = 100
			if err := os.WriteFile(filepath.Join(*screenshots, fmt.Sprintf("%s-%d.png", name, width)), run(b, chromedp.FullScreenshot(lossless)), 0o600); err != nil {
				b.t.Fatal(err)
			}
		}
	}
}

// wantSignedIn redeems the code that the browser was sent back with.
func (b browser) wantSignedIn(d *deployment, app *oauthclient.Client) {
	b.t.Helper()
	b.wantText("Back in the app")
	at, err := url.Parse(run(b, chromedp.Location()))
	if err != nil || at.Query().Get("state") != oauthclient.State || at.Query().Get("iss") != app.Issuer {
		b.t.Fatalf("the browser is at %v", at)
	}
	d.As(app.Exchange(at.Query().Get("code")).WantTokens(b.t).AccessToken).Call("foura_single", storing).OK()
}

// listeningApp returns an app whose redirect leads to a page.
func listeningApp(t *testing.T, d *deployment) *oauthclient.Client {
	app := d.app()
	app.Redirect = harness.Serve(t, harness.Page(http.StatusOK, "text/html", "Back in the app")) + "/callback"
	return app
}

func TestBrowser(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		b := newBrowser(t)
		consentByKeyboard(b, deploy())
		signInAtProvider(b, deployWithProvider(t, deploy, "userinfo"))
	})
}

func consentByKeyboard(b browser, d *deployment) {
	const name = `<img src=x> "Notes" & </bdi>more`
	app := listeningApp(b.t, d)
	app.Register("\u202e" + name + "\n")

	framing := harness.Serve(b.t, harness.Page(http.StatusOK, "text/html", `<iframe src="`+html.EscapeString(app.Link())+`"></iframe>`))
	run(b, chromedp.Navigate(framing))
	wantFrameRefused(b)

	b.allowScripts(false)
	// The identity provider needs them to end a session.
	defer b.allowScripts(true)
	run(b, chromedp.Navigate(app.Link("client_id", "https://claude.ai/oauth/mcp-oauth-client-metadata", "redirect_uri", "https://claude.ai/api/mcp/auth_callback")))
	b.wantText("Claude\nThis name comes from claude.ai.", "WHERE YOUR ANSWER GOES\nclaude.ai")
	b.look("claude")
	run(b, chromedp.Navigate(app.Link("redirect_uri", "https://other.test/"+strings.Repeat("long", 30))))
	b.look("refused")

	run(b, chromedp.Navigate(app.Link()))
	b.wantText("ASKING\n"+name+"\n", "nobody has checked it", strings.TrimSuffix(strings.TrimPrefix(app.Redirect, "http://"), "/callback"))
	if label := run(b, chromedp.Evaluate[string](`document.forms[0].secret.labels[0].innerText`)); label != "Your invitation or token" {
		b.t.Errorf("the field's label is %q", label)
	}
	b.follow(chromedp.KeyEvent("\twrong\r"))
	b.wantText("not known here")
	b.look("mistake")
	// The field has the focus again.
	b.follow(chromedp.KeyEvent(harness.Token + "\r"))
	b.wantSignedIn(d, app)
	// Going back sends no form again.
	b.follow(chromedp.Evaluate[chromedp.Void]("history.back()"))
	b.wantText("not known here")

	run(b, chromedp.Focus("#secret"))
	message := d.run("token", "invite", "ana", "--url", d.URL)
	if _, err := chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: message}); err != nil {
		b.t.Fatal(err)
	}
	b.follow(chromedp.KeyEvent("\r"))
	b.wantSignedIn(d, app)

	for picture, names := range map[string][2]string{
		"nameless": {"\u3164\u2800", "An app with no name"},
		"long":     {"Claude " + strings.Repeat("w", 200) + " by someone else", "w by someone else"},
	} {
		app.Register(names[0])
		run(b, chromedp.Navigate(app.Link()))
		b.wantText(names[1])
		b.look(picture)
	}

	run(b, chromedp.Navigate(app.Link()))
	b.follow(chromedp.KeyEvent("\t\t\t\r"))
	if at := run(b, chromedp.Location()); !strings.Contains(at, "error=access_denied") {
		b.t.Errorf("Cancel led to %s", at)
	}
}

// wantFrameRefused relies on the frame's being on the same site, which keeps it in the page's own frame tree.
func wantFrameRefused(b browser) {
	tree, err := chromedp.Call(b.ctx, page.GetFrameTree, cdp.Empty{})
	if err != nil {
		b.t.Fatal(err)
	}
	frames := tree.FrameTree.ChildFrames
	if len(frames) != 1 {
		b.t.Fatalf("the page has %d frames", len(frames))
	}
	if !strings.HasPrefix(frames[0].Frame.URL, "chrome-error:") {
		b.t.Errorf("the frame shows %s", frames[0].Frame.URL)
	}
}

func signInAtProvider(b browser, d *deployment) {
	app := listeningApp(b.t, d)
	run(b, chromedp.Navigate(app.Link()))
	b.wantText("Next you will sign in at localhost")
	b.look("provider")
	logIn := func(login string) {
		run(b, chromedp.SendKeys("input[name=login]", login))
		b.follow(chromedp.SendKeys("input[name=password]", "any\r"))
		run(b, chromedp.WaitVisible("input[value=consent] + button"))
		b.follow(chromedp.Click("button[type=submit]"))
	}
	b.follow(chromedp.KeyEvent("\t\r"))
	logIn("ana@home.test")
	b.follow(chromedp.Reload())
	b.wantText("ana@home.test is not on this server's list", "Use another account", "Back to the app")
	b.look("account")
	b.follow(chromedp.Click("button[value=cancel]"))
	if at := run(b, chromedp.Location()); !strings.HasPrefix(at, app.Redirect+"?error=access_denied") {
		b.t.Errorf("Back to the app led to %s", at)
	}

	// The provider now remembers the wrong account, and asks nothing.
	run(b, chromedp.Navigate(app.Link()))
	b.follow(chromedp.KeyEvent("\t\r"))
	b.wantText("ana@home.test is not on this server's list")
	b.follow(chromedp.Click("button[value=switch]"))
	logIn("ana@team.test")
	b.wantSignedIn(d, app)
}
