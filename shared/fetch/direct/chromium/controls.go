package chromium

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/agnivade/levenshtein"

	"foura-mcp/shared/fetch"
)

const (
	maxNearest = 5
	// maxCompared bounds the part of a target that is compared with names.
	maxCompared = 100
)

// control is a field, a button or a link, as js/listing.js describes it.
type control struct {
	fetch.Control
	Name string `json:"name"` // in lower case
	Rank int    `json:"rank"` // lower is more useful
}

// listing is some of a frame's controls, and the last ref that has been given out with them.
type listing struct {
	Controls []control `json:"controls"`
	LastRef  int       `json:"lastRef"`
}

// list calls a method that gives out refs. A frame that does not answer adds nothing.
func (v *visit) list(ctx context.Context, f *frame, method string, args ...any) []control {
	const mostRefs = 2000 // that one call gives out
	found, err := call[listing](ctx, f, method, append([]any{v.tab.lastRef}, args...)...)
	if err != nil {
		found.LastRef = v.tab.lastRef + mostRefs // It may still be numbering its controls.
	}
	v.tab.lastRef = max(v.tab.lastRef, found.LastRef)
	return found.Controls
}

// controls lists what can be seen in some frames, the most useful first.
// A call's final list is what the next compares with.
func (v *visit) controls(ctx context.Context, frames []*frame, isFinal bool) (all []control) {
	within := ""
	if isFinal && v.hasFinished {
		within = v.req.ControlsIn
	}
	for _, f := range frames {
		all = append(all, v.list(ctx, f, "listControls", within, isFinal)...)
	}
	slices.SortStableFunc(all, func(a, b control) int { return a.Rank - b.Rank })
	return all
}

// nearest returns the controls that share a word with the target, and then those spelled most like it.
// It leaves out their states, because errors are logged.
func nearest(controls []control, target string) []string {
	target = fmt.Sprintf("%.*s", maxCompared, strings.ToLower(target))
	distances := map[string]float64{}
	for _, c := range controls {
		longer := max(utf8.RuneCountInString(c.Name), utf8.RuneCountInString(target), 1)
		distance := float64(levenshtein.ComputeDistance(c.Name, target)) / float64(longer)
		if slices.ContainsFunc(strings.Fields(target),
			func(word string) bool { return slices.Contains(strings.Fields(c.Name), word) }) {
			distance--
		}
		distances[c.Name] = distance
	}
	slices.SortStableFunc(controls, func(a, b control) int { return cmp.Compare(distances[a.Name], distances[b.Name]) })
	var list []string
	for _, c := range controls[:min(len(controls), maxNearest)] {
		c.State = ""
		list = append(list, c.String())
	}
	return list
}
