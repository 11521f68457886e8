package chromium

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/fetch"
)

// searchEvery and searchAtLeastEvery bound the pause between two searches for a target.
const searchEvery, searchAtLeastEvery = 50 * time.Millisecond, 400 * time.Millisecond

// search is what js/find.js looks for.
type search struct {
	Target string       `json:"target"`
	Ref    int          `json:"ref"`
	Near   string       `json:"near"`
	Action fetch.Action `json:"action"`
}

func (s step) search() search { return search{s.Target, s.ref, s.Near, s.Action} }

// hasTarget reports whether the step acts on an element. Typing and uploading find their own if none is named.
func (s step) hasTarget() bool {
	return s.Target != "" || s.Action == fetch.Type || s.Action == fetch.Upload
}

// mustBeSure reports whether the step fails on several equal matches, and does not take the first.
func (s step) mustBeSure() bool {
	return slices.Contains([]fetch.Action{fetch.Click, fetch.DoubleClick, fetch.Drag, fetch.Upload}, s.Action)
}

// match is the element that a target means. The scripts in its frame hold it until the next search.
type match struct {
	Score       int    `json:"score"`      // zero: nothing matches
	Preference  int    `json:"preference"` // decides between equal scores
	Count       int    `json:"count"`      // of those that are equal in both
	IsVague     bool   `json:"isVague"`    // the target is part of several different names
	Description string `json:"description"`
	IsSelect    bool   `json:"isSelect"` // it is a select element
	IsFileField bool   `json:"isFileField"`

	window *window
	frame  *frame
	frames []*frame // all of the window's, the main one first
	tied   []*frame // those that have one of the equal matches
}

func (m match) subject() string {
	if m.Count > 1 {
		return fmt.Sprintf("%s (the first of %d matches)", m.Description, m.Count)
	}
	return m.Description
}

// locate waits until the step's target is there and use meets no obstacle, such as "is disabled".
// With no target, use gets the main frame.
func (v *visit) locate(ctx context.Context, s step, use func(match) (obstacle string, err error)) (found match, err error) {
	start := time.Now()
	err = v.poll(ctx, func(w *window) (bool, error) {
		load := w.progress.state()
		if load.final {
			return false, &StepError{Problem: "the address gave a file or an empty response, and not a page"}
		}
		if load.navigating {
			return false, nil
		}
		if found, err = w.find(ctx, s); err != nil {
			return false, err
		}
		isMissing, obstacle := s.hasTarget() && found.Score == 0, ""
		if found.IsVague && s.Action != fetch.Wait || found.Count > 1 && s.mustBeSure() {
			return false, v.ambiguity(ctx, found)
		}
		if !isMissing {
			if obstacle, err = use(found); err != nil || obstacle == "" {
				return true, err
			}
		}
		// An element that has gone never comes back.
		isStale := isMissing && s.ref > 0 && found.findHidden(ctx, s) == ""
		switch {
		case !isStale && !v.givesUp(ctx, s, found, start):
			return false, sleep(ctx, min(max(time.Since(start)/10, searchEvery), searchAtLeastEvery))
		case isMissing:
			return false, v.absence(ctx, s, found)
		}
		return false, &StepError{Problem: found.Description + " " + obstacle}
	})
	return found, err
}

// givesUp reports whether a step has waited long enough for its target.
func (v *visit) givesUp(ctx context.Context, s step, found match, start time.Time) bool {
	load, waited := found.window.progress.state(), time.Since(start)
	switch {
	case v.outOfTime():
		return true
	case s.Action != fetch.Wait || load.response.Status >= http.StatusBadRequest:
		if v.caveat.Kind == note.StillLoading {
			return waited >= v.limits.placeholder
		}
		return waited >= v.limits.target
	case waited < v.limits.rest:
		return false
	}
	// A wait may take all of the call's time, for as long as the page shows any sign of life.
	load, dom, err := found.window.stateWithFrames(ctx)
	return err == nil && !load.busy && min(millis(dom.QuietMillis), time.Since(load.lastActivity)) >= v.limits.rest
}

// absence says why nothing matches a target.
func (v *visit) absence(ctx context.Context, s step, found match) *StepError {
	if hidden := found.findHidden(ctx, s); hidden != "" {
		return &StepError{Problem: hidden + " is on the page but hidden; hover over or open what holds it first"}
	}
	switch {
	case s.ref > v.tab.lastRef:
		return &StepError{Problem: "no control has had that ref in this session"}
	case s.ref > 0:
		return &StepError{Problem: "that ref is stale, since its element is no longer on the page"}
	case s.Target == "" && s.Action == fetch.Type:
		return &StepError{Problem: "nothing has the focus, so it needs a target"}
	case s.Target == "":
		return &StepError{Problem: "no file chooser is open and the page has no file field, so it needs a target"}
	}
	failure := &StepError{Problem: "nothing visible matches it",
		Nearest: nearest(v.controls(ctx, found.frames, false), s.Target)}
	if s.Near != "" {
		failure.Problem += fmt.Sprintf(" near %.200q", s.Near)
	}
	return failure
}

func (m match) findHidden(ctx context.Context, s step) string {
	for _, f := range m.frames {
		if hidden, _ := call[string](ctx, f, "findHidden", s.search()); hidden != "" && s.Target != "" {
			return hidden
		}
	}
	return ""
}

// ambiguity lists the elements that fit a target equally well.
func (v *visit) ambiguity(ctx context.Context, found match) *StepError {
	const mostChoices = 8
	var choices []string
	for _, f := range found.tied {
		for _, c := range v.list(ctx, f, "listChoices", mostChoices-len(choices)) {
			choices = append(choices, c.String())
		}
	}
	if more := found.Count - len(choices); more > 0 {
		choices = append(choices, fmt.Sprintf("and %d more", more))
	}
	return &StepError{Problem: "several match it, so give a ref or near. They are " + strings.Join(choices, "; ")}
}

// find returns the best match in any frame.
func (w *window) find(ctx context.Context, s step) (best match, err error) {
	frames, _, err := w.frames(ctx)
	if err != nil {
		return best, err
	}
	best.frame = frames[0]
	for _, f := range frames {
		if !s.hasTarget() {
			break
		}
		found, err := call[match](ctx, f, "find", s.search())
		switch {
		case err != nil && f.parent == nil:
			return best, err
		case found.Score > best.Score, found.Score == best.Score && found.Preference > best.Preference:
			best = found
			best.frame, best.tied = f, []*frame{f}
		case found.Score > 0 && found.Score == best.Score && found.Preference == best.Preference:
			best.Count, best.tied = best.Count+found.Count, append(best.tied, f)
		}
	}
	best.window, best.frames = w, frames
	return best, nil
}
