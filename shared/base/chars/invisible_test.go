package chars

import "testing"

func TestVisible(t *testing.T) {
	const scotland = "🏴\U000E0067\U000E0062\U000E0073\U000E0063\U000E0074\U000E007F"
	for _, text := range []string{"plain é", scotland, "🇩🇪", "👩\u200D🔬", "❤\uFE0F\u200D🔥", "1\uFE0F⃣", "می\u200Cخواهم", "क्\u200Dष", "葛\U000E0100"} {
		if got := VisibleString(text); got != text {
			t.Errorf("%+q became %+q", text, got)
		}
	}
	for text, want := range map[string]string{
		"a\U000E0073\U000E0061b":                       "ab",
		"a\u200B\u200C\u200D\u2060\uFEFF\u00AD\u3164b": "ab",
		"\u202Eab\u202C":                               "ab",
		"🏴\U000E0068\U000E0069\U000E007F":              "🏴",
		scotland + "\U000E0068":                        scotland,
		"😀\uFE0F\uFE01\uFE02\U000E0101":                "😀\uFE0F",
		"می\u200C\u200C\u200D":                         "می\u200C",
	} {
		if got := VisibleString(text); got != want {
			t.Errorf("%+q became %+q, want %+q", text, got, want)
		}
	}
}
