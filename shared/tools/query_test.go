package tools_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

// manual is a long page with one fact in each of three sections.
var manual = `<title>Mill manual</title><main><h1>Mill manual</h1>` +
	section("wheel", "The wheel", "The wheel turns eleven times a minute in a dry summer.") +
	section("stones", "The stones", `Millstones are dressed every <b>six</b> weeks, by the miller’s own hand.`) +
	section("sacks", "Sacks", "A full sack weighs 127 kilograms.") + `</main>`

func section(id, heading, fact string) string {
	var filler strings.Builder
	for i := range 80 {
		fmt.Fprintf(&filler, "<p>Entry %d of the %s ledger records nothing that anybody would ask about, on an ordinary day.</p>", i, id)
	}
	return fmt.Sprintf(`<section id=%q><h2>%s</h2><p>%s</p>%s</section>`, id, heading, fact, filler.String())
}

// onEachBackend runs a test against FourA's mock and the built-in engine.
func onEachBackend(t *testing.T, site http.Handler, test func(t *testing.T, s *harness.Server)) {
	for _, backend := range []string{"foura", "direct"} {
		t.Run(backend, func(t *testing.T) {
			test(t, harness.Start(t, harness.Options{Site: site, Env: map[string]string{"FOURA_MCP_BACKEND": backend}}))
		})
	}
}

func TestAQueryGivesThePassageAndItsOffsetLeadsThere(t *testing.T) {
	onEachBackend(t, harness.Page(200, "text/html", manual), func(t *testing.T, s *harness.Server) {
		for _, format := range []string{"markdown", "text"} {
			got := s.Call("foura_read", `{"url":%q,"query":"How heavy is a sack? Its weight","format":%q}`, page, format).OK("next_offset", "").Says("127 kilograms", "Sacks")
			if n := len(got.Body()); n > 6000 {
				t.Errorf("the answer has %d characters", n)
			}
			uri := got.Get("offloaded_resource_uri")
			s.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":200}`, uri, got.Get("passages.0.offset")).OK("credits", "0").Says("127 kilograms")
			s.Call("foura_read", `{"url":%q,"query":"dressing a millstone"}`, uri).OK("via", `["payload"]`, "offloaded_resource_uri", uri).Says("weeks")
		}
		s.Call("foura_read", `{"url":%q,"query":"zebra crossing"}`, page).OK("passages", "[]").Says("Nothing fits", "outline", "The stones")
	})
}

func TestFindMatchesWhatAReaderSees(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", manual)})
	s.Call("foura_read", `{"url":%q,"find":"every six weeks, by the miller's own"}`, page).OK().Says("Millstones are dressed")
	s.Call("foura_read", `{"url":%q,"find":"the stones"}`, page).OK().Says("Millstones are dressed")
}

func TestAFragmentGivesItsSection(t *testing.T) {
	onEachBackend(t, harness.Page(200, "text/html", manual), func(t *testing.T, s *harness.Server) {
		got := s.Call("foura_read", `{"url":%q}`, page+"#stones").OK("note", "", "url", page).Says("The section ends here").Lacks("eleven", "kilograms")
		if !strings.HasPrefix(got.Body(), "## The stones") {
			t.Errorf("the section starts %.40q", got.Body())
		}
		uri := got.Get("offloaded_resource_uri")
		s.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":8}`, uri, got.Get("next_offset")).OK("data", "## Sacks")
		s.Call("foura_read", `{"url":%q}`, uri+"#sacks").OK("next_offset", "", "credits", "0").Says("kilograms").Lacks("Millstones")
		s.Call("foura_read", `{"url":%q}`, page+"#cellar").OK().Says("No section has the fragment #cellar", "eleven")
	})
}

func TestAHashRouteGoesToTheBrowser(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", article)})
	s.Call("foura_read", `{"url":%q}`, page+"#/orders/7").OK("via", `["single","browser"]`, "url", page+"#/orders/7", "note", "")
	if calls := s.API.Requests(); !strings.Contains(calls[1].Body, "#/orders/7") {
		t.Errorf("the browser got %s", calls[1].Body)
	}
}

func TestAnOutlineHasOffsetsThatLeadToItsHeadings(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", manual)})
	got := s.Call("foura_read", `{"url":%q,"format":"outline"}`, page).OK().Lacks("ledger")
	whole := s.Call("foura_read", `{"url":%q,"max_chars":200000}`, got.Get("offloaded_resource_uri")).OK().Body()
	for _, heading := range []string{"The wheel", "The stones", "Sacks"} {
		before, _, _ := strings.Cut(whole, "## "+heading)
		got.Says(heading, strconv.Itoa(len([]rune(before))))
	}
}

func TestArgumentsThatDoNotGoTogetherAreRefusedBeforeAnyFetch(t *testing.T) {
	s := harness.Start(t, harness.Options{})
	tooMany, _ := json.Marshal(strings.Fields(strings.Repeat(page+" ", 21)))
	for arguments, says := range map[string]string{
		`U,"query":"a","find":"b"`:         "not both",
		`U,"query":"a","format":"outline"`: "outline",
		`U,"query":"a","offset":5`:         "offset",
		`U,"urls":["http://site.test/"]`:   "not both",
		`U,"page_range":"last"`:            "page_range",
		`"urls":[]`:                        "url is required",
		`"urls":` + string(tooMany):        "limit is 20",
		`"urls":["http://a.test/","http://b.test/"],"headers":{"Cookie":"a=1"}`: "one origin",
	} {
		s.Call("foura_read", "{"+strings.Replace(arguments, "U,", `"url":"`+page+`",`, 1)+"}").Fails("bad_request").Says(says)
	}
	if calls := s.API.Requests(); len(calls) > 0 {
		t.Errorf("%d calls were paid for", len(calls))
	}
}

func TestAQueryLooksBeyondTheMainContentIfNothingThereFits(t *testing.T) {
	const aside = `<aside><p>The mill is closed on Whitsunday, and on any day when the river is in flood.</p></aside>`
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", aside+manual)})
	got := s.Call("foura_read", `{"url":%q,"query":"closed on Whitsunday"}`, page).OK().Says("river is in flood", "those of the whole page")
	s.Call("foura_read", `{"url":%q,"offset":%s,"max_chars":18}`, got.Get("offloaded_resource_uri"), got.Get("passages.0.offset")).OK("data", "The mill is closed")
	s.Call("foura_read", `{"urls":[%q],"query":"closed on Whitsunday"}`, page).OK().Says("river is in flood", "those of the whole page")
	if calls := len(s.API.Requests()); calls != 2 {
		t.Errorf("two reads took %d requests", calls)
	}
}

func TestARenderedPageIsNotSentToTheBrowserAgain(t *testing.T) {
	s := harness.Start(t, harness.Options{Site: harness.Page(200, "text/html", `<div id="root"></div><script src="/app.js"></script>`)})
	s.Call("foura_read", `{"url":%q}`, page).OK("via", `["single","browser"]`).Says("even after its scripts ran").Lacks("foura_browser")
	s.Call("foura_browser", `{"url":%q,"format":"markdown"}`, page).OK().Says("even after its scripts ran")
}
