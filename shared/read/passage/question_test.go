package passage

import (
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

func ask(text, question, keywords string) Answer {
	ranking := NewRanking(NewQuery(question).AddKeywords(keywords))
	ranking.Add(markdown(text), "")
	return ranking.Best(6000)
}

func TestKeywordsFindWhatTheQuestionDoesNotName(t *testing.T) {
	const question = "sharpen the grinders"
	got := ask(manual, question, "")
	if len(got.Text) > 0 || !strings.Contains(strings.Join(got.Notes, " "), "keywords") {
		t.Errorf("without keywords, got %q and %q", got.Text, got.Notes)
	}
	got = ask(manual, question, "dress, furrows, --regrind, Whetstone, burr_depth, stones")
	if !strings.Contains(string(got.Text), "mill dress --furrows") || len(got.Notes) > 0 {
		t.Errorf("with keywords, got %q and %q", got.Text, got.Notes)
	}
}

func TestAKeywordThatIsNowhereChangesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	words := strings.Fields("keeper sack hoist stones winter wheel bin57 Upton turbine")
	for range 60 {
		random.Shuffle(len(words), func(i, j int) { words[i], words[j] = words[j], words[i] })
		question := strings.Join(words[:1+random.IntN(4)], " ")
		plain, guessed := ask(manual, question, ""), ask(manual, question, "Zeppelin 737 quux_rate --xylem")
		if string(plain.Text) != string(guessed.Text) || plain.IsWeak != guessed.IsWeak {
			t.Fatalf("%q gave %q and %q, and then %q and %q",
				question, plain.Text, plain.Notes, guessed.Text, guessed.Notes)
		}
	}
}

func TestEachLanguageHasItsStopWordsAndStems(t *testing.T) {
	// The question's frame is all over the first passage. Only another form of its subject is in the second.
	cases := map[string][3]string{
		"en": {"How do I use mills?", "How do I do what I do?", "It is for milling."},
		"de": {"Wie kann ich Häuser", "Wie ich das kann, wie ich will.", "Das ist ein Haus."},
		"fr": {"Comment puis-je lancer", "Comment je puis, comment je veux.", "Il est dans les lancées."},
		"es": {"¿Cómo puedo moler?", "Cómo puedo y cómo debo.", "Es para los molidos."},
		"pt": {"Como eu posso lavar?", "Como eu posso, como eu devo.", "Não são os lavados."},
		"it": {"Come posso lavare?", "Come posso e come devo.", "Sono per gli lavati."},
		"nl": {"Hoe kan ik bomen", "Hoe ik kan en hoe ik wil.", "Het is een boom."},
		"sv": {"Hur kan jag bilarna", "Hur jag kan och hur jag vill.", "Det är en bil."},
		"da": {"Hvad skal jeg husene", "Hvad jeg skal og hvad jeg vil.", "Det er af et hus."},
		"no": {"Hva må jeg husene", "Hva jeg må og hva jeg vil.", "Det er av et hus."},
		"fi": {"Miten voin talossa", "Miten voin ja miten täytyy.", "Se on talo."},
		"hu": {"Hogyan lehet házakban", "Hogyan lehet és hogyan kell.", "Ez egy ház."},
		"ro": {"Cum pot casele", "Cum pot și cum vreau.", "Este pentru casa."},
		"tr": {"Ben nasıl kitaplar", "Ben nasıl ve neden.", "Bu bir kitap."},
		"ga": {"Conas atá an bhád", "Conas atá agus conas atá.", "Tá sé sa bád."},
		"ru": {"Как мне мельницы", "Как мне, как я хочу.", "Это мельница."},
		"ar": {"كيف يمكنني الكتاب", "كيف يمكنني و كيف أريد", "هذا كتاب"},
		"ta": {"நான் எப்படி வீடுகள்", "நான் எப்படி நான் ஏன்", "இது வீடு"},
	}
	for _, l := range languages {
		c := cases[l.code]
		got := ask("# 1\n\n"+c[1]+"\n\n# 2\n\n"+c[2], c[0], "")
		if len(got.Passages) != 1 || got.Passages[0].Heading != "2" || got.IsWeak {
			t.Errorf("%s: got %q and %q", l.code, got.Text, got.Notes)
		}
	}
}

