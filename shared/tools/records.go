package tools

import (
	"bytes"
	"context"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/records"
	"foura-mcp/shared/read"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

// longestRecord is the most characters that a record may take beyond max_chars, to stay whole.
const longestRecord = 30_000

// fieldsField reads its object into a string, which a view can store and compare.
var fieldsField = schema.Field{
	Name: "fields", Doc: `Of records: {"name":"h3","url":"a@href"}`,
	Type: schema.Literal(`{"type":"object"}`, schema.MapOf(schema.Word).Read).Then(
		func(_ string, object rawjson.Value) (rawjson.Value, error) {
			if len(object.Members()) == 0 {
				return nil, nil
			}
			if err := records.CheckFields(string(object)); err != nil {
				return nil, toolerr.Invalid("%s", chars.Clip(err.Error(), 300))
			}
			return rawjson.String(string(object)), nil
		}),
}

func describeRecords(out *present.Output, page *read.Page) {
	out.Fields.SetIf(page.HasText && page.View.Format == string(document.Records), "total_records", page.TotalRecords)
	out.Fields.SetText("selector", page.Selector)
}

// takeLines is takePart for records. It gives at least one, so that reading on always gets further.
func takeLines(ctx context.Context, page *read.Page, offset, limit int) (selection, error) {
	part, total, err := page.Part(ctx, offset, max(limit, longestRecord))
	part = wholeLines(part, limit)
	taken := selection{kind: stretch, isLines: true, text: bytes.Clone(part), start: offset, total: total}
	taken.end = offset + chars.Count(part)
	if taken.end < total && !bytes.HasSuffix(part, []byte("\n")) {
		taken.notes = []string{"This record is too long for one part, so it goes on in the next."}
	}
	return taken, err
}

// wholeLines returns the lines that fit in limit characters, or else the first.
func wholeLines(text []byte, limit int) []byte {
	fitting := chars.Slice(text, 0, limit)
	if len(fitting) == len(text) && chars.Count(text) < limit {
		return text
	}
	if end := bytes.LastIndexByte(fitting, '\n'); end >= 0 {
		return text[:end+1]
	}
	for line := range bytes.Lines(text) {
		return line
	}
	return text
}
