package chromium

import (
	"context"
	"crypto/rand"
	"fmt"
	"net/http"
	"net/url"
	"time"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch/direct/launcher"
	"foura-mcp/shared/fetch/direct/relay"
)

// tab is a blank page in a browser context of its own, behind a relay of its own. It serves one call,
// or one session.
type tab struct {
	process *launcher.Process
	relay   *relay.Relay

	*window

	browser   *chromedp.Browser
	contextID cdp.BrowserContextID

	// life ends when the page can no longer be used, and abort ends it with the reason.
	life  context.Context
	abort context.CancelCauseFunc
	manner
	popups  popups
	dialogs dialogs

	// These belong to the goroutine of the visit.
	pageID  string // as in fetch.SavedPage
	lastRef int
	// wasUnfinished is set if the session's last call gave up waiting for the page.
	wasUnfinished bool
}

// manner is how a tab loads its pages. It is set before the first, and never changes.
type manner struct {
	origin    *url.URL
	header    http.Header // for origin alone
	userAgent string
	maxBytes  int
}

func openTab(p *launcher.Process) (*tab, error) {
	defer p.KillIfStuck()()
	r, err := relay.Listen(p.Context)
	if err != nil {
		return nil, err
	}
	t := &tab{process: p, relay: r, pageID: rand.Text()}
	t.life, t.abort = context.WithCancelCause(context.Background())
	if err := t.attach(); err != nil {
		t.close()
		// Only the text of err, which may be a context.Canceled that is not the caller's.
		return nil, fmt.Errorf("%w: opening a page: %s", errCrashed, err.Error())
	}
	return t, nil
}

func (t *tab) attach() error {
	t.window = newWindow(t.process, chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
		p.ProxyServer = "http://" + t.relay.Address()
		p.ProxyBypassList = launcher.ProxyLoopbackToo
	}))
	err := t.window.attach()
	context.AfterFunc(t.alive, func() { t.abort(t.crashCause()) })
	state := chromedp.FromContext(t.ctx)
	t.browser, t.contextID = state.Browser, state.BrowserContextID
	if err != nil {
		return err
	}
	return send(t.ctx, t.browser, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
		Behavior:         browser.SetDownloadBehaviorBehaviorDeny,
		BrowserContextID: t.contextID,
	})
}

func (t *tab) close() {
	defer t.process.KillIfStuck()()
	t.relay.Close()
	// Closing the page first, as chromedp does, would wait for its scripts. A failure means
	// that the context is gone already.
	_ = send(t.process.Context, t.browser, target.DisposeBrowserContext,
		target.DisposeBrowserContextParams{BrowserContextID: t.contextID})
	t.detach()
}

// crashCause is the error for a page that has just died.
func (t *tab) crashCause() error {
	if t.process.JustHitMemoryLimit() {
		return ErrOutOfMemory
	}
	return errCrashed
}

// answerChallenge gives the password to the relay alone. A site that asks for one gets none, and its 401 page is shown.
func (t *tab) answerChallenge(event *fetch.EventAuthRequired) fetch.ContinueWithAuthParams {
	answer := fetch.AuthChallengeResponse{Response: fetch.AuthChallengeResponseResponseCancelAuth}
	if event.AuthChallenge.Source == fetch.AuthChallengeSourceProxy {
		answer.Response = fetch.AuthChallengeResponseResponseProvideCredentials
		answer.Username, answer.Password = relay.User, t.relay.Password
	}
	return fetch.ContinueWithAuthParams{RequestID: event.RequestID, AuthChallengeResponse: &answer}
}

// watch makes a window follow the tab's manner, and starts to track its loading.
func (t *tab) watch(ctx context.Context, w *window, frameLimit time.Duration) error {
	w.frameLimit = frameLimit
	w.progress = &progress{window: w, routeError: t.relay.CauseOf, maxBytes: t.maxBytes, abort: t.abort,
		posted: map[string]bool{}}
	if t.userAgent != "" {
		err := send(ctx, w.page, emulation.SetUserAgentOverride,
			emulation.SetUserAgentOverrideParams{UserAgent: t.userAgent})
		if err != nil {
			return err
		}
	}
	// A listener must not wait for a command. The answers fail only if the page has moved on.
	err := chromedp.Listen(w.ctx, func(event any) {
		switch event := event.(type) {
		case *fetch.EventRequestPaused:
			go t.decide(w.ctx, w, event)
		case *fetch.EventAuthRequired:
			go func() { _ = send(w.ctx, w.page, fetch.ContinueWithAuth, t.answerChallenge(event)) }()
		case *page.EventJavascriptDialogOpening:
			answer := t.dialogs.answer(event)
			go func() { _ = send(w.ctx, w.page, page.HandleJavaScriptDialog, answer) }()
		case *page.EventFileChooserOpened:
			w.chooser.Store(&fileChooser{w.page, *event})
		case *page.EventFrameNavigated:
			if event.Frame.ID == w.mainFrame {
				t.dialogs.accepting.Store(false) // The next page's questions are not the step's own.
				w.chooser.Store(nil)
			}
			w.progress.observe(event)
		case *target.EventTargetCreated:
			if w == t.window && t.isPopup(event.TargetInfo) {
				t.popups.opened.Store(&event.TargetInfo.TargetID)
			}
		default:
			w.progress.observe(event)
		}
	})
	if err != nil {
		return err
	}
	return w.intercept(ctx, len(t.header) > 0)
}
