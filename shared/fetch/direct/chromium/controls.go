package chromium

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"
)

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
