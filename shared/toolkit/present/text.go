package present

import (
	"context"
	"fmt"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/convert/media"
)

// text is the result as one JSON string: the status line, the start of the body, and how to get the rest.
func (p Presenter) text(ctx context.Context, out *Output) splice.Parts {
	const roomForRemark = 400
	line := rawjson.String(out.statusLine())
	head, _ := line.EscapedPrefix(longestLine - roomForRemark)
	parts := append(make(splice.Parts, 0, 6), line[:1+len(head)])

	body, isWhole, remark := out.readableBody(memory.From(ctx))
	var shown []byte
	allShown := true
	if len(body) > len(`""`) {
		// The text is a prefix of the string that the structured result holds, so it is never escaped again.
		shown, allShown = body.EscapedPrefix(max(0, p.Limit.text()-len(head)-roomForRemark-len(remark)))
		allShown = allShown && isWhole
		if !allShown && out.IsLines {
			shown = toLastLineEnd(shown)
		}
		parts = append(parts, []byte(`\n\n`), shown)
	}
	switch {
	case out.GoOn != nil && allShown:
		remark = out.GoOn(0, true)
	case out.GoOn != nil:
		remark = out.GoOn(utf8.RuneCountInString(rawjson.Value(`"`+string(shown)+`"`).Text()), false)
	case !allShown && remark == "":
		remark = "Cut here; structuredContent has the whole body. " +
			"To read it in parts, call foura_read, or repeat this call with max_chars." +
			offer.Else + "For less of it, repeat this call with max_chars or jq."
	}
	if remark = p.Offer.Tailor(remark); remark != "" {
		parts = append(parts, rawjson.AppendEscaped(nil, []byte("\n\n["+remark+"]")))
	}
	return append(parts, []byte{'"'})
}

// toLastLineEnd cuts the inside of a JSON string after its last line break, if it has one.
func toLastLineEnd(escaped []byte) []byte {
	end := len(escaped)
	for i := 0; i+1 < len(escaped); i++ {
		if escaped[i] == '\\' {
			if i++; escaped[i] == 'n' {
				end = i + 1
			}
		}
	}
	return escaped[:end]
}

// readableBody returns as a JSON string at least as much of the body as the text can hold, or a remark about it.
func (o *Output) readableBody(arena *memory.Arena) (body rawjson.Value, isWhole bool, remark string) {
	start := func(text []byte) (rawjson.Value, bool, string) {
		part := chars.Slice(text, 0, mostText)
		return rawjson.AppendQuoted(arena.Buffer(len(part)+len(part)/4), part), len(part) == len(text), ""
	}
	switch {
	case o.isLinked:
		body, _, _ = start(o.preview)
		return body, true, o.whereStored()
	case o.Body == nil || o.Body.Size() == 0:
		return start(o.Text)
	case o.Body.IsBuffer():
		source := o.Body.Document(o.ContentType)
		if source.IsText {
			return start(source.Text())
		}
		if o.Images == nil {
			remark = fmt.Sprintf("%d bytes of binary data, in structuredContent. "+
				"foura_read gives the text of a PDF or an office file.", len(source.Bytes))
		}
		return nil, true, remark
	case !o.Body.IsString():
		return start(o.Body.JSON(arena))
	case !o.IsConverted && mayBeBinary(o.ContentType) && o.Body.Document(o.ContentType).Damaged():
		return nil, true, "The body is binary, and does not survive as text. " +
			"Call foura_read, or repeat this call with returnBuffer." + offer.Else +
			"Repeat this call with returnBuffer."
	}
	return o.Body.JSON(arena), true, ""
}

// mayBeBinary spares an ordinary page the cost of being decoded and looked at.
func mayBeBinary(contentType string) bool {
	declared := media.Declared(contentType)
	return declared == "" || declared == media.Binary || declared.IsBinary()
}

func (o *Output) whereStored() string {
	remark := fmt.Sprintf("The body's %d bytes are stored for an hour at %s. "+
		"Pass that to foura_read as url, or read it as a resource."+offer.Else+"Read it as a resource.",
		o.stored.Body.Size, o.stored.URI)
	if link := o.Fields.Get("download_url").Text(); link != "" {
		remark += " It is too large for one resource, but can be downloaded from " + link
	}
	return remark
}
