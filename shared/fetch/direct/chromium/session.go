package chromium

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"

	"foura-mcp/shared/fetch"
)

const (
	// maxStorageChars is how much of one origin's storage is saved, and maxOrigins how many origins' is.
	maxStorageChars, maxOrigins = 256 << 10, 8
	// salvageLimit is how long a call that has failed may take to save its cookies.
	salvageLimit = 500 * time.Millisecond

	noteReopened = "The session's page was no longer open, so it was opened again from its address, cookies and " +
		"storage. What was only on screen, such as typed text, is lost."
)

// documentStorage is what js/storage.js reads.
type documentStorage struct {
	URL       string `json:"url"`
	Origin    string `json:"origin"`
	IsPartial bool   `json:"isPartial"`
	fetch.Storage
}

// restore gives a new tab the cookies and the storage that the session has saved.
func (v *visit) restore(ctx context.Context) error {
	session := v.req.Session
	if session == nil {
		return nil
	}
	if session.KeepsPage() && session.Saved.URL != "" {
		v.notes = append(v.notes, noteReopened)
	}
	v.tab.lastRef = session.Saved.LastRef
	for origin, storage := range session.Saved.Storage {
		if err := v.tab.seedStorage(ctx, origin, storage); err != nil {
			return err
		}
	}
	return v.tab.setCookies(ctx, v.origin.String(), session.Saved.Cookies)
}

// seedScript takes a documentStorage as JSON.
const seedScript = `(({ origin, local = [], session = [] }) => {
	if (window !== top || location.origin !== origin) return;
	for (const pair of local) localStorage.setItem(...pair);
	for (const pair of session) sessionStorage.setItem(...pair);
})(%s)`

// seedStorage fills an origin's storage just before the first of its pages runs.
func (t *tab) seedStorage(ctx context.Context, origin string, storage fetch.Storage) error {
	data, err := json.Marshal(documentStorage{Origin: origin, Storage: storage})
	if err != nil {
		return err
	}
	navigations := cdp.Events(t.alive, t.page, page.FrameNavigated)
	script, err := cdp.Call(ctx, t.page, page.AddScriptToEvaluateOnNewDocument,
		page.AddScriptToEvaluateOnNewDocumentParams{Source: fmt.Sprintf(seedScript, data), WorldName: observerWorld})
	go func() {
		for event, err := range navigations {
			if err != nil {
				return
			}
			if event.Frame.ID == t.mainFrame && event.Frame.SecurityOrigin == origin {
				// A later page must find what this one leaves. This fails only if the tab has closed.
				_ = send(t.ctx, t.page, page.RemoveScriptToEvaluateOnNewDocument,
					page.RemoveScriptToEvaluateOnNewDocumentParams(script))
				return
			}
		}
	}()
	return err
}

// resume wakes a session's page, and takes it to the request's URL unless it is to stay.
func (v *visit) resume(ctx context.Context) error {
	t := v.tab
	if err := t.setCookies(ctx, v.origin.String(), v.req.Cookies); err != nil {
		return err
	}
	if err := t.thaw(ctx); err != nil {
		return fmt.Errorf("%w: %s", errCrashed, err.Error())
	}
	v.started = true
	t.relay.Open(ctx, v.req.Route)
	switch {
	case !v.req.Session.Stay:
		for len(t.popups.stack) > 0 {
			t.closePopup(ctx)
		}
		t.progress.startStep()
		if err := send(ctx, t.page, page.Navigate, page.NavigateParams{URL: v.req.URL}); err != nil {
			return err
		}
	case len(v.steps) > 0:
		return nil // A step waits for what it needs.
	case t.wasUnfinished:
		// It has been frozen since, so its time starts anew.
		for _, w := range t.windows() {
			w.progress.startStep()
		}
	}
	// What came due while the page was frozen, or follows from a new #route, gets its moment to be drawn.
	err := v.poll(ctx, func(w *window) (bool, error) {
		if load := w.progress.state(); load.navigating || load.final {
			return true, nil
		}
		main, err := w.main(ctx)
		if err == nil {
			err = main.awaitPaint(ctx)
		}
		return true, err
	})
	if err != nil {
		return err
	}
	return v.settle(ctx)
}

// savedWith is the session's state with these cookies, at the address where the call began.
func (v *visit) savedWith(cookies []Cookie) *fetch.SavedPage {
	return &fetch.SavedPage{
		PageID: v.tab.pageID, URL: v.req.URL, Cookies: cookies, LastRef: v.tab.lastRef,
		Storage: maps.Clone(v.req.Session.Saved.Storage),
	}
}

// save sets v.saved and v.canKeep, and returns a note on what could not be saved.
func (v *visit) save(ctx context.Context, cookies []Cookie) (notes []string) {
	v.saved = v.savedWith(cookies)
	var found documentStorage
	err := v.poll(ctx, func(w *window) (bool, error) {
		if v.canKeep = w.progress.dropFile(); !v.canKeep {
			if w == v.tab.window {
				return true, nil
			}
			v.tab.closePopup(ctx)
			return false, nil
		}
		main, err := w.main(ctx)
		if err == nil {
			found, err = call[documentStorage](ctx, main, "saveStorage", maxStorageChars)
		}
		return true, err
	})
	if v.canKeep = v.canKeep && err == nil; originOf(found.URL) == nil {
		return nil
	}
	v.saved.URL = found.URL
	delete(v.saved.Storage, found.Origin)
	if len(found.Local)+len(found.Session) > 0 {
		kept := map[string]fetch.Storage{found.Origin: found.Storage}
		for _, origin := range slices.Sorted(maps.Keys(v.saved.Storage)) {
			if len(kept) < maxOrigins {
				kept[origin] = v.saved.Storage[origin]
			}
		}
		v.saved.Storage = kept
	}
	if found.IsPartial && !v.resumed {
		notes = append(notes,
			"The page's storage is too large to save whole, so its largest items last only while it is open.")
	}
	return notes
}

// salvage saves the cookies of a page that was lost after a step, since that step may have logged in.
func (v *visit) salvage(ctx context.Context) {
	if !v.req.Session.KeepsPage() {
		return
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), salvageLimit)
	defer cancel()
	if cookies, err := v.tab.cookies(ctx); err == nil {
		v.saved = v.savedWith(cookies)
	}
}
