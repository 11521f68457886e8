// Package convert turns a fetched body into what an agent should read, by one table from media type to converter.
// It does no I/O.
package convert

import (
	"context"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/office"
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
	case media.DOCX, media.ODT, media.EPUB:
		return converter{convert: rendered(office.Read), memory: office.Memory}, true
	case media.PPTX, media.ODP, media.XLSX, media.ODS:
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
	format, found := converterFor(source.Type)
	switch {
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
	result.Title = chars.Clip(result.Title, longestTitle)
	return result, typed(err)
}

// MemoryNeeded is the most memory, in bytes, that converting a source may take. Callers reserve it first.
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
