package passage

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"testing"
	"unicode/utf8"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
)

func markdown(text string) *Document {
	return Parse(context.Background(), document.Result{Text: []byte(text), Type: "text/markdown"})
}

var filler = strings.Repeat("The keeper weighs each sack before it goes up the hoist. ", 15) + "\n\n"

func rows(format string) string {
	var text strings.Builder
	for i := range 80 {
		fmt.Fprintf(&text, format, i, i*7)
	}
	return text.String()
}

var manual = "# Mill\n\n" + filler + "## Stones\n\n" + filler +
	"To dress the stones, run this:\n\n```sh\n# not a heading\n\nmill dress --furrows 12\n```\n\n" + filler +
	"## Settings\n\n`max_sack_weight`\n: The heaviest load.\n\n  " + filler + "  It is raised in winter.\n\n`hoistSpeed`\n: Metres a second.\n\n" +
	"## Power\n\nThe waterwheel turns.\n\n## Bins\n\n| Bin | Capacity |\n|---|---|\n" + rows("| bin%d | %d |\n") +
	"\nSee [the plan](https://mill.test/turbine).\n\n## 水車\n\n水車の直径は五メートルです。\n\n## Цены\n\nМельница принимает пшеницу.\n"

func TestBestGivesWholePassagesUnderTheirHeadings(t *testing.T) {
	for query, want := range map[string][]string{
		"how many furrows?":       {"Mill > Stones\n", "run this:\n\n```sh\n# not a heading\n\nmill dress --furrows 12\n```"},
		"dressing a stone":        {"To dress the stones"},
		"what changes in winter":  {"Mill > Settings\n`max_sack_weight`\n: The heaviest load.\n[…]\n", "raised in winter"},
		"water wheel":             {"waterwheel"},
		"hoist speed":             {"`hoistSpeed`\n: Metres a second."},
		"MAX_SACK_WEIGHT":         {"The heaviest load."},
		"capacity of bin57":       {"| Bin | Capacity |\n|---|---|\n[…]\n| bin57 | 399 |"},
		"直径はいくつですか":               {"五メートル"},
		"мельницы и пшеница":      {"принимает"},
		"  What   about\nFÜRROWS": {"--furrows"},
	} {
		answer := markdown(manual).Best(query, 6000)
		for _, part := range want {
			if !strings.Contains(string(answer.Text), part) || len(answer.Text) > 1200 {
				t.Errorf("%q: want %q and little else, got:\n%s", query, part, answer.Text)
			}
		}
	}
}

func TestNothingFits(t *testing.T) {
	for _, query := range []string{"turbine", "quantum chromodynamics lattice sack", "", "?!"} {
		if answer := markdown(manual).Best(query, 6000); len(answer.Text) > 0 || len(answer.Passages) > 0 {
			t.Errorf("%q gave %s", query, answer.Text)
		}
	}
}

func TestAPassageIsNotRepeated(t *testing.T) {
	ranking := NewRanking(NewQuery("refund"))
	for _, url := range []string{"https://a.test/1", "https://a.test/2"} {
		ranking.Add(Parse(context.Background(), document.Result{Text: []byte("Shop\n\n# Terms\n\nA **refund** takes a week."), Anchors: []document.Anchor{{ID: "id-7", Offset: 6}, {ID: "a b", Offset: 6}}}), url)
	}
	if got := string(ranking.Best(6000).Text); got != "[https://a.test/1#a%20b] Terms\nA **refund** takes a week." {
		t.Errorf("got %q", got)
	}
}

func TestAProductsOpeningComesFirst(t *testing.T) {
	page := "Oak sieve\nPrice: 19.50 EUR\n\n" + strings.Repeat("[Image: a sieve]\n", 40) + "\n# Oak sieve\n\n" + filler + "## Price match\n\nOur price beats any price.\n"
	for _, query := range []string{"price", "How much does it cost?"} {
		if got := string(markdown(page).Best(query, 80).Text); !strings.Contains(got, "Oak sieve\nPrice: 19.50 EUR") {
			t.Errorf("%q gave %q", query, got)
		}
	}
}

