package splice

import (
	"bytes"
	"encoding/json"
	"testing"
)

type frame struct {
	Base  string   `json:"base,omitempty"`
	Text  string   `json:"text,omitempty"`
	Texts []string `json:"texts"`
}

func encode[T any](t *testing.T, value T) []byte {
	t.Helper()
	text, err := json.Marshal(value)
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// Splicing must give exactly what encoding the whole gives, wherever the values are cut.
func FuzzSplice(f *testing.F) {
	f.Add("", "", "", uint8(0))
	f.Add("", `"},`, "b", uint8(3))
	f.Add("}", "", "]", uint8(1))
	f.Add("a", "b", "", uint8(200))
	f.Fuzz(func(t *testing.T, base, text, other string, cut uint8) {
		want := frame{base, text, []string{}}
		inPieces := func(value string) Parts {
			if value == "" {
				return nil
			}
			want.Texts = append(want.Texts, value)
			encoded := encode(t, value)
			return Parts{encoded[:int(cut)%len(encoded)], encoded[int(cut)%len(encoded):]}
		}
		first, second := inPieces(text), inPieces(other)
		object := bytes.Replace(bytes.Replace(encode(t, frame{Base: base}), []byte(`,"texts":null}`), []byte("}"), 1), []byte(`{"texts":null}`), []byte("{}"), 1)
		before := bytes.Clone(object)

		var got bytes.Buffer
		parts := Onto(object, Member{"text", first}, Member{"texts", Array(first, second)})
		if n, err := parts.WriteTo(&got); err != nil || int(n) != parts.Len() {
			t.Fatalf("wrote %d of %d bytes: %v", n, parts.Len(), err)
		}
		if !bytes.Equal(got.Bytes(), encode(t, want)) || !bytes.Equal(object, before) {
			t.Fatalf("got %s, want %s", &got, encode(t, want))
		}
		const start = `{"id":{},"result":`
		nested := Onto(append([]byte(start), object...), Member{"text", first}, Member{"texts", Array(first, second)})
		if got := string(nested.AppendTo(nil)); got != start+string(encode(t, want)) {
			t.Fatalf("after other text, got %s", got)
		}
	})
}
