package rows

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"

	"foura-mcp/shared/convert/document"
)

// FromJSON gives a record for each element of an array, or for each value of JSON Lines.
// It reports false if the text is neither.
func FromJSON(ctx context.Context, text []byte) (result document.Result, isJSON bool) {
	text = bytes.TrimSpace(text)
	if len(text) == 0 || text[0] != '[' && text[0] != '{' {
		return result, false
	}
	w, decoder := NewWriter(len(text), false), json.NewDecoder(bytes.NewReader(text))
	switch isOneValue := json.Valid(text); {
	case isOneValue && text[0] == '[':
		_, _ = decoder.Token() // The bracket.
	case isOneValue && bytes.IndexByte(text, '\n') >= 0, isOneValue && bytes.Contains(text, []byte("[{")):
		w.Finish(&result)
		result.Notes.Add("The body is one JSON object, and not a list of records. Pick the list in it with jq.")
		return result, true
	}
	var value json.RawMessage
	for decoder.More() && ctx.Err() == nil {
		if err := decoder.Decode(&value); err != nil {
			return result, errors.Is(err, io.EOF)
		}
		if !w.hasRoom(len(value)) {
			break
		}
		out := bytes.NewBuffer(w.out)
		_ = json.Compact(out, value) // It was just decoded.
		w.out = out.Bytes()
		w.endLine()
	}
	w.Finish(&result)
	return result, true
}