func TestAnIndexDoesNotOutrankWhatItPointsTo(t *testing.T) {
	ranking := NewRanking(NewQuery("count the sacks"))
	ranking.Add(markdown(rows("sacks, count of %d\n: [The keeper's tasks, part %d](/tasks)\n\n")), "/index")
	ranking.Add(markdown(filler+"The keeper counts what is left at night, sack by sack."), "/tasks")
	if got := ranking.Best(6000).Passages; got[0].URL != "/tasks" {
		t.Errorf("got %v", got)
	}
}

func TestANoteIsNoSection(t *testing.T) {
	d := markdown("#### Hoist\n\n" + filler + "### Note\n\nMind the rope.\n\n#### Bins\n\nThey hold rye.")
	for query, want := range map[string]string{"rope": "] Hoist\n### Note\n\nMind the rope.", "rye": "] Bins\nThey hold rye."} {
		if got := string(d.Best(query, 6000).Text); !strings.HasSuffix(got, want) {
			t.Errorf("%q gave %q", query, got)
		}
	}
}

func TestDataIsSplitByRecord(t *testing.T) {
	for mediaType, c := range map[media.Type]struct{ text, want string }{
		"text/csv":         {"name,weight\n" + rows("sack%d,\"%d\nkg\"\n"), "name,weight\n[…]\nsack57,\"399\nkg\""},
		"application/json": {"[" + rows(`{"name":"sack%d","weight":%d},`) + "{}]", `{"name":"sack57","weight":399}`},
	} {
		got := string(Parse(context.Background(), document.Result{Text: []byte(c.text), Type: mediaType, Unchanged: true}).Best("sack57", 6000).Text)
		if !strings.Contains(got, c.want) || len(got) > 1000 {
			t.Errorf("%s gave %q", mediaType, got)
		}
	}
}

func TestOutlineAndSections(t *testing.T) {
	text := "Été\n===\n\none\n\n## Set-up & use\n\n```\n# no\n```\n\n### Deep\n\nterm\n: meaning\n\nafter\n\n## Deep\n\nend"
	d := Parse(context.Background(), document.Result{Text: []byte(text), Anchors: []document.Anchor{{ID: "t", Offset: strings.Index(text, "term")}}})
	outline, omitted := d.Outline(math.MaxInt)
	want := "# Été [offset 0, 90 chars]\n## Set-up & use [offset 14, 64 chars]\n### Deep [offset 45, 33 chars]\n## Deep [offset 78, 12 chars]"
	if string(outline) != want || omitted != 0 {
		t.Errorf("got %s", outline)
	}
	if outline, omitted := d.Outline(100); strings.Contains(string(outline), "###") || omitted != 1 {
		t.Errorf("got %s, without %d", outline, omitted)
	}
	for fragment, want := range map[string]string{
		"t": "term\n: meaning", "deep": "### Deep\n\nterm\n: meaning\n\nafter\n\n", "deep-1": "## Deep\n\nend", "%C3%A9t%C3%A9": text, "no": "", "": "",
	} {
		s, ok := d.Section(fragment)
		if got := string([]rune(text)[s.Offset:][:s.Size]); got != want || ok != (want != "") {
			t.Errorf("#%s gave %q", fragment, got)
		}
	}
}

func TestFindMatchesWhatAReaderSees(t *testing.T) {
	d := markdown("Our refund period is **30 days** for [whole](https://mill.test/a_(b)) sacks.\n\n> It’s “fine” — we\n> said so…\n\n" +
		"Pass `**kwargs` or 2 \\* 3.\n\n## Opening hours\n\nNine to five.\n\n## Other\n\nquern\n: A hand mill.\n\nlast | whole\n\n| a | b |\n|---|---|\n| rye | 4 |")
	for phrase, want := range map[string]string{
		"refund period is 30 days":       "Our refund",
		"DAYS for whole sacks":           "Our refund",
		"is *30* days":                   "Our refund",
		"mill.test/a":                    "Our refund",
		`it's "fine" - we said so...`:    "> It’s “fine” — we\n> said so…",
		"pass **kwargs or 2 * 3":         "Pass",
		"opening hours":                  "## Opening hours\n\nNine to five.",
		"quern":                          "quern\n: A hand mill.",
		"rye 4":                          "| rye | 4 |",
		"period is 30 days for the sack": "",
	} {
		found := d.Find(phrase, 0, 1000)
		if !strings.Contains(string(found.Text), want) || len(found.Matches) != min(len(want), 1) {
			t.Errorf("%q gave %q", phrase, found.Text)
		}
	}
	if found := d.Find("mill", 0, 1000); len(found.Matches) != 1 {
		t.Errorf("an address counted: %s", found.Text)
	}
}

