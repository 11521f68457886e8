package convert

import (
	"context"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf"
)

func fromPDF(ctx context.Context, source *document.Source, options document.Options) (*document.Markup, error) {
	return pdf.Read(ctx, source.Bytes, options)
}

func pdfMemory(source *document.Source) int { return pdf.MemoryNeeded(len(source.Bytes)) }
