package style

import (
	"bytes"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// This file knows the selectors that depend on what a reader or a script has done.

// isPassingState knows the pseudo-classes that hold only while a reader acts, and the old pseudo-elements.
func isPassingState(pseudo string) bool {
	switch pseudo {
	case "hover", "focus", "focus-visible", "focus-within", "active", "visited", "before", "after", "first-letter",
		"first-line":
		return true
	}
	return false
}

// opened stands for the states that a reader brings about with a click, in tabs and accordions that need no script.
var opened = strings.NewReplacer(":checked", ":not(:root)", ":target", ":not(:root)", "[open]", ":not(:root)")

// waitsForScript knows the rules that hide something until a script has set it up, such as ".hero:not(.loaded)".
func waitsForScript(selector string, settings []setting) bool {
	_, state, isNegated := strings.Cut(selector, ":not(")
	return isNegated && dom.HasWord(state, "loaded", "ready", "done", "init", "initialized", "defined", "hydrated",
		"animated", "enabled") &&
		slices.ContainsFunc(settings, setting.mayHide)
}

// isReadyClass knows the classes that a script sets once a part is ready or has been scrolled to, as "slick-initialized".
func isReadyClass(class []byte) bool {
	return slices.ContainsFunc(readyEndings, func(ending []byte) bool { return bytes.HasSuffix(class, ending) })
}

var readyEndings = bytes.Fields([]byte("loaded ready initialized inview in-view revealed flickity-enabled"))

// anyElement stands in a selector for such a class.
const anyElement = ":not(no-such-tag)"
