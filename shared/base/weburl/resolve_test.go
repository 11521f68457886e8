package weburl

import (
	"math/rand"
	"net/url"
	"strings"
	"testing"
)

func mustParse(t *testing.T, address string) *url.URL {
	t.Helper()
	parsed, err := Parse(nil, address)
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

func TestResolve(t *testing.T) {
	base := mustParse(t, "https://example.com/a/b?q=1")
	for reference, want := range map[string]string{
		"/a%20b/100%":              "https://example.com/a%20b/100%",
		"#top":                     "https://example.com/a/b?q=1#top",
		"?page=2":                  "https://example.com/a/b?page=2",
		"../../c d":                "https://example.com/c%20d",
		`\\other.example\x`:        "https://other.example/x",
		"https:c":                  "https://example.com/a/c",
		"HTTP://Example.COM:80":    "http://example.com/",
		"//bücher.example/ä":       "https://xn--bcher-kva.example/%C3%A4",
		" /x\n/y ":                 "https://example.com/x/y",
		"mailto:mill@example.com":  "mailto:mill@example.com",
		"https://exa mple.com/":    "",
		"https://example.com/./x/": "https://example.com/x/",
	} {
		if got := Resolve(base, reference); got != want {
			t.Errorf("Resolve(%q) = %q, want %q", reference, got, want)
		}
	}
}

func TestPlainReferencesResolveAsTheFullParserDoes(t *testing.T) {
	bases := []*url.URL{nil, mustParse(t, "http://example.com"), mustParse(t, "https://example.com:8443/a//b%20c/d?q=1"), mustParse(t, "http://[::1]/a/?")}
	starts := []string{"", "", "/", "//", "http://", "https://", "../", "./"}
	pieces := strings.Fields(`a b.example 1 0x1 . .. ../ / / // ? # % %2e %41 : @ - xn-- A [ ] ( ~ ; = & ! $ * + ,`)
	random, plain := rand.New(rand.NewSource(1)), 0
	for range 30_000 {
		base, reference := bases[random.Intn(len(bases))], starts[random.Intn(len(starts))]
		for range random.Intn(6) {
			reference += pieces[random.Intn(len(pieces))]
		}
		got, isPlain := resolvePlain(base, reference)
		if !isPlain {
			continue
		}
		plain++
		if want := resolveAny(base, reference); got != want {
			t.Fatalf("%q against %v is %q, want %q", reference, base, got, want)
		}
	}
	if plain < 5000 {
		t.Errorf("only %d references were plain", plain)
	}
}
