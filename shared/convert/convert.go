// Package convert turns a fetched body into what an agent should read, by one table from media type to converter.
// It does no I/O.
package convert

import (
	"context"
	"errors"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolerr"
)

const longestTitle = 500

// A converter reads one kind of document.
type converter struct {
	convert func(context.Context, *document.Source, document.Options) (document.Result, error)
	// memory is the most that convert takes, in bytes.
	memory func(*document.Source) int
	// paged is set if convert applies Options.PageRange.
	paged bool
}

// converterFor is the table. A type that is not in it passes through if it is text, and is refused if not.
func converterFor(mediaType media.Type) (_ converter, found bool) {
	switch {
	case mediaType.IsHTML():
		return converter{convert: fromHTML, memory: htmlMemory}, true
	case mediaType == media.PDF:
		return converter{convert: rendered(fromPDF), memory: pdfMemory, paged: true}, true
	}
	return converter{}, false
}

// Convert renders a source. Its errors are *toolerr.Error or ctx's own, and the Result may be partly filled in even then.
func Convert(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	format, found := converterFor(source.Type)
	switch {
	case options.Format == document.Raw && source.IsText, len(source.Bytes) == 0 && !source.Type.IsHTML():
		return unchanged(source), nil
	case source.Type.IsBinary() && !source.Undecoded:
		return document.Result{}, unsupported("The %s body was fetched as text, which damages it", source.Type).
			Then("Call foura_read with the original URL, or fetch it again with returnBuffer.")
	case !source.IsText && source.Type != media.PDF:
		return document.Result{}, unsupported("The body is binary data of type %s, which has no text", source.Type).
			Then("If you need the bytes, read offloaded_resource_uri as a resource.")
	case !found:
		return unchanged(source), nil
	}
	result, err := format.convert(ctx, source, options)
	if options.PageRange != "" && !format.paged {
		result.Notes = append(result.Notes, "page_range was not applied, because this document has no pages. Use offset or find.")
	}
	result.Title, result.Type = chars.Clip(result.Title, longestTitle), resultType(options.Format)
	return result, typed(err)
}

// MemoryNeeded is the most memory, in bytes, that converting a source may take. Callers reserve it first.
func MemoryNeeded(source *document.Source) int {
	if format, found := converterFor(source.Type); found {
		return format.memory(source)
	}
	return len(source.Bytes)
}

// PassesThrough reports whether a source of this type reads the same whatever the options.
func PassesThrough(mediaType media.Type) bool {
	_, found := converterFor(mediaType)
	return !found && !mediaType.IsBinary()
}

func unchanged(source *document.Source) document.Result {
	return document.Result{Text: source.Text(), Type: source.Type, Unchanged: true}
}

func resultType(format document.Format) media.Type {
	switch format {
	case document.Metadata:
		return media.JSON
	case document.Text:
		return media.Plain
	case document.HTML:
		return media.HTML
	}
	return "text/markdown"
}

func unsupported(format string, args ...any) *toolerr.Error {
	return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, format, args...).Because(toolerr.ReasonUnsupportedContent)
}

// typed gives a converter's error its code and hint.
func typed(err error) error {
	switch {
	case errors.Is(err, document.ErrNoMatch):
		return toolerr.New(toolerr.NotFound, toolerr.FromRequest, "The selector matches nothing on this page").Because(toolerr.ReasonNoMatch).
			Then("Call foura_read with offloaded_resource_uri as url, and another selector or full_page.")
	case errors.Is(err, document.ErrPageRange):
		return toolerr.Invalid("%v", err).Then("Call foura_read with offloaded_resource_uri as url, and another page_range.")
	case errors.Is(err, document.ErrTooLarge):
		return toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget, "%v", err).Because(toolerr.ReasonTooLarge).
			Then("Its source is at offloaded_resource_uri, to be read as a resource or downloaded.")
	case errors.Is(err, document.ErrUnreadable):
		return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, "%v", err).Because(toolerr.ReasonUnreadableContent).
			Then("Look for another version of the document; the bytes are at offloaded_resource_uri.")
	}
	return err
}
