package main

import (
	"math"
	"testing"
)

func TestF1CountsWordsWhateverTheirOrderCaseAndPunctuation(t *testing.T) {
	d := compare(words("| Rye | ﬁne, 水车 extra"), words("水\n车 fine rye lost lost"))
	if want := 2.0 * 4 / (5 + 6); math.Abs(d.f1-want) > 1e-9 || commonest(d.extra) != "[extra×1]" || commonest(d.missing) != "[lost×2]" {
		t.Errorf("got %+v, want F1 %.3f", d, want)
	}
}
