package fetch

import (
	"bytes"
	"encoding/json"
	"testing"

	"foura-mcp/shared/base/rawjson"
)

func FuzzBuffer(f *testing.F) {
	for _, seed := range []string{"", "0", "0,9,10,99,100,255", " 1 ,\t2", "256", "1000", "18446744073709551617", "-1", "1.5", `","`, "[1]", "1],\"x\":[2"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, numbers string) {
		if got := BufferBody(nil, BytesBody([]byte(numbers)).JSON(nil)); !got.IsBuffer() || string(got.Bytes()) != numbers {
			t.Fatalf("%q came back as %q", numbers, got.Bytes())
		}
		value, _, err := rawjson.Parse([]byte(bufferStart + numbers + bufferEnd))
		if err != nil {
			return
		}
		var want struct{ Data []uint8 }
		got := BufferBody(nil, value)
		if isBytes := json.Unmarshal(value, &want) == nil; got.IsBuffer() && (!isBytes || !bytes.Equal(got.Bytes(), want.Data)) ||
			isBytes && !got.IsBuffer() && !bytes.ContainsAny([]byte(numbers), `n"-`) {
			t.Fatalf("%s gave %v, want %v", value, got.Bytes(), want.Data)
		}
	})
}
