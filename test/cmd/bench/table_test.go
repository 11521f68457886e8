package main

import "testing"

func TestATableReplacesOnlyItsOwnInAPage(t *testing.T) {
	measured := &table{columns: []string{"CPU (ms)", "Ours"}}
	measured.row("$1 page", times(7.99))
	const others = "\nProse.\n\n| CPU | Ours |\n|---|--:|\n| kept | 1 |\n"
	page, err := measured.putInto([]byte("# Title\n\n| CPU (ms) | Old |\n|---|---|\n| a | 1 |\n| b | 2 |\n" + others))
	if want := "# Title\n\n| CPU (ms) | Ours |\n|---|--:|\n| $1 page | 7.9x |\n" + others; string(page) != want || err != nil {
		t.Errorf("got %q and %v, want %q", page, err, want)
	}
	if _, err := measured.putInto([]byte(others)); err == nil {
		t.Error("a page without the table was accepted")
	}
}
