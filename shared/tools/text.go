package tools

import (
	"context"
	"fmt"
	"strings"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/base/splice"
	"foura-mcp/shared/convert/media"
)

const (
	// mostContent caps a result's text, in the UTF-16 units that most clients count.
	mostContent = 40_000
	// longestLine is what the status line and the closing remark can take of that.
	longestLine = 10_000
)

func (c *call) contentLimit() int { return min(mostContent, c.Limit.Bytes/16) }

// text is the result as one JSON string: the status line, the start of the body, and how to get the rest.
func (c *call) text(ctx context.Context) splice.Parts {
	const roomForRemark = 400
	line := rawjson.String(c.statusLine())
	head, _ := line.EscapedPrefix(longestLine - roomForRemark)
	parts := append(make(splice.Parts, 0, 6), line[:1+len(head)])

	body, isWhole, remark := c.readableBody(ctx)
	var shown []byte
	allShown := true
	if len(body) > len(`""`) {
		// The text is a prefix of the string that the structured result holds, so it is never escaped again.
		shown, allShown = body.EscapedPrefix(max(0, c.contentLimit()-len(head)-roomForRemark-len(remark)))
		allShown = allShown && isWhole
		parts = append(parts, []byte(`\n\n`), shown)
	}
	switch {
	case c.window != nil && allShown:
		remark = c.howToGoOn(0, true)
	case c.window != nil:
		remark = c.howToGoOn(utf8.RuneCountInString(rawjson.Value(`"`+string(shown)+`"`).Text()), false)
	case !allShown && remark == "":
		remark = "Cut here; structuredContent has the whole body. To read it in parts, call foura_read, or repeat this call with max_chars."
	}
	if remark != "" {
		parts = append(parts, rawjson.AppendEscaped(nil, []byte("\n\n["+remark+"]")))
	}
	return append(parts, []byte{'"'})
}

// readableBody returns as a JSON string at least as much of the body as the text can hold, or a remark about it.
func (c *call) readableBody(ctx context.Context) (body rawjson.Value, isWhole bool, remark string) {
	start := func(text []byte) (rawjson.Value, bool, string) {
		part := chars.Slice(text, 0, mostContent)
		return rawjson.AppendQuoted(scratch.From(ctx).Buffer(len(part)+len(part)/4), part), len(part) == len(text), ""
	}
	switch {
	case c.body == nil && c.stored != nil:
		body, _, _ = start(c.preview)
		return body, true, c.whereStored()
	case c.body == nil || c.window == nil && c.body.Size() == 0:
		return start(c.finalHeaders())
	case c.body.IsBuffer():
		doc := c.body.Document(c.contentType)
		if doc.IsText {
			return start(doc.Text())
		}
		if c.image == nil {
			remark = fmt.Sprintf("%d bytes of binary data, in structuredContent. foura_read gives the text of a PDF.", len(doc.Bytes))
		}
		return nil, true, remark
	case !c.body.IsString():
		return start(c.body.JSON(scratch.From(ctx)))
	case c.rendition == nil && c.window == nil && media.Declared(c.contentType).IsBinary():
		return nil, true, "The body is binary, and does not survive as text. Call foura_read, or repeat this call with returnBuffer."
	}
	return c.body.JSON(scratch.From(ctx)), true, ""
}

func (c *call) whereStored() string {
	remark := fmt.Sprintf("The body's %d bytes are stored for an hour at %s. Pass that to foura_read as url, or read it as a resource.",
		c.stored.Body.Size, c.stored.URI)
	if link := c.own.Get("download_url").Text(); link != "" {
		remark += " It is too large for one resource, but can be downloaded from " + link
	}
	return remark
}

// finalHeaders lists the last response's headers, which are all there is to see when it has no body.
func (c *call) finalHeaders() []byte {
	var lines []string
	for _, header := range c.reply.Headers() {
		for _, value := range append(header.Value.Elements(), header.Value) {
			if value.Kind() == rawjson.KindString {
				lines = append(lines, flatten(header.Name+": "+value.Text()))
			}
		}
	}
	if lines == nil {
		return nil
	}
	return []byte("[No body. The response headers were:]\n" + strings.Join(lines, "\n"))
}
