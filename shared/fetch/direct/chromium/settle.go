package chromium

import (
	"context"
	"time"
)

const (
	pollEvery = 10 * time.Millisecond
	// quietFor is how long the DOM and the network must rest before a page counts as drawn.
	quietFor = 50 * time.Millisecond
	// restlessLimit ends the wait for a page that never rests.
	restlessLimit = 2500 * time.Millisecond
	// unfinishedLimit takes its place while the page is plainly waiting for its content.
	unfinishedLimit = 6 * time.Second
	// deadlineMargin is the time kept back for reading the page before the caller's deadline.
	deadlineMargin = 300 * time.Millisecond
)

// settle waits until the main frame holds a result, and returns it.
func (v *visit) settle(ctx context.Context) (*Page, error) {
	ticker := time.NewTicker(pollEvery)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-ticker.C:
		}
		state := v.progress.state()
		if state.final {
			return state.page(), nil
		}
		if state.navigating || state.received.IsZero() {
			continue
		}
		result, err := v.readIfSettled(ctx, state.document)
		// Chromium refuses a command whose document has just been replaced.
		if result != nil || err != nil && !isRefusal(err) {
			return result, err
		}
	}
}

// readIfSettled returns nil if it is too soon, or if the page moves on from doc meanwhile.
func (v *visit) readIfSettled(ctx context.Context, doc document) (*Page, error) {
	observer, err := v.tab.observer(ctx)
	if err != nil {
		return nil, err
	}
	dom, err := observer.look(ctx, doc.response.Header.Get("Refresh"))
	if err != nil {
		return nil, err
	}
	deadline, ok := ctx.Deadline()
	outOfTime := ok && time.Until(deadline) < deadlineMargin
	if !settled(v.progress.state(), dom, outOfTime) {
		return nil, nil
	}
	snapshot, err := observer.serialise(ctx, v.maxBytes)
	if err != nil {
		return nil, err
	}
	if now := v.progress.state(); now.navigating || now.id != doc.id {
		return nil, nil
	}
	if snapshot.TooLarge {
		return nil, ErrTooLarge
	}
	result := doc.page()
	result.URL, result.Body, result.Rendered = snapshot.URL, []byte(snapshot.HTML), true
	return result, nil
}

// settled is the waiting rule.
func settled(load loadState, dom domState, outOfTime bool) bool {
	// The limits start anew when parsing ends, so that a slow script still gets to fetch its content.
	waited := min(time.Since(load.received), millis(dom.ReadyMillis))
	switch {
	case load.navigating, dom.Parsing && dom.Sparse:
		return false
	case outOfTime, waited >= unfinishedLimit:
		return true
	case dom.Parsing, dom.Sparse && load.busy:
		return false
	case waited >= restlessLimit:
		return true
	case !dom.Loaded, load.busy, dom.RefreshDue, dom.TimerDue:
		return false
	}
	return min(millis(dom.QuietMillis), time.Since(load.lastActivity)) >= quietFor
}

func millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }
