// Package convert turns a fetched body into what an agent should read, by one table from media type to converter.
// It does no I/O.
package convert

import (
	"context"
	"errors"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/office"
	"foura-mcp/shared/convert/pdf"
	"foura-mcp/shared/toolerr"
)

const (
	longestTitle = 500
	// maxMemory is the most that any conversion takes, since each limits its trees and its output.
	maxMemory = 300 << 20
)

// A converter reads one kind of document.
type converter struct {
	convert convertFunc
	// memory is the most that convert takes, in bytes, were there no limits.
	memory func(*document.Source) int
	// paged is set if convert takes care of Options.PageRange.
	paged bool
}

type convertFunc func(context.Context, *document.Source, document.Options) (document.Result, error)

// converterFor is the table. A type that is not in it passes through if it is text, and is refused if not.
func converterFor(mediaType media.Type) (_ converter, found bool) {
	switch mediaType {
	case media.HTML, media.XHTML:
		return converter{convert: fromHTML, memory: htmlMemory}, true
	case media.PDF:
		return converter{convert: rendered(fromPDF), memory: pdfMemory, paged: true}, true
	case media.DOCX, media.DOC, media.RTF, media.ODT, media.EPUB:
		return converter{convert: rendered(office.Read), memory: office.Memory}, true
	case media.PPTX, media.PPT, media.ODP, media.XLSX, media.XLS, media.ODS:
		return converter{convert: rendered(office.Read), memory: office.Memory, paged: true}, true
	case media.RSS, media.Atom, media.Sitemap:
		return converter{convert: rendered(feed.Read), memory: feed.Memory}, true
	case media.Plain, media.Markdown, "text/x-markdown":
		return converter{convert: fromProse, memory: proseMemory, paged: true}, true
	case media.Gzip:
		return converter{convert: fromGzip, memory: gzipMemory, paged: true}, true
	}
	return converter{}, false
}

// Convert renders a source. Its errors are *toolerr.Error or ctx's own, and the Result may be partly filled in even then.
func Convert(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	result, err := convertByType(ctx, source, options)
	if source.IsGuessed() {
		result.Notes.Add("The text declares no encoding and is not UTF-8, so it was read as windows-1252. " +
			"That is a guess: if its letters look wrong, do not rely on them.")
	}
	return result, err
}

func convertByType(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	format, found := converterFor(source.Type)
	switch {
	case options.Format == document.Records && hasOwnRecords(source):
		return ownRecords(ctx, source, options)
	case options.Format == document.Pictures && source.Type != media.PDF:
		return document.Result{}, toolerr.Invalid("format: screenshot with page_range shows the pictures of a PDF, and this is none").
			Then("Leave out page_range to picture a web page, or leave out format to read the text.")
	case options.Format == document.Raw && source.IsText, len(source.Bytes) == 0 && !source.Type.IsHTML():
		return unchanged(source), nil
	case !source.IsText && !found, source.Damaged():
		return document.Result{}, refusal(source, found)
	case !found:
		return passThrough(source, options), nil
	}
	result, err := format.convert(ctx, source, options)
	if options.PageRange != "" && !format.paged {
		result.Notes.Add(noPagesNote)
	}
	result.Title = chars.Clip(chars.VisibleString(result.Title), longestTitle)
	return result, typed(err)
}

// MemoryNeeded is the most memory, in bytes, that converting a source may take. Callers reserve it first.
// A PDF, whose needs show only as it is read, reserves more by itself.
func MemoryNeeded(source *document.Source) int {
	format, found := converterFor(source.Type)
	switch {
	case source.Damaged(), !source.IsText && !found:
		return 0
	case !found:
		return min(decodingMemory(source), maxMemory)
	}
	return min(format.memory(source), maxMemory)
}

// PassesThrough reports whether a source of this type reads the same whatever the options.
func PassesThrough(mediaType media.Type) bool {
	_, found := converterFor(mediaType)
	return !found && !mediaType.IsBinary()
}

// InTurn is Convert within the memory budget. It waits for memory until waitCtx ends, and then converts under ctx.
// The result's text and links stay charged to ctx's Arena.
func InTurn(ctx, waitCtx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	arena := memory.From(ctx)
	needed := MemoryNeeded(source) + recordsMemory(source, options) + selectorMemory(source, options)
	if err := arena.Reserve(waitCtx, min(needed, maxMemory)); err != nil {
		return document.Result{}, err
	}
	result, err := Convert(ctx, source, options)
	size := len(result.Text)
	for _, link := range result.Links {
		size += len(link.Address) + len(link.Label)
	}
	arena.Settle(size)
	return result, err
}

func fromPDF(ctx context.Context, source *document.Source, options document.Options) (*document.Markup, error) {
	return pdf.Read(ctx, source.Bytes, options)
}

func pdfMemory(*document.Source) int { return pdf.StartingMemory }

// refusal says why a binary body gives no text. It sends the caller to fetch again only if that can help.
func refusal(source *document.Source, hasConverter bool) *toolerr.Error {
	mayBeReadable := hasConverter || source.Type.IsViewableImage() || source.Type == media.Binary
	if source.Damaged() && mayBeReadable {
		return unsupported("The body is %s, and was fetched as text, which damages it", source.Type.Name()).
			Then("Fetch it again with returnBuffer. foura_read with the original URL does that by itself.")
	}
	bytesHint := "If you need the bytes, read offloaded_resource_uri as a resource."
	if source.Damaged() {
		bytesHint = "If you need the bytes, fetch it with returnBuffer and no format."
	}
	return unsupported("The body is %s, which this server cannot turn into text", source.Type.Name()).Then(noRetryHint + " " + bytesHint)
}

const noRetryHint = "No other tool or option reads it: look for the same content as HTML, PDF, DOCX, XLSX or CSV."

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
