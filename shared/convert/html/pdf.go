package html

import (
	"context"
	"fmt"

	"foura-mcp/shared/convert/pdf"
)

// FromPDF converts a PDF. It always gives the whole document: FullPage and Selector have no effect.
func FromPDF(ctx context.Context, source []byte, opts Options) (Result, error) {
	doc, err := pdf.Read(ctx, source)
	if ctx.Err() != nil {
		return Result{}, ctx.Err()
	}
	if err != nil {
		return Result{}, fmt.Errorf("%w: %w", ErrUnreadable, err)
	}
	result := Result{Title: oneLine(doc.Title)}
	switch opts.Format {
	case "", Markdown, Text, HTML:
		result.Text = doc.Text
	case Links:
		var links linkList
		base := parseBase(nil, opts.URL)
		for _, target := range doc.Links {
			links.add("", resolve(base, target))
		}
		result.Text, err = links.lines()
	case Metadata:
		result.Text, err = encodeJSON(pageMetadata{
			Title: result.Title, Author: doc.Author, Date: doc.Created, Description: doc.Subject,
			Language: doc.Language, Pages: doc.Pages,
		})
	default:
		err = unknownFormat(opts.Format)
	}
	return result, err
}
