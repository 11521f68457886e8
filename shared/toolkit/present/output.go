// Package present turns a tool's Output into a result that fits its transport, and that is
// enough alone whether a client shows the model its text or its structured content.
package present

import (
	"context"
	"slices"
	"strings"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// An Output is what a tool has to say. The zero value is an empty success.
type Output struct {
	// Err makes the call a failure. Everything else is still shown.
	Err *toolerr.Error
	// Status is the target's HTTP status, or 0.
	Status int
	// Reply is set if the result passes a backend's on. Passed are its fields, which go out unchanged.
	Reply  *fetch.Reply
	Passed rawjson.Object
	// Fields are the tool's own, and win over those. The status line is derived from them and the Reply.
	Fields rawjson.Object
	// Facts are what the line has besides, such as a count of a list. Session is what it takes to repeat a visit.
	Facts, Session Facts
	// Notes say what fell short.
	Notes  note.List
	Images []document.Image

	// Body goes in the field BodyName, by default "data", and follows the status line. ContentType is its type.
	Body        *fetch.Body
	BodyName    string
	ContentType string
	// Text follows the status line if there is no Body. It is not in the structured content.
	Text []byte
	// IsConverted is set once the Body is text that we made, whatever ContentType says.
	IsConverted bool
	// IsLines is set if the Body may be cut only between its lines.
	IsLines bool
	// GoOn returns the text's closing remark, given how many characters of the Body the text has room for.
	// It is set if the Body is a part of something longer.
	GoOn func(shown int, isAll bool) string

	// Keep stores all that the Body is, or is a part of. If it is nil, a Body too large to send is stored as it is.
	Keep func(ctx context.Context) (*payload.Payload, error)
	// IsRendered is set if the Body came from a browser, which the name of its link says.
	IsRendered bool

	stored *payload.Payload
	// isLinked is set once the Body has been replaced by a link, and preview is then its start.
	isLinked bool
	preview  []byte
}

// AddNote adds sentences that the Output does not have yet.
func (o *Output) AddNote(texts ...string) { o.AddNoteOf("", texts...) }

// AddNoteOf is AddNote for notes of a kind that code acts on.
func (o *Output) AddNoteOf(kind note.Kind, texts ...string) {
	for _, text := range texts {
		if n := (note.Note{Kind: kind, Text: text}); text != "" && !slices.Contains(o.Notes, n) {
			o.Notes = append(o.Notes, n)
		}
	}
}

func (o *Output) note() string { return strings.Join(o.Notes.Texts(), " ") }

// ShownStatus is the HTTP status that the result gives, which for a failure may be FourA's own.
func (o *Output) ShownStatus() int {
	if o.Err != nil && o.Err.Status != 0 {
		return o.Err.Status
	}
	return o.Status
}

// Set adds a value of one of our own types to Fields.
func (o *Output) Set(name string, value any) { o.Fields.Set(name, rawjson.Of(value)) }

// SetFields adds the members of a struct to Fields.
func (o *Output) SetFields(fields any) {
	for _, field := range rawjson.Of(fields).Members() {
		o.Fields.Set(field.Name, field.Value)
	}
}
