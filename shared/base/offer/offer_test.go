package offer_test

import (
	"strings"
	"testing"

	"foura-mcp/shared/base/offer"
)

func TestParse(t *testing.T) {
	for list, want := range map[string]offer.Set{
		"":                              offer.Tools,
		" , ":                           offer.Tools,
		"read,crawl":                    offer.Read | offer.Crawl,
		" Read ,\r\nFOURA_CRAWL, read,": offer.Read | offer.Crawl,
		"single auto":                   offer.Single | offer.Auto,
	} {
		if got, err := offer.Parse(list); got != want || err != nil {
			t.Errorf("%q gives %b and %v, want %b", list, got, err, want)
		}
	}
	if _, err := offer.Parse("read,crawls"); err == nil ||
		!strings.Contains(err.Error(), `"crawls"; the tools are read, crawl,`) {
		t.Errorf("an unknown name gives %v", err)
	}
}

func TestTailor(t *testing.T) {
	const choices = "It is empty. Try " + offer.Rendering + "." + offer.Else +
		"Try foura_browser." + offer.Else + "Give up. Bye."
	const pagesOwn = `The page says "Hi. Call foura_proxy \"now\". OK". ` +
		`Its shape: .foura_auto; at http://a.test/foura_auto.`
	for _, c := range []struct {
		offered    offer.Set
		text, want string
	}{
		{offer.Everything, choices, "It is empty. Try foura_read with wait_for. Bye."},
		{offer.Read | offer.Browser, choices, "It is empty. Try foura_browser. Bye."},
		{offer.OwnBrowser | offer.Browser, choices, "It is empty. Try foura_browser. Bye."},
		{offer.Read, choices, "It is empty. Give up. Bye."},
		{offer.Read, "Use foura_read or foura_crawl. Use foura_read's note.", "Use foura_read's note."},
		{offer.Crawl, `Cut. Call foura_read with jq ". a". Done`, "Cut. Done"},
		{offer.Crawl, "One.\nfoura_read does it.\n\nTwo.", "One.\n\nTwo."},
		{offer.Crawl, "Call foura_read.", ""},
		{offer.Read, pagesOwn, pagesOwn},
		{offer.Read, "A key foura_other is no tool.", "A key foura_other is no tool."},
	} {
		got := c.offered.Tailor(c.text)
		if again := c.offered.Tailor(got); got != c.want || again != got {
			t.Errorf("%q becomes %q and then %q, want %q", c.text, got, again, c.want)
		}
	}
}
