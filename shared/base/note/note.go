// Package note holds the sentences that tell a caller what a result lacks. Code goes by their kinds, never their words.
package note

import (
	"slices"

	"foura-mcp/shared/base/offer"
)

// A Kind names a note that code acts on. All others have the zero Kind. Kinds are neither stored nor sent.
type Kind string

// The kinds.
const (
	// ScriptsNotRun advises a browser for a page that has almost no text.
	ScriptsNotRun Kind = "ScriptsNotRun"
	// StillLoading and Unanswered say what the browser stopped waiting for.
	StillLoading Kind = "StillLoading"
	Unanswered   Kind = "Unanswered"
	// NotStored says that the payload store failed.
	NotStored Kind = "NotStored"
	// TryJQ advises jq for JSON that was cut.
	TryJQ Kind = "TryJQ"
	// MoreBehindButton says that a list goes on where no address leads.
	MoreBehindButton Kind = "MoreBehindButton"
	// ImageBlock tells an MCP client where in the result a picture is.
	ImageBlock Kind = "ImageBlock"
)

// A Note is one or more whole sentences.
type Note struct {
	Kind Kind
	Text string
}

// MayNeedScripts is the note of the kind ScriptsNotRun.
var MayNeedScripts = Note{ScriptsNotRun, "The page has almost no text. " +
	"If its scripts add more, " + offer.Rendering + ` "body", or words that you expect, runs them.` +
	offer.Else + "If its scripts add more, foura_browser runs them."}

// A List is notes in the order in which they are shown.
type List []Note

// Plain makes notes of no kind.
func Plain(texts ...string) (notes List) {
	for _, text := range texts {
		notes = append(notes, Note{Text: text})
	}
	return notes
}

// Add appends notes of no kind.
func (l *List) Add(texts ...string) { *l = append(*l, Plain(texts...)...) }

// Index returns the place of the first note of a kind, or -1.
func (l List) Index(kind Kind) int {
	return slices.IndexFunc(l, func(n Note) bool { return n.Kind == kind })
}

// Texts returns the notes' sentences.
func (l List) Texts() (texts []string) {
	for _, n := range l {
		texts = append(texts, n.Text)
	}
	return texts
}