func TestLinks(t *testing.T) {
	d := markdown("# Docs\n\n- Guides\n  - [Set *up*](/a.md \"t\"): first steps ![logo](l.png)\n\n`[no](x)`\n\n[ref]: https://b.test/\n")
	var got []Link
	for l := range d.Links() {
		got = append(got, l)
	}
	if want := "[{/a.md Set up Guides  : first steps logo Docs} {https://b.test/ ref   Docs}]"; fmt.Sprint(got) != want {
		t.Errorf("got %v", got)
	}
}

var scraps = []string{"\n", "\n\n", "# ", "## ", "- ", ": ", "  ", "> ", "```", "`", "|", "|---|\n", "===\n", "[", "](", ")", "![", "]: ", "**", "_", "\\",
	"ebb ", "Tide ", "海", "…", "İ", "\x00", "\r\n", "1. ", "\"", "<br>", strings.Repeat("long words. ", 150)}

func TestAnyTextKeepsWithinItsLimits(t *testing.T) {
	random := rand.New(rand.NewPCG(3, 4))
	for range 1500 {
		var text []byte
		for range random.IntN(80) {
			text = append(text, scraps[random.IntN(len(scraps))]...)
		}
		result := document.Result{Text: text, Type: []media.Type{"text/markdown", "text/markdown", "text/csv", media.Plain}[random.IntN(4)]}
		if random.IntN(3) == 0 {
			offset := random.IntN(len(text) + 1)
			result.Headings, result.Anchors = []document.Heading{{Level: 2, Text: "ebb", Offset: offset}}, []document.Anchor{{ID: "ebb", Offset: offset}}
		}
		checkLimits(t, result, 1+random.IntN(2000))
	}
}

func checkLimits(t *testing.T, result document.Result, limit int) {
	t.Helper()
	d, total := Parse(context.Background(), result), utf8.RuneCount(result.Text)
	ranking := NewRanking(NewQuery("ebb tide words"))
	ranking.NoAddresses = limit%2 == 0
	ranking.Add(d, "")
	answer := ranking.Best(limit)
	outline, _ := d.Outline(limit)
	found := d.Find("ebb tide", 0, limit)
	for _, text := range [][]byte{answer.Text, outline, found.Text} {
		if !utf8.Valid(text) || utf8.RuneCount(text) > limit {
			t.Fatalf("within %d, %q gave %q", limit, result.Text, text)
		}
	}
	section, _ := d.Section("ebb")
	for _, p := range append(answer.Passages, Passage{Offset: section.Offset, Length: section.Size}) {
		if p.Length < 0 || p.Offset+p.Length > total {
			t.Fatalf("%q gave %+v", result.Text, p)
		}
	}
	for l := range d.Links() {
		if !utf8.ValidString(l.Address + l.Label + l.Context) {
			t.Fatalf("%q gave %+v", result.Text, l)
		}
	}
}

// BenchmarkLargeText reads 5 MB of a manual, and of the shapes that would make a careless scan quadratic.
func BenchmarkLargeText(b *testing.B) {
	for name, unit := range map[string]string{
		"manual": manual, "open links": "[ebb](", "nested links": "[[[[ebb](a)](a)", "backticks": "` `` ebb ", "headings": "# ebb\n",
		"items": "- ebb\n", "rows": "|ebb|\n", "one word": "e", "terms": "ebb\n: tide\n", "marks": "- ", "references": "[ebb]: a b\n",
	} {
		result := document.Result{Text: []byte(strings.Repeat(unit, 5<<20/len(unit)))}
		b.Run(name, func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				d := Parse(context.Background(), result)
				d.Best("ebb tide stones", 6000)
				d.Find("ebb", 0, 20000)
			}
		})
	}
}