func TestThePageSaysWhatIsAStopWord(t *testing.T) {
	const german = "# 1\n\nDie ist es, die ich will.\n\n# 2\n\nDas sind Häuser."
	if got := ask(german, "die Haus", ""); len(got.Passages) != 1 || got.Passages[0].Heading != "2" || got.IsWeak {
		t.Errorf("in German, got %q and %q", got.Text, got.Notes)
	}
	const english = "# 1\n\nThis is the sand for casting.\n\n# 2\n\nThat is the die for casting."
	if got := ask(english, "die casting", ""); got.Passages[0].Heading != "2" {
		t.Errorf("in English, got %q", got.Text)
	}
}

func TestWordsThatAreOnlyApartAreAWarning(t *testing.T) {
	towns := strings.Repeat("# Eskby\n\nThe mayor is Kim.\n\n", 5) + "# Roads\n\nOne leads to Holt.\n\n"
	const question, warning = "Who is the mayor of Holt?", `has "mayor" and "Holt" together`
	for _, keywords := range []string{"", "mayor Kim council"} {
		notes := strings.Join(ask(towns, question, keywords).Notes, " ")
		if !strings.Contains(notes, warning) || strings.Contains(notes, "keywords") != (keywords == "") {
			t.Errorf("with the keywords %q, got %q", keywords, notes)
		}
	}
	if got := ask(towns+"# Holt\n\nThe mayor is Ada.", question, ""); len(got.Notes) > 0 {
		t.Errorf("a name in the heading gave %q", got.Notes)
	}
}

func TestAnAnswerAmongManyAsGoodIsAWarning(t *testing.T) {
	text := rows("# Bin %d\n\nIt holds rye for %d days. " + filler)
	if got := ask(text, "rye", ""); !strings.Contains(strings.Join(got.Notes, " "), "No passage stands out") {
		t.Errorf("got %q", got.Notes)
	}
	if got := ask(text, "rye", "399"); got.IsWeak || got.Passages[0].Heading != "Bin 57" {
		t.Errorf("a keyword that settles it gave %q and %q", got.Passages[0].Heading, got.Notes)
	}
}

func TestAMarkBringsItsFootnote(t *testing.T) {
	const other = "\n\n## Other\n\n1. Open the gate.\n2. Shut it.\n\n## More\n\nNothing.\n\n"
	for _, c := range [][2]string{
		{"[1]", "[1] Members only."}, {"[1]", "[1]\n\nMembers only."}, {"[1]", "1\n: Members only."},
		{"[^fee]", "[^a]: No.\n[^fee]: Members only.\n[^b]: No."}, {"^2", "^1 No.\n\n^2 Members only."},
		{"[2,3]", "## Notes\n\n1. No.\n2. Or so.\n3. [Members](/m) only."},
		{"†", "† Members only."}, {"*", `\* Members only.`},
	} {
		got := string(ask("# Fees\n\nGrinding is free"+c[0]+" all year."+other+c[1], "grinding", "").Text)
		if strings.Count(got, "Members only.") != 1 || strings.Contains(got, "No.") || strings.Contains(got, "gate") {
			t.Errorf("%q gave %q", c, got)
		}
	}
	notes := other + "[1] Members only.\n\n\\* Members only."
	texts := []string{
		"Grinding takes `bins[1]`.", "Grinding is *free* now.", "Grinding is x^1.", "Grinding:\n\n```\nbins[1]\n```",
	}
	if i := slices.IndexFunc(texts, func(text string) bool {
		return strings.Contains(string(ask("# Fees\n\n"+text+notes, "grinding", "").Text), "Members")
	}); i >= 0 {
		t.Errorf("%q has no mark", texts[i])
	}
}
