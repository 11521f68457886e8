package chromium

import (
	"fmt"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch/direct/launcher"
	"foura-mcp/shared/fetch/direct/relay"
)

// tab is a blank page in a browser context of its own, behind a relay of its own. It serves one call.
type tab struct {
	process *launcher.Process
	relay   *relay.Relay

	*window

	browser   *chromedp.Browser
	contextID cdp.BrowserContextID
}

func openTab(p *launcher.Process) (*tab, error) {
	defer p.KillIfStuck()()
	r, err := relay.Listen(p.Context)
	if err != nil {
		return nil, err
	}
	t := &tab{process: p, relay: r}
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
	_ = send(t.process.Context, t.browser, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.contextID})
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
