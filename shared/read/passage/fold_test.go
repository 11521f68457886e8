package passage

import (
	"context"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestASearchFindsTheSameWhereverItsWindowsEnd(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	spellings := []string{"ebb… tide", "EBB...    Tide", "e\u00adbb…\u00a0\ntide", "ebb…" + strings.Repeat(" ", 3000) + "tide"}
	var text []byte
	var want, got []span
	for len(text) < 40*foldWindow {
		text = append(text, strings.Repeat("ebb  Ⱥ ", random.IntN(4))...)
		start := len(text)
		text = append(text, spellings[random.IntN(1000)/333]...)
		want = append(want, span{start, len(text)})
	}
	s := newSearch(t.Context(), text, []byte("Ebb... tide"))
	for match, ok := s.next(0); ok; match, ok = s.next(match.end) {
		got = append(got, match)
	}
	if !slices.Equal(got, want) || cap(s.text) > 4*foldWindow {
		t.Errorf("found %d of %d, in a window of %d bytes", len(got), len(want), cap(s.text))
	}
}

func TestWorkOnADocumentStopsWithItsContext(t *testing.T) {
	table := document.Result{Type: "text/csv", Text: []byte(strings.Repeat("oats,1\n", foldWindow) + "rye,2\n")}
	ctx, cancel := context.WithCancel(t.Context())
	d := Parse(ctx, table)
	cancel()
	ranking := NewRanking(NewQuery("oats"))
	ranking.Add(d, "")
	found, blocks := d.Find("rye", 0, 100), Parse(ctx, table).blocks
	if d.Err() == nil || ranking.passages > 0 || len(found.Matches) > 0 || len(blocks) > 0 {
		t.Errorf("it ranked %d passages, found %v and read %d blocks", ranking.passages, found.Matches, len(blocks))
	}
}
