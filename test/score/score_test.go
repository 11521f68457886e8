package score

import (
	"maps"
	"slices"
	"strings"
	"testing"
)

func TestTheHeldOutPagesNeverChange(t *testing.T) {
	got := slices.DeleteFunc(strings.Split("abcdefghijklmnop", ""), func(id string) bool { return !HeldOut(id) })
	if want := strings.Split("fij", ""); !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestRepeatedWordsMatchOnce(t *testing.T) {
	got := compare(lowerWords("Été, été; été_2"), lowerWords("été hiver"))
	if want := (Overlap{Got: 3, Wanted: 2, Shared: 1}); got != want || got.F1() != 0.4 {
		t.Errorf("got %+v with F1 %v, want %+v with 0.4", got, got.F1(), want)
	}
}

func TestPDFWordsMatchWhateverTheirOrderCaseAndPunctuation(t *testing.T) {
	got, wanted := pdfWords("| Rye | ﬁne, 水车 extra"), pdfWords("水\n车 fine rye lost lost")
	if overlap := compare(got, wanted); overlap != (Overlap{Got: 5, Wanted: 6, Shared: 4}) {
		t.Errorf("got %+v", overlap)
	}
	if extra, missing := surplus(got, wanted), surplus(wanted, got); !maps.Equal(extra, map[string]int{"extra": 1}) || !maps.Equal(missing, map[string]int{"lost": 2}) {
		t.Errorf("got %v as extra and %v as missing", extra, missing)
	}
}
