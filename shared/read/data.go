package read

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"path"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/read/jq"
	"foura-mcp/shared/read/jsondoc"
	"foura-mcp/shared/toolerr"
)

// JSONPages is the type of several pages of JSON, one a line, on each of which jq runs in turn.
const JSONPages media.Type = "application/x-pages+json"

// These are the room for an input's shape and for a pointer, in a note.
const shapeChars, longestPointer = 1300, 200

func isJSONLines(t media.Type) bool {
	return slices.ContainsFunc([]string{"ndjson", "jsonl", "jsonlines", "json-lines"},
		func(end string) bool { return strings.HasSuffix(string(t), end) }) || t == JSONPages
}

func isJSON(t media.Type) bool { return strings.HasSuffix(string(t), "json") || isJSONLines(t) }

// isYAML goes by the address too, since few servers know the type.
func isYAML(t media.Type, address string) bool {
	parsed, err := url.Parse(address)
	isNamed := err == nil && slices.Contains([]string{".yaml", ".yml"}, strings.ToLower(path.Ext(parsed.Path)))
	return strings.HasSuffix(string(t), "yaml") || strings.HasSuffix(string(t), "yml") || isNamed && t == media.Plain
}

func holdsJSON(text []byte) bool {
	if text = media.WithoutBOM(text); !jsondoc.StartsAsJSON(text) {
		return false
	}
	_, err := jsondoc.Parse(text)
	return err == nil
}

// formatToConvert returns the format that the source has to be given in, and settles the View on it.
// jq and a pointer take JSON and YAML as they are, and jq takes the records of anything else.
func (p *Page) formatToConvert() document.Format {
	source, format := p.Source, document.Format(p.View.Format)
	// Many scripts send JSON as a web page, which converting would damage.
	if source.Type.IsHTML() && holdsJSON(source.Bytes) {
		source.Type = media.JSON
	}
	if p.View.JQ == "" && p.View.Pointer == "" && format == document.Records && source.IsText {
		p.pointToList()
	}
	if p.View.JQ == "" && p.View.Pointer == "" {
		return format
	}
	if source.IsText && (isJSON(source.Type) || isYAML(source.Type, p.URL) || holdsJSON(source.Bytes)) {
		if p.View.JQ != "" && format == document.Records {
			p.View.Format = string(document.Markdown) // No records are made, so there are none to count.
		}
		return document.Raw
	}
	if format != document.Metadata {
		p.View.Pointer = "" // It is a script application's route.
		if p.View.JQ != "" {
			p.View.Format = string(document.Records)
		}
	}
	return document.Format(p.View.Format)
}

// pointToList makes the records those of the list that a JSON object wraps, if it does.
func (p *Page) pointToList() {
	if text := media.WithoutBOM(p.Source.Bytes); jsondoc.StartsAsJSON(text) && !isJSONLines(p.Source.Type) {
		reply, _ := jsondoc.Parse(text) // What is no JSON wraps nothing.
		if p.View.Pointer = reply.WrappedList(); p.View.Pointer != "" {
			pointer := chars.Clip(p.View.Pointer, longestPointer)
			p.FetchNotes = append(p.FetchNotes, "The reply's list is at #"+pointer+".")
		}
	}
}

// JSON returns the text as JSON or JSON Lines, if it is that. It needs the whole text.
func (p *Page) JSON() (jsondoc.Document, bool) {
	text := media.WithoutBOM(p.Text)
	if !isJSON(p.Type) && (p.Type == media.Markdown || !jsondoc.StartsAsJSON(text)) {
		return jsondoc.Document{}, false
	}
	parsed, err := p.parseJSON(text)
	return parsed, err == nil
}

func (p *Page) parseJSON(text []byte) (jsondoc.Document, error) {
	if isJSONLines(p.Type) {
		return jsondoc.ParseLines(text)
	}
	return jsondoc.Parse(text)
}

// IsData reports whether the text is JSON, JSON Lines or YAML, by its type.
func (p *Page) IsData() bool { return isJSON(p.Type) || p.View.JQ == "" && isYAML(p.Type, p.URL) }

// Data is JSON for YAML too, and says what is wrong with a text that is neither.
func (p *Page) Data(ctx context.Context) (jsondoc.Document, error) {
	text := media.WithoutBOM(p.Text)
	parsed, err := p.parseJSON(text)
	if err != nil && isYAML(p.Type, p.URL) {
		parsed, err = jq.FromYAML(p.In(ctx), text)
		if failure := toolerr.Of(err); failure != nil && failure.Code == toolerr.BadRequest {
			return parsed, unreadable(failure.Message)
		}
		return parsed, err
	}
	if err == nil {
		return parsed, nil
	}
	problem := "The body is " + err.Error()
	if syntax, found := errors.AsType[*json.SyntaxError](json.Unmarshal(text, new(struct{}))); found {
		problem += fmt.Sprintf(": %v, at byte %d", syntax, syntax.Offset)
	}
	return parsed, unreadable(problem)
}

func unreadable(message string) error {
	return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, "%s", message).
		Because(toolerr.ReasonUnreadableContent).
		Then("Call foura_read with offloaded_resource_uri as url, to read it as text or search it with find.")
}

// Refine replaces the text with the value at the View's pointer, and that with the output of its jq.
// Read does this itself. A failure goes into Err.
func (p *Page) Refine(ctx context.Context) { p.refine(ctx, p.View.JQ) }

