package html

import (
	"context"
	"fmt"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/pdf"
)

// FromPDF converts a PDF. It always gives the whole document: FullPage and Selector have no effect.
func FromPDF(ctx context.Context, source []byte, opts document.Options) (document.Result, error) {
	doc, err := pdf.Read(ctx, source)
	if ctx.Err() != nil {
		return document.Result{}, ctx.Err()
	}
	if err != nil {
		return document.Result{}, fmt.Errorf("%w: %w", document.ErrUnreadable, err)
	}
	result := document.Result{Title: oneLine(doc.Title)}
	var text string
	switch opts.Format {
	case "", document.Markdown, document.Text, document.HTML:
		text = doc.Text
	case document.Links:
		var links linkList
		base := parseBase(nil, opts.URL)
		for _, target := range doc.Links {
			links.add("", resolve(base, target))
		}
		text, err = links.lines()
	case document.Metadata:
		text, err = encodeJSON(pageMetadata{
			Title: result.Title, Author: doc.Author, Date: doc.Created, Description: doc.Subject,
			Language: doc.Language, Pages: doc.Pages,
		})
	default:
		err = unknownFormat(opts.Format)
	}
	result.Text = []byte(text)
	return result, err
}
