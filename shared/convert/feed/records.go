package feed

import (
	"cmp"
	"context"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/records/rows"
)

// Records gives a record for each entry. With Options.FullPage, each has its text too.
func Records(ctx context.Context, source *document.Source, options document.Options) (document.Result, error) {
	var result document.Result
	w, out := writer{options: options}, rows.NewWriter(len(source.Text()), true)
	err := w.header.parse(ctx, source.Text(), func(e entry) bool {
		if w.entries++; w.entries == 1 {
			w.setBase()
		}
		w.writeRecord(out, e)
		return out.End()
	})
	switch {
	case ctx.Err() != nil, err != nil && w.entries == 0:
		return result, cmp.Or(ctx.Err(), err)
	case err != nil:
		result.IsIncomplete = true
		result.Notes.Add(w.damageNote(err))
	}
	if w.hasMore {
		result.Notes.Add("Pass full_page: true for each entry's text.")
	}
	result.Title, result.NextPage = w.header.Title, w.nextPage()
	out.Finish(&result)
	return result, nil
}

func (w *writer) writeRecord(out *rows.Writer, e entry) {
	var authors, categories []string
	for field := range e.element.Elements() {
		switch field.Name {
		case "author", "creator":
			authors = append(authors, cmp.Or(field.Child("name"), field).Line())
		case "category", "subject":
			categories = append(categories, cmp.Or(field.Attr("term"), field.Line()))
		}
	}
	out.Add("title", e.title)
	out.Add("url", w.address(e, e.link))
	out.Add("date", w.date(e))
	out.Add("author", strings.Join(authors, ", "))
	out.Add("category", strings.Join(categories, ", "))
	out.Add("attachment", w.address(e, e.attachment))
	// The posts of a microblog have only a text.
	if text := contentField(e); w.options.FullPage || e.title == "" {
		out.Add("text", plainText(text))
	} else if text != nil {
		w.hasMore = true
	}
}
