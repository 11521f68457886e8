package convert

import (
	"context"
	"errors"
	"fmt"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/convert/media"
)

// fromGzip converts the text in a gzip file: a sitemap, a table, a log or a page.
func fromGzip(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	content, err := media.Gunzip(ctx, source.Bytes)
	switch {
	case ctx.Err() != nil:
		return document.Result{}, ctx.Err()
	case errors.Is(err, media.ErrGzipSize):
		return document.Result{}, fmt.Errorf("%w: %w", document.ErrTooLarge, err)
	case err != nil:
		return document.Result{}, fmt.Errorf("%w: the gzip file is damaged (%w)", document.ErrUnreadable, err)
	}
	inner := document.NewSource(content, "", true)
	if !inner.IsText {
		return document.Result{}, unsupported("The body is a gzip file that holds %s, but only gzipped text can be read", inner.Type.Name()).
			Then(noRetryHint)
	}
	result, err := Convert(ctx, inner, options)
	result.Unchanged = false
	return result, err
}

// gzipMemory allows for a feed, which of all texts may take the most.
func gzipMemory(source *document.Source) int {
	size, err := media.GunzippedSize(source.Bytes)
	if err != nil {
		size = 0 // Nothing will be unpacked.
	}
	return size + feed.MemoryFor(size)
}
