// Package html turns HTML into what an agent should read. It does no I/O.
package html

import (
	"context"
	"fmt"
	"strings"

	"foura-mcp/shared/convert/document"
)

// maxOutput stops a small page from growing without bound, as many links under a long base URL do.
const maxOutput = 32 << 20

var errOutputLimit = fmt.Errorf("%w: the result is over %d MB", document.ErrUnreadable, maxOutput>>20)

// FromHTML converts a UTF-8 page.
func FromHTML(ctx context.Context, source []byte, opts document.Options) (document.Result, error) {
	doc, err := parse(ctx, source, opts.Selector != "")
	if err != nil {
		return document.Result{}, err
	}
	base := doc.baseURL(opts.URL)
	survey(doc)
	result := document.Result{Title: doc.title(), Shell: isShell(doc)}
	var text string

	whole := scope{roots: []*node{doc.body}, omit: unreadable}
	part := whole
	switch {
	case opts.Format == document.Metadata:
		text, err = encodeJSON(doc.metadata(base))
		result.Text = []byte(text)
		return result, err
	case opts.Selector != "":
		if part.roots, err = selectNodes(ctx, doc.root, opts.Selector); err != nil {
			return result, err
		}
	case opts.FullPage && opts.Format == document.HTML:
		result.Text = []byte(validUTF8(string(source)))
		return result, nil
	case !opts.FullPage:
		part = mainContent(doc, base)
	}

	switch opts.Format {
	case "", document.Markdown, document.Text:
		text, err = render(ctx, part, base, opts.Format != document.Text)
	case document.HTML:
		text, err = renderHTML(part, base, opts.Selector != "")
	case document.Links:
		text, err = listLinks(part, base)
		if err == nil && text == "" && opts.Selector == "" {
			text, err = listLinks(whole, base)
		}
	default:
		err = unknownFormat(opts.Format)
	}
	result.Text = []byte(text)
	return result, err
}

func unknownFormat(format document.Format) error {
	return fmt.Errorf("unknown format %q", format)
}

// scope is the part of a page to give: the roots, less their descendants that carry a mark in omit.
type scope struct {
	roots []*node
	omit  mark
}

func validUTF8(s string) string {
	return strings.ToValidUTF8(s, "\uFFFD")
}

// oneLine collapses each run of white space into one space.
func oneLine(s string) string {
	var line strings.Builder
	for word := range strings.FieldsSeq(s) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}
