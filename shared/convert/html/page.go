// Package html turns HTML into what an agent should read. It does no I/O.
package html

import (
	"bytes"
	"context"
	"fmt"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/code"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/extract"
	"foura-mcp/shared/convert/html/markdown"
	"foura-mcp/shared/convert/html/metadata"
	"foura-mcp/shared/convert/html/pager"
	"foura-mcp/shared/convert/html/selector"
	"foura-mcp/shared/convert/html/style"
	"foura-mcp/shared/convert/records"
)

// FromHTML converts a UTF-8 page.
func FromHTML(ctx context.Context, source []byte, opts document.Options) (document.Result, error) {
	doc, err := dom.Parse(ctx, source, opts.Selector != "" || opts.Fields != "")
	if err != nil {
		return document.Result{}, err
	}
	doc.Address = dom.ParseBase(nil, opts.URL)
	base := doc.BaseURL()
	dom.Survey(doc)
	var trace *extract.Trace
	if opts.Format == document.Explain || opts.WithoutRule != "" {
		trace = &extract.Trace{Without: opts.WithoutRule}
	}
	// How a menu is drawn matters only to a caller who will get it.
	isMainContent := !opts.FullPage && opts.Selector == "" && opts.Format != document.Records
	if isMainContent {
		extract.DropMenus(doc, trace)
	}
	style.Apply(ctx, doc, func(n *dom.Node) bool { return isMainContent && extract.IsMenu(n) && n.Chars < doc.Body.Chars })
	if err := ctx.Err(); err != nil {
		return document.Result{}, err
	}
	genre := extract.GenreOf(doc, doc.Address)
	result := document.Result{
		Title: metadata.Title(doc), NextPage: pager.Next(doc, base, opts.URL, genre.IsArticle()),
		BotCheck: extract.IsBotCheck(doc, source),
	}
	if !result.BotCheck {
		result.Redirect = extract.RedirectOf(doc, base, opts.URL)
		result.Shell = result.Redirect == "" && extract.IsShell(doc, source)
	}

	whole := dom.Scope{Roots: []*dom.Node{doc.Body}, Omit: dom.Unreadable}
	if opts.WithLinks {
		// This comes before the main content is chosen, which may change the tree.
		result.Links, _ = markdown.Links(ctx, whole, base)
	}
	var selected []*dom.Node
	switch {
	case opts.Format == document.Metadata:
		result.Text, err = document.EncodeJSON(metadata.Of(doc, base))
		return result, err
	case opts.Format == document.Records:
		err = records.FromPage(ctx, doc, genre, base, opts, &result)
		return result, err
	case opts.Selector != "":
		if selected, err = selector.Select(ctx, doc.Root, opts.Selector); err != nil {
			result.Notes.Add(doc.Notes...)
			return result, err
		}
	case opts.FullPage && opts.Format == document.HTML:
		result.Text = bytes.ToValidUTF8(source, []byte("\uFFFD"))
		if style.IsDrawn(doc) {
			result.Text = style.WithoutRecord(result.Text)
		}
		return result, nil
	}
	// A caller with a selector may be after the very markup, and a listing's links are links all the same.
	if opts.Format != document.Links && (opts.Format != document.HTML || selected == nil) {
		code.Restate(doc)
	}
	if err := ctx.Err(); err != nil {
		return result, err
	}
	part, omissions := extract.Content(doc, genre, opts, trace)
	result.Notes.Add(omissions...)
	if selected != nil {
		part.Roots = selected
	}

	switch opts.Format {
	case "", document.Markdown, document.Text:
		err = markdown.Write(ctx, doc, part, base, opts, &result)
	case document.Explain:
		result.Text, result.Notes = trace.Explain(doc, part), nil
		result.Notes.Add(doc.Notes...)
		return result, nil
	case document.HTML:
		result.Text, err = markdown.WriteHTML(ctx, doc, part, base, opts.Selector != "")
	case document.Links:
		result.Text, err = markdown.WriteLinks(ctx, doc, part, base)
		if err == nil && len(result.Text) == 0 && opts.Selector == "" {
			result.Text, err = markdown.WriteLinks(ctx, doc, whole, base)
		}
	default:
		err = fmt.Errorf("unknown format %q", opts.Format)
	}
	if len(result.Notes) == 0 && !opts.FullPage && opts.Selector == "" && opts.Format != document.Links {
		result.Notes = extract.EmptinessNotes(doc, result.Text)
	}
	result.Notes.Add(doc.Notes...)
	return result, err
}
