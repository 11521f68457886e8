package chars

import (
	"strings"
	"testing"
)

func FuzzSlice(f *testing.F) {
	for offset := range uint8(30) {
		f.Add("plain ascii é€😀 漢字漢字漢字 and the end", offset, offset/2)
	}
	f.Fuzz(func(t *testing.T, text string, offset, limit uint8) {
		text = strings.ToValidUTF8(text, "?")
		runes := []rune(text)
		want := string(runes[min(int(offset), len(runes)):min(int(offset)+int(limit), len(runes))])
		if got := string(Slice([]byte(text), int(offset), int(limit))); got != want || Count([]byte(text)) != len(runes) {
			t.Fatalf("got %q of %d, want %q of %d", got, Count([]byte(text)), want, len(runes))
		}
		if want = text; len(runes) > int(limit) {
			want = string(runes[:limit]) + "…"
		}
		if got := Clip(text, int(limit)); got != want {
			t.Fatalf("clipped to %q, want %q", got, want)
		}
	})
}
