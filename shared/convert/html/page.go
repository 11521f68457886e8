// Package html turns HTML into what an agent should read. It does no I/O.
package html

import (
	"bytes"
	"context"
	"fmt"
	"strings"

	"foura-mcp/shared/convert/document"
)

// FromHTML converts a UTF-8 page.
func FromHTML(ctx context.Context, source []byte, opts document.Options) (document.Result, error) {
	doc, err := parse(ctx, source, opts.Selector != "")
	if err != nil {
		return document.Result{}, err
	}
	base := doc.baseURL(opts.URL)
	survey(doc)
	genre := genreOf(doc, parseBase(nil, opts.URL))
	result := document.Result{Title: doc.title(), NextPage: nextPageOf(doc, base, opts.URL, genre), BotCheck: isBotCheck(doc, source)}
	if !result.BotCheck {
		result.Redirect = redirectOf(doc, base, opts.URL)
		result.Shell = result.Redirect == "" && isShell(doc, source)
	}

	whole := scope{roots: []*node{doc.body}, omit: unreadable}
	part := whole
	switch {
	case opts.Format == document.Metadata:
		result.Text, err = document.EncodeJSON(doc.metadata(base))
		return result, err
	case opts.Selector != "":
		if part.roots, err = selectNodes(ctx, doc.root, opts.Selector); err != nil {
			result.Notes = doc.notes
			return result, err
		}
	case opts.FullPage && opts.Format == document.HTML:
		result.Text = bytes.ToValidUTF8(source, []byte("\uFFFD"))
		return result, nil
	default:
		part, result.Notes = doc.content(genre, opts.FullPage)
	}

	switch opts.Format {
	case "", document.Markdown, document.Text:
		err = doc.render(ctx, part, base, opts, &result)
	case document.HTML:
		result.Text, err = doc.renderHTML(ctx, part, base, opts.Selector != "")
	case document.Links:
		result.Text, err = doc.listLinks(ctx, part, base)
		if err == nil && len(result.Text) == 0 && opts.Selector == "" {
			result.Text, err = doc.listLinks(ctx, whole, base)
		}
	default:
		err = fmt.Errorf("unknown format %q", opts.Format)
	}
	if len(result.Notes) == 0 && !opts.FullPage && opts.Selector == "" && opts.Format != document.Links {
		result.Notes = emptinessNotes(doc, result.Text)
	}
	result.Notes = append(result.Notes, doc.notes...)
	return result, err
}

// content is the main content or the whole body, after the summary of a product, and a note if it lacks much.
func (d *page) content(genre genre, isFullPage bool) (part scope, notes []string) {
	summary := productSummary(d)
	part = scope{roots: []*node{d.body}, omit: unreadable}
	if summary != nil && genre == undeclared {
		genre = merchandise
	}
	if !isFullPage {
		whole := d.body.tally
		part = mainContent(d, genre)
		if note := omissionNote(d.body, part, whole, genre); note != "" {
			notes = []string{note}
		}
	}
	if summary != nil {
		part.roots = append([]*node{summary}, part.roots...)
	}
	return part, notes
}

// scope is the part of a page to give: the roots, less their descendants that carry a mark in omit.
type scope struct {
	roots []*node
	omit  mark
}

// oneLine collapses each run of white space into one space.
func oneLine(s string) string {
	if isOneLine(s) {
		return s
	}
	var line strings.Builder
	line.Grow(len(s))
	for word := range strings.FieldsSeq(s) {
		if line.Len() > 0 {
			line.WriteByte(' ')
		}
		line.WriteString(word)
	}
	return line.String()
}

// isOneLine is a quick test for ASCII text that oneLine would leave as it is.
func isOneLine(s string) bool {
	for i := range len(s) {
		if s[i] < ' ' || s[i] > '~' || s[i] == ' ' && (i == 0 || i == len(s)-1 || s[i-1] == ' ') {
			return false
		}
	}
	return true
}
