// Package convert turns a fetched body into what an agent should read, by one table from media type to converter.
// It does no I/O.
package convert

import (
	"context"
	"errors"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolerr"
)

const (
	// largestHTML keeps a conversion within a Lambda's memory.
	largestHTML  = 32 << 20
	longestTitle = 500
	// memoryFactor is the most memory that a conversion takes, in multiples of its input.
	memoryFactor = 15
)

// Convert renders a source. Its errors are *toolerr.Error or ctx's own, and the Result may be partly filled in even then.
func Convert(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	unchanged := func() (document.Result, error) {
		return document.Result{Text: source.Text(), Type: source.Type, Unchanged: true}, nil
	}
	var result document.Result
	var err error
	switch {
	case options.Format == document.Raw && source.IsText:
		return unchanged()
	case source.Type.IsBinary() && !source.Undecoded && len(source.Bytes) > 0:
		return result, unsupported("The %s body was fetched as text, which damages it", source.Type).
			Then("Call foura_read with the original URL, or fetch it again with returnBuffer.")
	case source.Type == media.PDF && len(source.Bytes) > 0:
		result, err = html.FromPDF(ctx, source.Bytes, options)
	case !source.IsText && len(source.Bytes) > 0:
		return result, unsupported("The body is binary data of type %s, which has no text", source.Type).
			Then("If you need the bytes, read offloaded_resource_uri as a resource.")
	case source.Type.IsHTML() && len(source.Text()) > largestHTML:
		return result, toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget, "The page is over the limit of %d MiB for conversion", largestHTML>>20).
			Because(toolerr.ReasonTooLarge).Then("Its source is at offloaded_resource_uri, to be read as a resource or downloaded.")
	case source.Type.IsHTML():
		result, err = html.FromHTML(ctx, media.WithoutBOM(source.Text()), options)
	default:
		return unchanged()
	}
	result.Title, result.Type = chars.Clip(result.Title, longestTitle), resultType(options.Format, source.Type)
	return result, typed(err)
}

// MemoryNeeded is the most memory, in bytes, that converting a source may take. Callers reserve it first.
func MemoryNeeded(source *document.Source) int {
	if source.Type.IsHTML() || source.Type == media.PDF {
		return memoryFactor * min(len(source.Bytes), largestHTML)
	}
	return len(source.Bytes)
}

// PassesThrough reports whether a source of this type reads the same whatever the options.
func PassesThrough(mediaType media.Type) bool { return !mediaType.IsHTML() && !mediaType.IsBinary() }

func resultType(format document.Format, source media.Type) media.Type {
	switch {
	case format == document.Metadata:
		return media.JSON
	case format == document.Text || source == media.PDF:
		return media.Plain
	case format == document.HTML:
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
	case errors.Is(err, document.ErrUnreadable):
		return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, "%v", err).Because(toolerr.ReasonUnreadableContent).
			Then("Look for another version of the document; the bytes are at offloaded_resource_uri.")
	}
	return err
}
