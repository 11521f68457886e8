package dom

import (
	"fmt"
	"math/rand"
	"strings"
	"testing"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// ourTokens and referenceTokens describe each token on a line, with neighbouring texts joined.
func ourTokens(source string) string {
	var out strings.Builder
	z := tokenizer{rest: cleanSource([]byte(source))}
	for token := z.next(); token != endOfPage; token = z.next() {
		switch token {
		case textToken:
			out.Write(appendUnescaped(nil, z.text, false))
		case rawTextToken:
			out.Write(z.text)
		case endTagToken:
			fmt.Fprintf(&out, "\n«/%s»\n", z.name)
		case startTagToken:
			fmt.Fprintf(&out, "\n«%s", z.name)
			seen := map[string]bool{}
			for _, attribute := range z.attributes {
				if key := string(appendLower(nil, attribute.key)); !seen[key] {
					seen[key] = true
					fmt.Fprintf(&out, " %s=%q", key, appendUnescaped(nil, attribute.value, true))
				}
			}
			out.WriteString("»\n")
			if tag := atom.Lookup(z.name); holdsRawText(tag) {
				z.rawUntil = tag
			}
		}
	}
	return out.String()
}

func referenceTokens(source string) string {
	var out strings.Builder
	z := html.NewTokenizer(strings.NewReader(source))
	for z.Next() != html.ErrorToken {
		switch token := z.Token(); token.Type {
		case html.TextToken:
			out.WriteString(token.Data)
		case html.EndTagToken:
			fmt.Fprintf(&out, "\n«/%s»\n", token.Data)
		case html.StartTagToken, html.SelfClosingTagToken:
			fmt.Fprintf(&out, "\n«%s", token.Data)
			for _, attribute := range token.Attr {
				fmt.Fprintf(&out, " %s=%q", attribute.Key, attribute.Val)
			}
			out.WriteString("»\n")
			if token.DataAtom == atom.Noscript {
				z.NextIsNotRawText()
			}
		}
	}
	return out.String()
}

func TestTokensAreThoseOfTheReferenceTokenizer(t *testing.T) {
	pieces := []string{
		"<a", "<B ", "</a", "<p>", ">", ">", ">", "<", "</", "/", "/>", " ", " ", "\n", "\r\n", "\r", "=", `="`, `"`, "='", "'", "x", "HREF", "é",
		"<!--", "-->", "--!>", "-", "<!", "<?", "<!DOCTYPE", "<![CDATA[", "]]>", "<script>", "</script>", "</SCRIPT ", "<script ", "<style>",
		"</style>", "<title>", "</title>", "<textarea>", "</textarea>", "&", "&amp;", "&amp", "&copy", "&not", "it;", "&#65;", "&#x41", "&#151;", "&semi;", ";",
	}
	random := rand.New(rand.NewSource(1))
	for range 30_000 {
		var chosen []string
		for range random.Intn(16) {
			chosen = append(chosen, pieces[random.Intn(len(pieces))])
		}
		source := strings.Join(chosen, "") + " end"
		// The reference leaves a comment in a script at any "<" that starts no tag, which the standard does not.
		if strings.Contains(source, "<!--") && strings.Count(source, "<script") > 1 {
			continue
		}
		if got, want := ourTokens(source), referenceTokens(source); got != want {
			t.Fatalf("%q gave\n%q, want\n%q", source, got, want)
		}
	}
}
