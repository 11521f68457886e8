package chromium

import (
	"cmp"
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/fetch"
)

// searchEvery spaces out the searches for a target.
const searchEvery = 50 * time.Millisecond

// match is the element that a target means. The scripts in its frame hold it until the next search.
type match struct {
	Score       int    `json:"score"` // zero: nothing matches
	Reachable   bool   `json:"reachable"`
	Count       int    `json:"count"`
	Ambiguous   bool   `json:"ambiguous"` // the target is part of several different names
	Description string `json:"description"`
	IsSelect    bool   `json:"isSelect"` // it is a select element

	window *window
	frame  *frame
	frames []*frame // all of the window's, the main one first
}

func (m match) subject() string {
	if m.Count > 1 {
		return fmt.Sprintf("%s (one of %d matches)", m.Description, m.Count)
	}
	return m.Description
}

// locate waits until the step's target is there and use meets no obstacle, such as "is disabled".
// With no target, use gets the main frame.
func (v *visit) locate(ctx context.Context, s step, use func(match) (obstacle string, err error)) (found match, err error) {
	start, limit := time.Now(), v.limits.target
	if v.caveat.Kind == note.StillLoading {
		limit = v.limits.placeholder
	}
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
		problem, err := tryMatch(s, found, use)
		if err != nil || problem == "" {
			return true, err
		}
		// A wait takes all of the call's time, unless the page is an error page.
		waitsToDeadline := s.Action == fetch.Wait && load.response.Status < http.StatusBadRequest
		if v.outOfTime() || !waitsToDeadline && time.Since(start) >= limit {
			return false, &StepError{Problem: problem, Nearest: nearest(w.controls(ctx), s.Target)}
		}
		return false, sleep(ctx, searchEvery)
	})
	return found, err
}

// tryMatch says why a match cannot be used yet, or else uses it.
func tryMatch(s step, found match, use func(match) (string, error)) (problem string, err error) {
	switch {
	case s.Target != "" && found.Score == 0:
		return "nothing visible matches it", nil
	case found.Ambiguous && s.Action != fetch.Wait:
		return "it is part of several controls' names", nil
	}
	obstacle, err := use(found)
	if obstacle == "" {
		return "", err
	}
	return found.Description + " " + obstacle, err
}

// find returns the best match in any frame. Of two that fit as well, it prefers one that can be reached.
func (w *window) find(ctx context.Context, s step) (best match, err error) {
	frames, _, err := w.frames(ctx)
	if err != nil {
		return best, err
	}
	best.frame = frames[0]
	for _, f := range frames {
		if s.Target == "" {
			break
		}
		found, err := call[match](ctx, f, "find", s.Target, s.Action)
		if err != nil && f.parent == nil {
			return best, err
		}
		if found.Score > best.Score || found.Score == best.Score && found.Reachable && !best.Reachable {
			best = found
			best.frame = f
		}
	}
	best.window, best.frames = w, frames
	return best, nil
}

const (
	// maxControls and maxListed bound the list of controls, in entries and in characters.
	maxControls = 30
	maxListed   = 1500
	maxNearest  = 5
	// maxCompared bounds the part of a target that is compared with names.
	maxCompared = 100
)

// control is a field, a button or a link, as js/controls.js describes it.
type control struct {
	Name        string `json:"name"` // in lower case
	Description string `json:"description"`
	State       string `json:"state"` // such as a field's value, which may have been typed
	Rank        int    `json:"rank"`  // lower is more useful
}

// controls lists what can be seen in the window and its frames, the most useful first, with repeats counted.
// A frame that does not answer adds nothing.
func (w *window) controls(ctx context.Context) []control {
	frames, _, _ := w.frames(ctx)
	var all []control
	counts := map[string]int{}
	for _, f := range frames {
		found, _ := call[[]control](ctx, f, "listControls")
		for _, c := range found {
			key := c.Description + c.State
			if counts[key]++; counts[key] == 1 {
				all = append(all, c)
			}
		}
	}
	for i, c := range all {
		if count := counts[c.Description+c.State]; count > 1 && !strings.HasPrefix(c.Description, "link ") {
			all[i].State += fmt.Sprintf(" (%d of these)", count)
		}
	}
	slices.SortStableFunc(all, func(a, b control) int { return a.Rank - b.Rank })
	return all
}

func summarise(controls []control) (list []string) {
	size := 0
	for i, c := range controls {
		entry := c.Description + c.State
		if size += utf8.RuneCountInString(entry); size > maxListed || i == maxControls {
			return append(list, fmt.Sprintf("and %d more", len(controls)-i))
		}
		list = append(list, entry)
	}
	return list
}

// nearest returns the controls that share a word with the target, and then those spelled most like it.
// It leaves out their states, because errors are logged.
func nearest(controls []control, target string) []string {
	target = fmt.Sprintf("%.*s", maxCompared, strings.ToLower(target))
	distances := map[string]float64{}
	for _, c := range controls {
		longer := max(utf8.RuneCountInString(c.Name), utf8.RuneCountInString(target), 1)
		distance := float64(levenshtein.ComputeDistance(c.Name, target)) / float64(longer)
		if slices.ContainsFunc(strings.Fields(target), func(word string) bool { return slices.Contains(strings.Fields(c.Name), word) }) {
			distance--
		}
		distances[c.Name] = distance
	}
	slices.SortStableFunc(controls, func(a, b control) int { return cmp.Compare(distances[a.Name], distances[b.Name]) })
	var list []string
	for _, c := range controls[:min(len(controls), maxNearest)] {
		list = append(list, c.Description)
	}
	return list
}
