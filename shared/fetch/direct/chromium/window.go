package chromium

import (
	"context"
	"errors"
	"sync"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/css"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/log"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch/direct/launcher"
)

// The size of every window's viewport, in pixels.
const viewportWidth, viewportHeight = 1366, 900

// window is one top-level page: a tab's own, or one that a step made it open.
type window struct {
	ctx     context.Context // for chromedp; it outlasts the page, so that commands in flight get their errors
	alive   context.Context // ends when the page crashes or closes
	died    context.CancelFunc
	detach  context.CancelFunc
	crashed atomic.Bool

	page      *chromedp.Target
	mainFrame cdp.FrameID
	// remoteFrames holds the session of each frame from another site, which runs in a process of its own.
	remoteFrames  sync.Map
	frameRequests requestSet
	// chooser is the file chooser that the last step opened, if it did.
	chooser atomic.Pointer[fileChooser]

	// These belong to the goroutine of the visit.
	progress    *progress
	frameLimit  time.Duration
	lastFrames  []*frame // as frames last found them
	stuckFrames map[cdp.FrameID]bool
}

// newWindow prepares the page that the option names or creates. Nothing is sent until attach.
func newWindow(p *launcher.Process, which chromedp.ContextOption) *window {
	w := &window{stuckFrames: map[cdp.FrameID]bool{}}
	alive, died := context.WithCancel(p.Context)
	ctx, detach := chromedp.NewContext(p.Context, which,
		chromedp.WithRuntimeDisabled(),
		chromedp.WithChildTargets(w.watchRemoteFrame),
		chromedp.WithListener(func(event any) {
			switch event.(type) {
			case *inspector.EventTargetCrashed:
				w.crashed.Store(true)
				died()
			case *inspector.EventDetached:
				died()
			}
		}))
	w.ctx, w.alive, w.died, w.detach = ctx, alive, died, func() { died(); detach() }
	return w
}

func (w *window) attach() error {
	if err := chromedp.Do(w.ctx); err != nil {
		return err
	}
	w.page = chromedp.FromContext(w.ctx).Target
	w.mainFrame = cdp.FrameID(w.page.TargetID)
	return errors.Join(
		// chromedp turns these on, and they would report every node, style sheet and warning.
		send(w.ctx, w.page, css.Disable, cdp.Empty{}),
		send(w.ctx, w.page, dom.Disable, cdp.Empty{}),
		send(w.ctx, w.page, log.Disable, cdp.Empty{}),
		send(w.ctx, w.page, page.SetLifecycleEventsEnabled, page.SetLifecycleEventsEnabledParams{}),
		// A service worker would answer for the site, out of sight of the interception.
		send(w.ctx, w.page, network.SetBypassServiceWorker, network.SetBypassServiceWorkerParams{Bypass: true}),
		prepare(w.ctx, w.page),
		w.resize(w.ctx, viewportHeight),
	)
}

// prepare adds the scripts that run in the page's own world, and has file choosers reported and never shown.
func prepare(ctx context.Context, session cdp.Session) error {
	err := send(ctx, session, page.SetInterceptFileChooserDialog,
		page.SetInterceptFileChooserDialogParams{Enabled: true})
	if err != nil {
		return err
	}
	return send(ctx, session, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: popupsScript + timersScript, RunImmediately: new(true)})
}

func (w *window) resize(ctx context.Context, height int64) error {
	return send(ctx, w.page, emulation.SetDeviceMetricsOverride,
		emulation.SetDeviceMetricsOverrideParams{Width: viewportWidth, Height: height, DeviceScaleFactor: 1})
}

// watchRemoteFrame runs before a frame from another site does. Its ctx ends with that frame.
func (w *window) watchRemoteFrame(ctx context.Context, session *chromedp.Target, info *target.Info) error {
	if info.Type != "iframe" {
		return nil
	}
	id := cdp.FrameID(info.TargetID)
	w.remoteFrames.Store(id, session)
	context.AfterFunc(ctx, func() { w.remoteFrames.CompareAndDelete(id, session) })

	onEvent(ctx, session, network.RequestWillBeSent, func(e network.EventRequestWillBeSent) {
		if bringsContent(&e) {
			w.frameRequests.start(e.RequestID)
		}
	})
	onEvent(ctx, session, page.FileChooserOpened, func(e page.EventFileChooserOpened) {
		w.chooser.Store(&fileChooser{session, e})
	})
	onEvent(ctx, session, network.LoadingFinished, func(e network.EventLoadingFinished) {
		w.frameRequests.end(e.RequestID)
	})
	onEvent(ctx, session, network.LoadingFailed, func(e network.EventLoadingFailed) {
		w.frameRequests.end(e.RequestID)
	})
	return errors.Join(
		send(ctx, session, network.Enable, network.EnableParams{}),
		send(ctx, session, page.Enable, page.EnableParams{}),
		prepare(ctx, session),
	)
}

// intercept pauses every document's response, and the requests that may need the caller's headers.
func (w *window) intercept(ctx context.Context, allRequests bool) error {
	requests := &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument}
	if allRequests {
		requests = &fetch.RequestPattern{URLPattern: "*"}
	}
	responses := &fetch.RequestPattern{ResourceType: network.ResourceTypeDocument,
		RequestStage: fetch.RequestStageResponse}
	return send(ctx, w.page, fetch.Enable, fetch.EnableParams{
		Patterns:           []*fetch.RequestPattern{requests, responses},
		HandleAuthRequests: new(true),
	})
}
