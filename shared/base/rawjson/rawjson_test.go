package rawjson

import (
	"bytes"
	"encoding/json"
	"errors"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
	"unicode/utf16"
	"unicode/utf8"

	segment "github.com/segmentio/encoding/json"
)

func decode(t *testing.T, text []byte) (value any) {
	t.Helper()
	decoder := json.NewDecoder(bytes.NewReader(text))
	decoder.UseNumber()
	if err := decoder.Decode(&value); err != nil {
		t.Fatalf("%q: %v", text, err)
	}
	return value
}

func agreesWithTheStandardLibrary(t *testing.T, text []byte) {
	text = bytes.ToValidUTF8(text, []byte("?"))
	value, members, err := Parse(bytes.Clone(text))
	if errors.Is(err, ErrLimit) {
		return
	}
	if (err == nil) != json.Valid(text) {
		t.Fatalf("%q: got %v, but json.Valid says %v", text, err, json.Valid(text))
	}
	if err != nil {
		return
	}
	for _, member := range append(members, Member{Name: "absent"}) {
		if got, want := value.Get(member.Name), members.Get(member.Name); !bytes.Equal(got, want) {
			t.Fatalf("%q has %q as %q unsplit, and as %q split", text, member.Name, got, want)
		}
	}
	rebuilt := value
	switch value.Kind() {
	case KindObject:
		rebuilt = members.Value()
	case KindArray:
		rebuilt = Array(value.Elements()...)
	case KindString:
		rebuilt = String(value.Text())
	}
	if !reflect.DeepEqual(decode(t, rebuilt), decode(t, text)) || bytes.ContainsAny(value, "\r\n") {
		t.Fatalf("%q became %q", text, rebuilt)
	}
}

func FuzzParse(f *testing.F) {
	for _, seed := range []string{``, ` {"a" : [1, -0.5e+3, true, null],` + "\n" + `"a":"\ud83d\ude00\n"} `, `"\ud800"`, `[1,]`, `{"a":1,}`, `01`, `-`, `1e`,
		`"abcdefgh\u12"`, "\"abcdefghij\x01\"", `{"a"}`, `{"a":`, `tru`, `[] []`, `{"\u0041":{}}`, `"\ud83d\u0041\uDE00\/\b\f\uAbCd"`,
		`[[1,22,0,255,1,22,0,255, 3.5,4]]`, `[[1,22,0,255,01,22,0,255]]`, `[[1,22,0,255,,22,0,255]]`, `[[1,22,0,255,1,22,]]`} {
		f.Add([]byte(seed))
	}
	f.Fuzz(agreesWithTheStandardLibrary)
}

func TestParseAgreesWithTheStandardLibraryOnRandomTokens(t *testing.T) {
	tokens := []string{"{", "}", "[", "]", ",", ":", `"k"`, `"`, `\`, `\u00e9`, "é", "0", "-1.5", "e", "true", "null", " ", "\n", "abcdefg", "[[", "]]", "1,20,0,255,", "7"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 50_000 {
		var text []byte
		for range 1 + random.IntN(7) {
			text = append(text, tokens[random.IntN(len(tokens))]...)
		}
		agreesWithTheStandardLibrary(t, text)
	}
}

func TestNestingLimit(t *testing.T) {
	nested := func(depth int) []byte { return []byte(strings.Repeat("[", depth) + strings.Repeat("]", depth)) }
	if _, _, err := Parse(nested(MaxDepth)); err != nil {
		t.Errorf("at the limit: %v", err)
	}
	for _, depth := range []int{MaxDepth + 1, 1_000_000} {
		if _, _, err := Parse(nested(depth)); !errors.Is(err, ErrLimit) {
			t.Errorf("at depth %d: %v", depth, err)
		}
	}
}

func TestWidthLimit(t *testing.T) {
	for width, fits := range map[int]bool{usualWidth + 1: true, maxWidth: true, maxWidth + 1: false} {
		object := Value("{" + strings.Repeat(`"a":0,`, width-1) + `"z":1}`)
		array := Value("[" + strings.Repeat("0,", width-1) + "1]")
		_, members, err := Parse(object)
		want := 0
		if fits {
			want = width
		}
		if errors.Is(err, ErrLimit) == fits || len(members) != want || len(object.Members()) != want || len(array.Elements()) != want {
			t.Errorf("at width %d: %d members parsed, %d split, %d elements, %v", width, len(members), len(object.Members()), len(array.Elements()), err)
		}
		// What is not split takes no room, so it has no limit.
		if _, _, err := Parse(array); err != nil || string(object.Get("z")) != "1" {
			t.Errorf("at width %d: z is %s, and the array gives %v", width, object.Get("z"), err)
		}
	}
}

func TestAnyMixOfEscapesSurvivesEncoding(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text []rune
		rarity := 1 + random.IntN(80)
		for range random.IntN(500) {
			if text = append(text, 'a'); random.IntN(rarity) == 0 {
				text[len(text)-1] = []rune{random.Int32N(0x20), random.Int32N(0x100), '"', '\\', '😀'}[random.IntN(min(5, rarity))]
			}
		}
		encoded := String(string(text))
		if decode(t, encoded) != string(text) || encoded.Text() != string(text) || EscapedSize([]byte(string(text))) != len(encoded)-2 {
			t.Fatalf("%q became %s", string(text), encoded)
		}
	}
}

func FuzzEscapedPrefix(f *testing.F) {
	for _, units := range []uint8{0, 1, 9, 10, 11, 12, 13, 200} {
		f.Add("abcdefgh\n\"😀é\x00<tail> and more", units)
	}
	f.Fuzz(func(t *testing.T, text string, units uint8) {
		if !utf8.ValidString(text) {
			return
		}
		standard, _ := json.Marshal(text)
		for _, quoted := range []Value{String(text), standard, Value(strings.ReplaceAll(string(standard), "😀", `\ud83d\ude00`))} {
			prefix, whole := quoted.EscapedPrefix(int(units))
			got := decode(t, []byte(`"`+string(prefix)+`"`)).(string)
			length := len(utf16.Encode([]rune(got)))
			if !strings.HasPrefix(text, got) || whole != (got == text) || length > int(units) || !whole && length < int(units)-1 {
				t.Fatalf("%d units of %s gave %q, whole=%v", units, quoted, got, whole)
			}
		}
	})
}

// BenchmarkValidate shows why this package has a scanner of its own.
func BenchmarkValidate(b *testing.B) {
	random := rand.New(rand.NewPCG(1, 2))
	var page strings.Builder
	for page.Len() < 1<<20 {
		page.WriteString(`<a class="` + strings.Repeat("x", random.IntN(40)) + `">` + strings.Repeat("word ", random.IntN(12)) + "</a>\n")
	}
	text := Object{{"data", String(page.String())}}.Value()
	for name, valid := range map[string]func([]byte) bool{
		"rawjson":   func(text []byte) bool { _, _, err := Parse(text); return err == nil },
		"segmentio": segment.Valid,
		"standard":  json.Valid,
	} {
		b.Run(name, func(b *testing.B) {
			b.SetBytes(int64(len(text)))
			for b.Loop() {
				if !valid(text) {
					b.Fatal("not valid")
				}
			}
		})
	}
}
