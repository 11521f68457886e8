package chromium

import (
	"context"
	"errors"
	"slices"
	"sync/atomic"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"
)

// blankPopupLimit is how long a script may take to give an empty window that it opened an address.
const blankPopupLimit = 2 * time.Second

const notePopup = "This page is in a popup. A back step from its first page closes it, and returns to its opener."

// popups are the windows that steps made the page open. They share the tab's context, and so its relay.
type popups struct {
	// opened is the newest one, until the visit turns to it.
	opened atomic.Pointer[target.ID]
	stack  []*window
	// hasClosed is set from when one closes until the visit has turned back to the window under it.
	hasClosed bool
}

// documentInfo is what a document says of itself.
type documentInfo struct {
	URL         string `json:"url"`
	ContentType string `json:"contentType"`
	Status      int    `json:"status"`
}

func (t *tab) isPopup(info *target.Info) bool {
	return info.Type == "page" && info.BrowserContextID == t.contextID && info.TargetID != t.page.TargetID
}

// current returns the window that a person would be looking at: the newest that is still open.
func (v *visit) current(ctx context.Context) (*window, error) {
	// A window that no step led to is never the page that was asked for.
	if id := v.tab.popups.opened.Swap(nil); id != nil && v.acted {
		// A window that closes at once, as one for a download does, leaves the visit where it was.
		if err := v.adopt(ctx, *id); err != nil && !isGone(err) && !errors.Is(err, context.Canceled) {
			return nil, err
		}
	}
	w, popups := v.tab.window, &v.tab.popups
	for _, popup := range slices.Backward(popups.stack) {
		if popup.crashed.Load() {
			return nil, v.tab.crashCause()
		}
		if popup.alive.Err() == nil {
			w = popup
			break
		}
		popups.stack, popups.hasClosed = popups.stack[:len(popups.stack)-1], true
	}
	if popups.hasClosed {
		// The opener has rested for long, but its answer to the popup's message or closing is yet to come.
		popups.hasClosed, v.hasTurnedBack = false, true
		w.progress.startStep()
		if !w.progress.state().navigating {
			if main, err := w.main(ctx); err == nil {
				_ = main.do(ctx, "afterStep") // If the document has gone, the next is waited for.
			}
		}
	}
	return w, ctx.Err()
}

// closePopup closes the newest one.
func (t *tab) closePopup(ctx context.Context) {
	last := len(t.popups.stack) - 1
	w := t.popups.stack[last]
	t.popups.stack, t.popups.hasClosed = t.popups.stack[:last], true
	_ = send(ctx, w.page, page.Close, cdp.Empty{}) // It may have closed itself.
	w.detach()
}

// adopt takes over a window that js/popups.js holds back, or else one that is already loading.
func (v *visit) adopt(ctx context.Context, id target.ID) error {
	w := newWindow(v.tab.process, chromedp.WithTargetID(id))
	context.AfterFunc(v.tab.life, w.detach)
	// A window that closes itself says nothing in its own session.
	onEvent(w.alive, v.tab.page, target.TargetDestroyed, func(e target.EventTargetDestroyed) {
		if e.TargetID == id {
			w.died()
		}
	})
	if err := w.attach(); err != nil {
		return err
	}
	if err := v.tab.watch(ctx, w, v.limits.frame); err != nil {
		return err
	}
	v.tab.popups.stack = append(v.tab.popups.stack, w)

	shown, err := w.awaitAddress(ctx)
	switch {
	case err != nil, w.progress.state().id != "":
		return err
	case shown.URL == "chrome-error://chromewebdata/", !isHTML(shown.ContentType):
		// Only a load that is watched from its start gives a file's bytes or a failure's cause.
		info, err := chromedp.CallBrowser(w.ctx, target.GetTargetInfo, target.GetTargetInfoParams{TargetID: id})
		if err == nil {
			v.navigate(ctx, w, info.TargetInfo.URL)
		}
		return err
	}
	w.progress.assume(shown)
	return nil
}

// awaitAddress returns once the window has a document of its own, or has been seen to ask for one.
func (w *window) awaitAddress(ctx context.Context) (shown documentInfo, err error) {
	for start := time.Now(); ; {
		main, err := w.main(ctx)
		if err == nil {
			err = main.do(ctx, "announceWatch")
		}
		if err == nil {
			shown, err = call[documentInfo](ctx, main, "identify")
		}
		if w.progress.state().id != "" {
			return shown, nil
		}
		if err == nil && (shown.URL != "about:blank" || time.Since(start) > blankPopupLimit) ||
			err != nil && !isRefusal(err) {
			return shown, err
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return shown, err
		}
	}
}
