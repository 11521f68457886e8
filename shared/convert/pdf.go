package convert

import (
	"context"
	"fmt"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf"
)

func fromPDF(ctx context.Context, source *document.Source, _ document.Options) (*document.Markup, error) {
	doc, err := pdf.Read(ctx, source.Bytes)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", document.ErrUnreadable, err)
	}
	markup := &document.Markup{
		Properties: document.Properties{Title: doc.Title, Author: doc.Author, Date: doc.Created, Description: doc.Subject, Language: doc.Language},
		TotalPages: doc.Pages,
	}
	for line := range strings.SplitSeq(doc.Text, "\n") {
		markup.Body.Text(line)
		markup.Body.Void("br")
	}
	for _, target := range doc.Links {
		markup.Body.Element("a", "", "href", target)
	}
	return markup, nil
}

func pdfMemory(source *document.Source) int { return htmlMemory(source) }
