// Package html turns HTML or PDF into what an agent should read. It does no I/O.
package html

import (
	"context"
	"errors"
	"fmt"
	"strings"
)

// Format names a rendering of a page.
type Format string

// The formats. A PDF gives its text for Markdown, Text and HTML alike.
const (
	Markdown Format = "markdown"
	Text     Format = "text"
	HTML     Format = "html"
	Links    Format = "links"
	Metadata Format = "metadata"
)

// Options says which part of a page to give, and how.
type Options struct {
	// Format is Markdown when zero.
	Format Format
	// FullPage gives the whole page instead of its main content.
	FullPage bool
	// Selector gives the outermost matches of a CSS selector. It overrides FullPage.
	Selector string
	// URL is the page's final address. Without it, relative links stay relative.
	URL string
}

// Result is a converted page. It shares no memory with the source.
type Result struct {
	Text  string
	Title string
	// Shell reports that the page is empty until a browser runs its scripts.
	Shell bool
}

var (
	// ErrNoMatch means that Options.Selector matched nothing. Title and Shell are still set.
	ErrNoMatch = errors.New("the selector matched nothing")
	// ErrUnreadable wraps the reason why a document gives no text.
	ErrUnreadable = errors.New("unreadable document")
)

// maxOutput stops a small page from growing without bound, as many links under a long base URL do.
const maxOutput = 32 << 20

var errOutputLimit = fmt.Errorf("%w: the result is over %d MB", ErrUnreadable, maxOutput>>20)

// FromHTML converts a UTF-8 page.
func FromHTML(ctx context.Context, source []byte, opts Options) (Result, error) {
	doc, err := parse(ctx, source, opts.Selector != "")
	if err != nil {
		return Result{}, err
	}
	base := doc.baseURL(opts.URL)
	survey(doc)
	result := Result{Title: doc.title(), Shell: isShell(doc)}

	whole := scope{roots: []*node{doc.body}, omit: unreadable}
	part := whole
	switch {
	case opts.Format == Metadata:
		result.Text, err = encodeJSON(doc.metadata(base))
		return result, err
	case opts.Selector != "":
		if part.roots, err = selectNodes(ctx, doc.root, opts.Selector); err != nil {
			return result, err
		}
	case opts.FullPage && opts.Format == HTML:
		result.Text = validUTF8(string(source))
		return result, nil
	case !opts.FullPage:
		part = mainContent(doc, base)
	}

	switch opts.Format {
	case "", Markdown, Text:
		result.Text, err = render(ctx, part, base, opts.Format != Text)
	case HTML:
		result.Text, err = renderHTML(part, base, opts.Selector != "")
	case Links:
		result.Text, err = listLinks(part, base)
		if err == nil && result.Text == "" && opts.Selector == "" {
			result.Text, err = listLinks(whole, base)
		}
	default:
		err = unknownFormat(opts.Format)
	}
	return result, err
}

func unknownFormat(format Format) error {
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
