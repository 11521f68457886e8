package chromium

import (
	"context"
	"errors"
	"fmt"

	"github.com/chromedp/cdproto"
	"github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// tab is a blank page in a browser context of its own, behind a relay of its own. It serves one call.
type tab struct {
	process *process
	relay   *relay

	ctx    context.Context // ends when the page crashes or closes
	detach context.CancelFunc

	browser   *chromedp.Browser
	page      *chromedp.Target
	contextID cdp.BrowserContextID
	mainFrame cdp.FrameID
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
	alive, died := context.WithCancel(t.process.ctx)
	ctx, detach := chromedp.NewContext(alive,
		chromedp.WithRuntimeDisabled(),
		chromedp.WithNewBrowserContext(func(p *target.CreateBrowserContextParams) {
			p.ProxyServer = "http://" + t.relay.address()
			p.ProxyBypassList = proxyLoopbackToo
		}),
		chromedp.WithListener(func(event any) {
			switch event.(type) {
			case *inspector.EventTargetCrashed, *inspector.EventDetached:
				died()
			}
		}))
	t.ctx, t.detach = ctx, func() { died(); detach() }

	err := chromedp.Do(ctx)
	state := chromedp.FromContext(ctx)
	t.browser, t.page, t.contextID = state.Browser, state.Target, state.BrowserContextID
	if err != nil {
		return err
	}
	t.mainFrame = cdp.FrameID(t.page.TargetID)
	return t.configure()
}

func (t *tab) configure() error {
	return errors.Join(
		// chromedp turns these on, and they would report every node, style sheet and warning.
		send(t.ctx, t.page, css.Disable, cdp.Empty{}),
		send(t.ctx, t.page, dom.Disable, cdp.Empty{}),
		send(t.ctx, t.page, log.Disable, cdp.Empty{}),
		// A service worker would answer for the site, out of sight of the interception.
		send(t.ctx, t.page, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}),
		send(t.ctx, t.page, page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: timersScript}),
		send(t.ctx, t.browser, browser.SetDownloadBehavior, browser.SetDownloadBehaviorParams{
			Behavior:         browser.SetDownloadBehaviorBehaviorDeny,
			BrowserContextID: t.contextID,
		}),
	)
}

// intercept pauses every document's response, and the requests that may need the caller's headers.
func (t *tab) intercept(ctx context.Context, allRequests bool) error {
	requests := &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument}
	if allRequests {
		requests = &fetch.RequestPattern{URLPattern: "*"}
	}
	responses := &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageResponse}
	return send(ctx, t.page, fetch.Enable, fetch.EnableParams{
		Patterns:           []*fetch.RequestPattern{requests, responses},
		HandleAuthRequests: new(true),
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

// send runs a command whose result is of no interest.
func send[P, R any](ctx context.Context, session cdp.Session, command cdp.Command[P, R], params P) error {
	_, err := cdp.Call(ctx, session, command, params)
	return err
}

// isRefusal tells a command that Chromium turned down from one that got no answer.
func isRefusal(err error) bool {
	_, ok := errors.AsType[*cdproto.Error](err)
	return ok
}