func TestAListIsNeverCutInSilence(t *testing.T) {
	terms := "# Grades\n\nThe supported grades are:\n\n`fine`\n: For cake.\n\n`coarse`\n: For bread.\n\n" + filler
	for text, want := range map[string]string{
		terms: "are:\n\n`fine`\n: For cake.\n\n`coarse`\n: For bread.",
		"The supported grades are:\n\n" + rows("`g%d`\n: Sieve number %d.\n\n"):                 ".\n[…]",
		"The supported grades are:\n\n" + rows("- g%d, from sieve number %d\n"):                 "\n[…]",
		"| Name | Note |\n|---|---|\n| g | supported grades |\n" + rows("| g%d | sieve %d |\n"): "grades |\n[…]",
	} {
		if got := string(markdown(text).Best("supported grades", 6000).Text); !strings.HasSuffix(got, want) {
			t.Errorf("want it to end in %q, got:\n%s", want, got)
		}
	}
}

func TestARowOfFiguresComesUnderBothRowsOfItsHeader(t *testing.T) {
	header := "| Mill | Wheat | Wheat |\n|---|---|---|\n| Mill | Sacks | Tons |\n"
	figures := strings.Repeat("1,204 7 ", 30)
	text := header + rows("| mill%d | %d | "+figures+"|\n") + "| Upton | 5 | " + figures + "|\n\nSacks are weighed, and sacks that are weighed twice count once.\n"
	if got := string(markdown(text).Best("sacks weighed at Upton", 1000).Text); !strings.Contains(got, header+"[…]\n| Upton | 5 |") {
		t.Errorf("got:\n%s", got)
	}
}

func TestAnAnswerSaysWhatItLacks(t *testing.T) {
	for query, want := range map[string]string{
		"dressing the stones at Upton": "Nothing that was read mentions Upton.",
		"furrows of stone 400":         "Nothing that was read mentions 400.",
		"capacity":                     "Passages that fit as well but had no room",
		"What is the Hoist Speed?":     "",
	} {
		notes := strings.Join(markdown(manual).Best(query, 400).Notes, " ")
		if !strings.Contains(notes, want) || want == "" && notes != "" {
			t.Errorf("%q: want the note %q, got %q", query, want, notes)
		}
	}
}

func TestTheFirstAmountOfMoneyAnswersForAPrice(t *testing.T) {
	for _, amount := range []string{"$19.50", "19,50 €", "USD 1,200", "£0.99", "1500円"} {
		page := "# Oak sieve\n\n" + filler + "## Basket\n\nTotal $0.00 for $1\n\n## Buy\n\n" + amount + "\n\n## Price match\n\nOur price beats any price by $20.\n"
		if got := string(markdown(page).Best("How much does it cost?", 80).Text); !strings.Contains(got, "Buy\n"+amount) {
			t.Errorf("%s: got %q", amount, got)
		}
	}
}

func TestAPassageOfAPDFNamesItsPage(t *testing.T) {
	first := "[Page 1]\n\n" + filler + "[Page 2]\n\nThe sluice opens at six.\n\n"
	anchors := []document.Anchor{{ID: "page=1"}, {ID: "page=2", Offset: strings.Index(first, "[Page 2]")}, {ID: "page=3", Offset: len(first)}}
	answer := Parse(context.Background(), document.Result{Text: []byte(first + "[Page 3]\n\n" + filler), Anchors: anchors}).Best("sluice", 6000)
	if got := string(answer.Text); answer.Passages[0].Page != 2 || !strings.Contains(got, "(page 2)\n") || !strings.HasSuffix(got, "six.") {
		t.Errorf("got %q", got)
	}
}

func TestARecordComesUnderTheRealHeaderWithAnyLineEnd(t *testing.T) {
	for _, end := range []string{"\n", "\r\n", "\r"} {
		for _, title := range []string{"", "Stock report,,\n,,\n", "sep=,\n", "# Exported on Monday\n\n"} {
			text := strings.ReplaceAll(title+"bin,sacks,grain\n"+rows("bin%d,%d,wheat\n"), "\n", end)
			got := string(Parse(context.Background(), document.Result{Text: []byte(text), Type: "text/csv"}).Best("bin57", 6000).Text)
			if !strings.Contains(got, "bin,sacks,grain\n[…]\nbin57,399,wheat\n") {
				t.Errorf("title %q, line end %q: got %q", title, end, got)
			}
		}
	}
}
