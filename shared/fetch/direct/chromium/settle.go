package chromium

import (
	"context"
	"net/http"
	"time"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/fetch"
)

const (
	// quietFor is how long the DOM and the network must rest before a page counts as drawn.
	quietFor = 50 * time.Millisecond
	// surveyEvery spaces out the costly looks into frames and closed shadow roots.
	surveyEvery = 100 * time.Millisecond
)

const (
	noteStillLoading = "The page still looked as if it were loading. " +
		"If content is missing, name it in wait_for, or in a wait step."
	noteHeldUp     = "One of the page's scripts never arrived, so what comes after it may be missing."
	noteUnanswered = "A request that the last step made was still unanswered, so its effect may be missing. " +
		"A wait step waits longer."
)

// domState is what js/observer.js says of a document.
type domState struct {
	Parsing     bool  `json:"parsing"` // or waiting for a deferred script
	Loaded      bool  `json:"loaded"`
	Blank       bool  `json:"blank"`       // it has no text
	Sparse      bool  `json:"sparse"`      // it has hardly any
	Short       bool  `json:"short"`       // it has little enough to be a bot check
	Placeholder bool  `json:"placeholder"` // its main region has hardly any
	TimerDue    bool  `json:"timerDue"`
	RefreshDue  bool  `json:"refreshDue"`
	WorkPending bool  `json:"workPending"` // a longer timer or refresh, a worker or a socket may yet change it
	QuietMillis int64 `json:"quietMillis"`
	ReadyMillis int64 `json:"readyMillis"` // since parsing ended
}

// add takes in the state of one of the document's frames.
func (d *domState) add(inner domState) {
	d.Sparse = d.Sparse && inner.Sparse
	d.Placeholder = d.Placeholder && inner.Placeholder
	d.TimerDue = d.TimerDue || inner.TimerDue || inner.Parsing
	d.WorkPending = d.WorkPending || inner.WorkPending
	d.QuietMillis = min(d.QuietMillis, inner.QuietMillis)
}

// waitingTime is the age of what is being waited for: the last step, or else the document.
func waitingTime(load loadState, dom domState) time.Duration {
	// The limits start anew when parsing ends, so that a slow script still gets to fetch its content.
	return min(time.Since(load.received), millis(dom.ReadyMillis), time.Since(load.stepped))
}

// settled is the waiting rule.
func (l limits) settled(load loadState, dom domState, outOfTime bool) bool {
	age := waitingTime(load, dom)
	// An answer that was waited for gets its moment to be drawn, however late it came.
	isJustAnswered := time.Since(load.lastActivity) < quietFor
	switch {
	case load.navigating:
		return false
	case load.received.IsZero():
		return outOfTime && !dom.Blank || !dom.Sparse && time.Since(load.lastData) >= l.stalled
	case dom.Parsing && dom.Sparse:
		return false
	case outOfTime, age >= l.placeholder:
		return true
	case isStillLoading(load, dom), isJustAnswered && dom.Placeholder:
		return false
	case age >= l.unfinished:
		return true
	case dom.Parsing, load.busy && dom.Sparse, load.awaitsAnswer():
		return false
	case isJustAnswered && (dom.Sparse || load.stepped.After(load.received)):
		return false
	case age >= l.neverIdle:
		return true
	case !dom.Loaded, load.busy, dom.RefreshDue, dom.TimerDue:
		return false
	}
	return millis(dom.QuietMillis) >= quietFor && !isJustAnswered
}

// isStillLoading is true of a placeholder that something may yet fill. A short page with nothing under way is complete.
func isStillLoading(load loadState, dom domState) bool {
	return dom.Placeholder && (load.busy || dom.WorkPending)
}

func millis(n int64) time.Duration { return time.Duration(n) * time.Millisecond }

