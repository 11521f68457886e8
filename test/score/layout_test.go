package score

import (
	"math"
	"testing"
)

func TestCompareLayout(t *testing.T) {
	got := CompareLayout("[Page 1]\n\n## Rye!\n\n# Oats\n\n[Image]\n\n| a |  | b | b |\n| --- | --- | --- | --- |\n| c | x |",
		"# rye\n\nOats\n<table><tr><td>a</td><td colspan=\"2\">b</td></tr><tr><td>c</td><td>d</td></tr></table>")
	for name, pair := range map[string][2]float64{
		"text": {got.Text, 20.0 / 23}, "headings": {got.Headings.F1(), 2.0 / 3}, "tables": {got.Tables.F1(), 0.5},
	} {
		if math.Abs(pair[0]-pair[1]) > 1e-9 {
			t.Errorf("%s: got %v, want %v", name, pair[0], pair[1])
		}
	}
}
