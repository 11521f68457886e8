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
	maxControls = 40
	maxNearest  = 5
	// maxCompared bounds the part of a target that is compared with names.
	maxCompared = 100
)

// control is a field, a button or a link, as js/controls.js describes it.
type control struct {
	Name        string `json:"name"` // in lower case
	Description string `json:"description"`
	Rank        int    `json:"rank"` // lower is more useful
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
			if counts[c.Description]++; counts[c.Description] == 1 {
				all = append(all, c)
			}
		}
	}
	for i, c := range all {
		if counts[c.Description] > 1 {
			all[i].Description += fmt.Sprintf(" (%d of these)", counts[c.Description])
		}
	}
	slices.SortStableFunc(all, func(a, b control) int { return a.Rank - b.Rank })
	return all
}

func descriptions(controls []control, limit int) []string {
	var list []string
	for _, c := range controls[:min(len(controls), limit)] {
		list = append(list, c.Description)
	}
	return list
}

func summarise(controls []control) []string {
	list := descriptions(controls, maxControls)
	if len(controls) > maxControls {
		list = append(list, fmt.Sprintf("and %d more", len(controls)-maxControls))
	}
	return list
}

// nearest returns the controls that share a word with the target, and then those spelled most like it.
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
	return descriptions(controls, maxNearest)
}