func (p *Page) refine(ctx context.Context, program string) {
	if p.Err != nil || !p.HasText || p.isRefined || program == "" && p.View.Pointer == "" {
		return
	}
	if len(bytes.TrimSpace(p.Text)) == 0 {
		p.Notes.Add("There is nothing for jq or a pointer to work on: the body is empty, or has no records.")
		p.View.JQ, p.View.Pointer = "", ""
		return
	}
	if p.Input != nil {
		p.Result, p.stored = p.Input.Result, p.Input.stored // The pointer is followed again, with jq this time.
	}
	input := *p
	input.Input = nil
	input.View.JQ, input.View.Pointer = "", ""
	p.Input, p.stored, p.isRefined = &input, nil, program == p.View.JQ
	p.Result = document.Result{
		Type: media.JSON, Title: p.Title, Notes: slices.Clone(p.Notes), NextPage: p.NextPage,
		TotalPages: p.TotalPages, TotalRecords: p.TotalRecords, Selector: p.Selector,
	}

	ctx = p.In(ctx)
	value, err := input.Data(ctx)
	if err == nil && p.View.Pointer != "" {
		value, err = p.point(ctx, value)
	}
	switch {
	case err != nil:
	case input.IsIncomplete:
		err = toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget,
			"Not all of the records could be read, so jq would give a wrong result").
			Because(toolerr.ReasonTooLarge).
			Then("Call foura_read with offloaded_resource_uri as url, and fewer fields, a page_range or no jq.")
	case program != "":
		err = p.filter(ctx, program, jq.Input{Document: value, OneByOne: value.IsLines && input.Type == JSONPages})
	default:
		err = p.restate(ctx, value)
	}
	p.Err, p.HasText = toolerr.Of(err), err == nil
}

// restate makes a value the text. As records, an array has an element a line.
func (p *Page) restate(ctx context.Context, value jsondoc.Document) error {
	arena := memory.From(ctx)
	if err := arena.Reserve(ctx, len(value.Text)); err != nil {
		return err
	}
	p.Text = arena.Buffer(len(value.Text))
	if p.View.Format != string(document.Records) || value.Kind() != rawjson.KindArray {
		p.Text = value.AppendCompact(p.Text)
		return nil
	}
	for _, element := range value.Children() {
		p.Text = append(element.AppendCompact(p.Text), '\n')
	}
	p.Type, p.TotalRecords = media.JSONLines, value.Len()
	return nil
}

func (p *Page) point(ctx context.Context, whole jsondoc.Document) (jsondoc.Document, error) {
	value, reached, found := whole.At(p.View.Pointer)
	if found {
		if value.IsLines {
			p.Type = p.Input.Type
		}
		return value, nil
	}
	p.noteShape(ctx, "The shape at #"+chars.Clip(cmp.Or(reached, "/"), longestPointer), value)
	return value, toolerr.New(toolerr.NotFound, toolerr.FromRequest, "Nothing is at the pointer #%s",
		chars.Clip(p.View.Pointer, longestPointer)).
		Because(toolerr.ReasonNoMatch).
		Then("Call foura_read with offloaded_resource_uri as url, and another pointer: a / in a key is written ~1.")
}

func (p *Page) filter(ctx context.Context, program string, input jq.Input) error {
	result, err := jq.Run(ctx, program, input)
	p.Text, p.Type = result.Text, media.Plain
	if input.OneByOne && err == nil && !result.IsBlank {
		p.Notes.Add(pageByPageNote(input.Document))
	}
	if result.RanOnEach {
		p.Notes.Add("The input is one array, so jq ran on each element, as after .[] |.")
	}
	if p.cursor != "" {
		p.Notes.Add(CursorNote(p.cursor))
	}
	subject := "The input's shape"
	if input.OneByOne {
		subject = "jq ran on each page in turn. The shape of the pages, as an array"
	}
	failure := toolerr.Of(err)
	switch {
	case failure != nil && failure.Code == toolerr.BadRequest:
		failure.Hint = cmp.Or(failure.Hint,
			"Call foura_read with offloaded_resource_uri as url, and a jq that fits the shape in note.")
		p.noteShape(ctx, subject, input.Document)
		return failure
	case result.IsBlank && len(result.Text) == 0:
		p.noteShape(ctx, "jq gave no output. "+subject, input.Document)
	case result.IsBlank:
		p.noteShape(ctx, "jq gave only null or empty values. "+subject, input.Document)
	}
	return err
}

// pageByPageNote keeps a count or a sum for each page from passing for that of the list.
func pageByPageNote(pages jsondoc.Document) string {
	first, _, _ := pages.At("/0")
	if pointer := first.WrappedList(); pointer != "" {
		return "jq ran on each page in turn. With #" + chars.Clip(pointer, longestPointer) +
			" after the url, it runs once on the joined list."
	}
	return "jq ran on each page in turn."
}

// noteShape comes before the other notes, since a result's notes are cut together.
func (p *Page) noteShape(ctx context.Context, subject string, value jsondoc.Document) {
	lines, isWhole := value.Sketch(ctx, shapeChars)
	text := subject + ": " + strings.Join(lines, "; ") + "."
	if !isWhole {
		text += " format: outline gives more of it."
	}
	p.Notes = append(note.Plain(text), p.Notes...)
}
