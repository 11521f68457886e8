package convert

import (
	"context"
	"fmt"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/note"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
	"foura-mcp/shared/convert/media"
)

const (
	// largestHTML keeps a conversion within a Lambda's memory.
	largestHTML = 32 << 20
	// htmlMemoryFactor is the most memory that the HTML converter takes, in multiples of its input.
	htmlMemoryFactor = document.RenderingFactor
)

func fromHTML(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	if len(source.Text()) > largestHTML {
		return document.Result{}, fmt.Errorf("%w: the page is over the limit of %d MiB for conversion", document.ErrTooLarge, largestHTML>>20)
	}
	result, err := html.FromHTML(ctx, media.WithoutBOM(source.Text()), options)
	result.Type = resultType(options.Format)
	result.Notes.Add(metadataNotes(options)...)
	return result, err
}

func htmlMemory(source *document.Source) int { return htmlMemoryFactor * len(source.Bytes) }

// selectorMemory is what a selector takes beyond MemoryNeeded: the tree keeps each cell apart, and any may match.
func selectorMemory(source *document.Source, options document.Options) int {
	const factor = 10
	if options.Selector == "" || !source.Type.IsHTML() {
		return 0
	}
	return factor * len(source.Bytes)
}

func resultType(format document.Format) media.Type {
	switch format {
	case document.Metadata:
		return media.JSON
	case document.Records:
		return media.JSONLines
	case document.Text, document.Explain:
		return media.Plain
	case document.HTML:
		return media.HTML
	}
	return media.Markdown
}

func metadataNotes(options document.Options) []string {
	if options.Format == document.Metadata && options.Selector != "" {
		return []string{"selector was not applied, because metadata describes the whole document."}
	}
	return nil
}

// A markupReader restates a document as simple HTML.
type markupReader func(context.Context, *document.Source, document.Options) (*document.Markup, error)

// rendered makes a converter of a reader, by handing its output to the HTML converter.
func rendered(read markupReader) convertFunc {
	return func(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
		markup, err := read(ctx, source, options)
		switch {
		case ctx.Err() != nil:
			return document.Result{}, ctx.Err()
		case err != nil:
			return document.Result{}, err
		}
		return render(ctx, markup, options)
	}
}

func render(ctx context.Context, markup *document.Markup, options document.Options) (document.Result, error) {
	result := document.Result{
		Type: resultType(options.Format), Title: markup.Properties.Title, TotalPages: markup.TotalPages, NextPage: markup.NextPage,
	}
	if options.Format == document.Metadata {
		text, err := document.EncodeJSON(struct {
			document.Properties
			Pages int `json:"pages,omitempty"`
		}{markup.Properties, markup.TotalPages})
		result.Text, result.Notes = chars.Visible(text), note.Plain(metadataNotes(options)...)
		return result, err
	}
	if options.Format == document.Raw || options.Format == document.Pictures {
		options.Format = document.Markdown
	}
	// A document has no boilerplate. What the HTML converter makes of it as a web page is not taken over.
	options.WithoutHidden = options.WithoutHidden || !options.FullPage && options.Selector == ""
	options.FullPage, options.PageRange, options.IsRestated = true, "", true
	page, err := html.FromHTML(ctx, markup.Body.HTML(), options)
	result.Text, result.Headings, result.Anchors = page.Text, page.Headings, page.Anchors
	result.TotalRecords, result.Selector = page.TotalRecords, page.Selector
	result.IsIncomplete = options.Format == document.Records && (page.IsIncomplete || markup.IsCut || markup.Body.Full())
	// With FullPage, its only notes say what a limit cost, which a reader must know.
	result.Notes, result.Images = append(note.Plain(markup.Notes...), page.Notes...), markup.Images
	switch {
	case markup.Body.Full():
		result.Notes.Add("The document is too long to convert whole, so its end is missing.")
	case len(markup.Body.HTML()) == 0 && options.Format != document.Links:
		result.Notes.Add("The document has no text.")
	}
	return result, err
}