// settle waits until the current window holds a result, and sets v.caveat to what that may lack.
func (v *visit) settle(ctx context.Context) error {
	var firstLook, lastSurvey time.Time
	return v.poll(ctx, func(w *window) (bool, error) {
		v.hasTurnedBack = false
		load := w.progress.state()
		if load.final || load.navigating {
			v.caveat = note.Note{}
			return load.final, nil
		}
		// No look could find it settled, and each costs the page CPU while it has least to spare.
		age := min(time.Since(load.received), time.Since(load.stepped))
		isYoung := age < min(v.limits.neverIdle, v.limits.placeholder)
		if load.busy && isYoung && !firstLook.IsZero() && !v.outOfTime() {
			return false, nil
		}
		main, err := w.main(ctx)
		if err != nil {
			return false, err
		}
		dom, err := call[domState](ctx, main, "look", load.response.Header.Get("Refresh"))
		if err != nil {
			return false, err
		}
		if firstLook.IsZero() {
			firstLook = time.Now()
		}
		load = w.progress.state()
		// The content of a page that looks empty may be where that look does not reach, and so may a step's effect.
		if dom.Placeholder || !load.stepped.IsZero() {
			if !v.limits.settled(load, dom, v.outOfTime()) &&
				(!dom.Placeholder || time.Since(lastSurvey) < surveyEvery) {
				return false, nil
			}
			lastSurvey = time.Now()
			if load, dom, err = w.stateWithFrames(ctx); err != nil {
				return false, err
			}
		}
		v.caveat = caveat(load, dom)
		// A page that keeps reloading itself is always young, so this limit counts across documents.
		hasTimeLeft := time.Since(firstLook) < v.limits.placeholder && !v.outOfTime()
		// A target that is waited for next is a surer sign of the content than its size.
		dom.Placeholder = dom.Placeholder && hasTimeLeft && !v.targetFollows
		if !v.limits.settled(load, dom, v.outOfTime()) {
			return false, nil
		}
		if !hasTimeLeft {
			return true, nil
		}
		isCheck, err := v.isPendingBotCheck(ctx, main, load, dom)
		return !isCheck, err
	})
}

func caveat(load loadState, dom domState) note.Note {
	switch {
	case load.received.IsZero():
		return note.Note{Text: fetch.NoteUnfinished}
	case dom.Parsing:
		return note.Note{Text: noteHeldUp}
	case isStillLoading(load, dom):
		return note.Note{Kind: note.StillLoading, Text: noteStillLoading}
	case load.awaitsAnswer():
		return note.Note{Kind: note.Unanswered, Text: noteUnanswered}
	}
	return note.Note{}
}

// stateWithFrames gives the state of the page together with its frames and closed shadow roots.
func (w *window) stateWithFrames(ctx context.Context) (load loadState, dom domState, err error) {
	frames, _, err := w.frames(ctx)
	if err != nil {
		return load, dom, err
	}
	dom, err = call[domState](ctx, frames[0], "look", w.progress.state().response.Header.Get("Refresh"))
	for _, f := range frames[1:] {
		if inner, err := call[domState](ctx, f, "look", ""); err == nil {
			dom.add(inner)
		}
	}
	load = w.progress.state()
	// A frame's requests count as a timer does, so that an advert cannot hold the page for long.
	busy, lastEnd := w.frameRequests.state()
	dom.TimerDue = dom.TimerDue || len(frames) > 1 && (busy || time.Since(lastEnd) < quietFor)
	return load, dom, err
}

// isPendingBotCheck reports whether the page is a bot check that may yet replace itself.
func (v *visit) isPendingBotCheck(ctx context.Context, main *frame, load loadState, dom domState) (bool, error) {
	// Work that is only a chain of promises cannot be seen, so every check gets a short while.
	isAtWork := dom.WorkPending || load.busy
	if !dom.Short || !isAtWork && waitingTime(load, dom) >= v.limits.neverIdle {
		return false, nil
	}
	switch load.response.Status {
	case http.StatusForbidden, http.StatusTooManyRequests, http.StatusServiceUnavailable:
		if isAtWork {
			return true, nil
		}
	}
	if v.req.IsBotCheck == nil {
		return false, nil
	}
	// What is so large that it is held back is no bot check.
	snapshot, err := call[domSnapshot](ctx, main, "serialise", serialiseOptions{MaxBytes: v.maxBytes})
	if err != nil || snapshot.HTML == "" || !v.req.IsBotCheck([]byte(snapshot.HTML)) {
		return false, err
	}
	return true, sleep(ctx, surveyEvery)
}
