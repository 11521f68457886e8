package numfmt

import (
	"testing"
	"unicode/utf8"
)

var cases = []struct {
	code  string
	value float64
	want  string
}{
	{"General", 0.1 + 0.2, "0.3"}, {"", 123456789012345, "123456789012345"}, {"", 1.5e-12, "1.5E-12"}, {"@", -2, "-2"},
	{"0.00", 1.005, "1.01"}, {"0", 2.5, "3"}, {"0.0", -0.01, "0.0"}, {"#,##0.00", 999999.999, "1,000,000.00"},
	{"00000", 501, "00501"}, {"(000) 000-0000", 5551234567, "(555) 123-4567"}, {"0.0#", 1.5, "1.5"}, {".00", 12.5, "12.50"},
	{"0.0%", 0.0725, "7.3%"}, {`0.0,,"M"`, 1250000, "1.3M"}, {`#,##0,"K"`, 1234567, "1,235K"},
	{"0.00E+00", 99995, "1.00E+05"}, {"##0.0E+0", 0.000123, "123.0E-6"},
	{"# ?/?", 1.75, "1 3/4"}, {"# ??/??", 3.14159, "3 14/99"}, {"?/8", 1.5, "12/8"}, {"# ?/?", 1.999, "2"},
	{"$#,##0.00;($#,##0.00)", -5, "($5.00)"}, {"[$€-407] 0", -5, "-€ 5"}, {`[Red]0;-0;"none"`, 0, "none"}, {"0;;", -1, ""},
	{`_($* #,##0.00_);_($* (#,##0.00);_($* "-"??_);_(@_)`, 0, "$-"}, {`[>=1000]0,"K";0.0`, -12, "-12.0"}, {`0 "m/s"`, 3, "3 m/s"},
	{BuiltIn(14), 45293, "2024-01-02"}, {BuiltIn(31), 45293, "2024-01-02"}, {"yyyy-mm-dd", 59, "1900-02-28"}, {"yyyy-mm-dd", 61, "1900-03-01"},
	{"dddd, mmmm d, YYYY", 45293, "Tuesday, January 2, 2024"}, {"m/d/yy h:mm AM/PM", 45293.5, "1/2/24 12:00 PM"},
	{"hh:mm:ss", 0.99999999, "00:00:00"}, {"[h]:mm", 1.5, "36:00"}, {"mm:ss.0", 61.25 / 86400, "01:01.3"},
	{`yyyy"年"m"月"`, 45293, "2024年1月"}, {"yyyy", -1, "-1"}, {"yyyy", 1e9, "1000000000"},
}

func TestNumber(t *testing.T) {
	for _, c := range cases {
		if got := Parse(c.code).Number(c.value, false); got != c.want {
			t.Errorf("%v as %s: got %q, want %q", c.value, c.code, got, c.want)
		}
	}
	if got := Parse("yyyy-mm-dd").Number(1, true); got != "1904-01-02" {
		t.Errorf("day 1 of the 1904 system is %s", got)
	}
}

func TestText(t *testing.T) {
	for code, want := range map[string]string{"0.00": "oats", `"No. "@`: "No. oats", `0;0;0;@"!"`: "oats!"} {
		if got := Parse(code).Text("oats"); got != want {
			t.Errorf("%s: got %q, want %q", code, got, want)
		}
	}
}

func FuzzNumber(f *testing.F) {
	for _, c := range cases {
		f.Add(c.code, c.value)
	}
	f.Fuzz(func(t *testing.T, code string, value float64) {
		if got := Parse(code).Number(value, false); utf8.ValidString(code) && !utf8.ValidString(got) || len(got) > 1<<16 {
			t.Errorf("got %q", got)
		}
	})
}
