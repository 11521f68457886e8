package chromium

import (
	"fmt"

	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// tab is a blank page in a browser context of its own, behind a relay of its own. It serves one call.
type tab struct {
	process *process
	relay   *relay

	*window

	browser   *chromedp.Browser
	contextID cdp.BrowserContextID
}

func openTab(p *process) (*tab, error) {
	defer p.killIfStuck()()
	r, err := listen(p.ctx)
	if err != nil {
		return nil, err
	}
	t := &tab{process: p, relay: r}
	if err := t.attach(); err != nil {
		t.close()
		return nil, fmt.Errorf("%w: %w", errCrashed, browserError("opening a page", err))
	}
	return t, nil
}

func (t *tab) attach() error {
	t.window = newWindow(t.process, chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
		p.ProxyServer = "http://" + t.relay.address()
		p.ProxyBypassList = proxyLoopbackToo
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
	defer t.process.killIfStuck()()
	t.relay.close()
	// Closing the page first, as chromedp does, would wait for its scripts. A failure means
	// that the context is gone already.
	_ = send(t.process.ctx, t.browser, target.DisposeBrowserContext, target.DisposeBrowserContextParams{BrowserContextID: t.contextID})
	t.detach()
}
