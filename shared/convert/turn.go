package convert

import (
	"context"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/document"
)

// InTurn is Convert within the memory budget. It waits for memory until waitCtx ends, and then converts under ctx.
// The result's text and links stay charged to ctx's Arena.
func InTurn(ctx, waitCtx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	arena := memory.From(ctx)
	if err := arena.Reserve(waitCtx, MemoryNeeded(source)); err != nil {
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
