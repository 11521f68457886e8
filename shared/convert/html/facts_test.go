package html

import (
	"fmt"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

const (
	glyph = `<svg aria-hidden="true"><path d="M1"/></svg>`
	runs  = `<ul><li><a href="/1">Build of main</a> failed 3 minutes ago<li><a href="/2">Build of the docs</a> passed 9 minutes ago</ul>`
)

// appText gives the text of an app's page, without its headline and its one paragraph.
func appText(t *testing.T, content string) string {
	t.Helper()
	source := `<nav><a href="/">Home</a></nav><main><h1>Mill</h1><p>The mill grinds rye and wheat on stones that were cut in the last century.</p>` +
		`<div>` + content + `</div></main><footer>© 2027</footer>`
	_, text, _ := strings.Cut(convert(t, source, document.Options{URL: pageURL, KeepURLs: document.NoURLs}).Text, "century.")
	return strings.Join(strings.Fields(text), " ")
}

func TestFactsOfListsAndAppsStay(t *testing.T) {
	plan := func(class, name string) string {
		return `<div class="plan ` + class + `"><h3>` + name + `</h3><button>Buy</button></div>`
	}
	for name, test := range map[string]struct{ content, want string }{
		"the popular plan":     {plan("", "Free") + plan("popular", "Team"), "### Free ### Team"},
		"a row's badge":        {`<ul><li><a href="/a">Fix the hopper</a> <span class="badges">Closed</span></ul>`, "- Fix the hopper · Closed"},
		"a paid result":        {`<ul><li><a href="/a">Quern</a> <span class="sponsored-label">Sponsored</span></ul>`, "- Quern · Sponsored"},
		"words with a tip":     {`<div>Signed <span class="tooltip" title="By a known key">Verified</span></div>`, "Signed Verified"},
		"a tip":                {`<div>Signed <span class="tooltip">By a known key</span></div>`, "Signed"},
		"stars":                {`<a href="/login">Star <span class="js-social-count">194k</span></a>`, "Star 194k"},
		"sharing":              {`<div class="share">Share this</div>`, ""},
		"a number of comments": {`<ul><li><a href="/a">Quern</a> <a class="comments" href="/c">12 comments</a></ul>`, "- Quern · 12 comments"},
		"a card's footer":      {`<article><h3>Quern</h3><footer>Archived</footer></article>`, "### Quern Archived"},
		"a total":              {`<div>Rye 4 kg</div><div class="cart-footer">Total 9 kg</div>`, "Rye 4 kg Total 9 kg"},
		"a copyright":          {`<div class="footer">© 2027 The mill</div>`, ""},
		"recent builds":        {`<div class="recent-activity">` + runs + `</div>`, "- Build of main failed 3 minutes ago - Build of the docs passed 9 minutes ago"},
		"an issue's sidebar":   {`<div class="sidebar"><div class="sidebar-item">Labels <a href="/l">bug</a></div></div>`, "Labels bug"},
		"a fact's dropdown":    {`<div class="sidebar"><div class="ui dropdown"><b>Assignees of it</b><div class="menu">Clear</div></div><a href="/u">ada</a></div>`, "**Assignees of it** ada"},
		"a menu in a sidebar":  {`<div class="sidebar"><a href="/a">Rye</a> <a href="/b">Oats</a></div>`, ""},
		"a refused value":      {`<div><input class="is-invalid"><div class="invalid-feedback">Not an address</div></div>`, "Not an address"},
		"a message that waits": {`<div><input><div class="invalid-feedback">Not an address</div></div>`, ""},

		"a cell":                {`<table><tr><td>Sale<td class="ad-status">Paused<tr><td>Fair<td class="ad-status">Live</table>`, "| Sale | Paused | | --- | --- | | Fair | Live |"},
		"a comparison":          {`<div class="compare-summary">3 commits ahead</div><span class="compare">Compare</span>`, "3 commits ahead"},
		"an edit's summary":     {`<ul><li><a href="/r">Second</a> <div class="comment">add sources</div></ul>`, "- Second add sources"},
		"a bar":                 {`<p>Disk <progress value="0.7"></progress></p><p>Seats <meter value="3" max="8"></meter></p>`, "Disk 70% Seats 3 of 8"},
		"a bar with its number": {`<p><progress value="4" max="100"></progress> 4%</p><progress value="0"></progress>`, "4%"},

		"a state on a button": {`<div><h3>Quern</h3><button disabled>Sold out</button></div><div><h3>Sieve</h3><button>Buy</button></div>`, "### Quern Sold out ### Sieve"},
		"free times":          {`<button>09:00</button> <button disabled>10:00</button> <button>Slide 2</button> <button>3</button>`, "09:00"},
		"the choice in force": {`<button aria-pressed="true">Weekly</button><button aria-pressed="false">Monthly</button>`, "Weekly"},
		"a row's name":        {`<ul><li><button>notes.txt</button> small <button>Delete</button></ul>`, "- notes.txt small"},
		"a badge on a button": {`<ul><li>Lint <button class="badge">Failed</button></ul>`, "- Lint · Failed"},

		"a range in a toolbar": {`<div class="toolbar"><p>Items <b class="toolbar-number">1</b>-12 of 340</p><a href="?s=1">Sort</a></div>`, "Items **1**-12 of 340"},
		"a range in a pager":   {`<nav aria-label="Pagination"><p>Showing 1 to 10 of 97</p><a href="?p=2">Next</a></nav>`, "Showing 1 to 10 of 97"},
		"a count among links":  {`<div class="pagination">312 Treffer <a href="?page=2">2</a></div>`, "312 Treffer"},
		"counts by state":      {`<div class="toolbar"><div class="menu"><a href="?o">44 Open</a> <a href="?c">1 Closed</a></div><a href="?s">Sort</a></div>`, "44 Open · 1 Closed"},
		"counts by kind":       {`<div class="menu"><a href="/c">4 Commits</a> <a href="/b">2 Branches</a></div>`, "4 Commits · 2 Branches"},
		"a card's toolbar":     {`<div><h3>Autumn</h3><div class="toolbar">Due in 3 days</div></div>`, "### Autumn Due in 3 days"},
		"a reaction":           {`<a role="button">👍 3</a>`, "👍 3"},
		"filters in a sidebar": {`<aside><label><input type="checkbox"> Rye</label></aside>`, ""},
		"a range with a slash": {`<span class="pagination"><a href="?p=2">Next</a> <span>(1-25/40)</span></span>`, "(1-25/40)"},
		"a count given twice":  {`<div class="toolbar">8 results</div><div class="pager">8 results</div>`, "8 results"},
		"a hidden count":       {`<nav class="pagination"><p hidden>0 results</p><a href="?p=2">Next</a></nav>`, ""},
		"a facet's count":      {`<div class="filters"><label><input type="checkbox"> 12 items</label></div>`, ""},

		"what a cross means":   {`<ul><li>` + glyph + `<span class="sr-only">Not included:</span>Single sign-on</ul>`, "- Not included: Single sign-on"},
		"what an arrow means":  {`<p>` + glyph + `<span class="sr-only">Down</span>3.2%</p>`, "Down 3.2%"},
		"a definition's sign":  {`<dl><dt>Backups<dd><span class="visually-hidden">No</span></dl>`, "Backups : No"},
		"a control's label":    {`<a href="/a">` + glyph + `Rye<span class="sr-only">opens in a new tab</span></a>`, "Rye"},
		"a price said twice":   {`<p><span class="offscreen">$19.99</span><span aria-hidden="true">$19<b>99</b></span></p>`, "$19.99"},
		"a date said twice":    {`<p><span class="screen-reader-text">Posted 6 May</span><span aria-hidden="true">6 May</span></p>`, "6 May"},
		"two prices":           {`<p><span aria-hidden="true">$9.99</span> <span>$19.99</span></p>`, "$9.99 $19.99"},
		"a badge after a name": {`<dl><dt><a href="/s">Seed</a><wbr><span title="Needs a feature">unstable</span><dd>A start</dl>`, "Seed unstable : A start"},
	} {
		t.Run(name, func(t *testing.T) { checkEqual(t, appText(t, test.content), test.want) })
	}
}

func TestEveryRowKeepsItsStatus(t *testing.T) {
	const drawn = `<svg role="img" aria-label="%[1]s"></svg>`
	for name, row := range map[string]string{
		"an item":       `<ul><li>` + drawn + ` Run</ul>`,
		"a box":         `<div class="row"><div><div><span>` + drawn + `</span></div></div>Run</div>`,
		"a link":        `<div class="row"><a href="/r">` + drawn + ` Run</a></div>`,
		"a named box":   `<div class="row"><span aria-label="%[1]s">` + glyph + `</span> Run</div>`,
		"a picture":     `<div class="row"><img src="s.png" alt="%[1]s"><img src="s.png" alt="%[1]s"> Run</div>`,
		"a cell":        `<table><tr><th>A<th>B<tr><td>Run<td><img src="s.png" alt="%[1]s"> 3m</table>`,
		"its own words": `<div class="row">` + drawn + ` %[1]s</div>`,
	} {
		var rows strings.Builder
		for _, status := range []string{"4 out of 5", "4 out of 5", "5 out of 5", "4 out of 5"} {
			fmt.Fprintf(&rows, row, status)
		}
		if got := appText(t, rows.String()); strings.Count(got, "4 out of 5") != 3 || strings.Count(got, "5 out of 5") != 1 {
			t.Errorf("%s: %s", name, got)
		}
	}
}

func TestABlogsPageIsNoStory(t *testing.T) {
	source := ogArticle + `<title>Trails</title><body class="page page-id-35"><div><h1>Trails</h1>` +
		`<p>We build and look after the tracks around the mill, and we ride them.</p></div><div>` + paragraphs("Trail", 6) + `</div>`
	checkParts(t, convert(t, source, document.Options{}).Text, []string{"# Trails", "We build and look after", "Trail 6"}, nil)
}

func TestAThreadKeepsItsQuotationsAndNotItsCommands(t *testing.T) {
	post := `<article><ul class="post-buttons"><li><a href="/q">Reply with quote</a></ul><div><aside class="quote"><blockquote>Which stone?</blockquote></aside>` +
		paragraphs("Answer", 1) + `<a role="button">Click to expand</a></div></article>`
	got := convert(t, `<main><h1>Stones</h1>`+post+`</main>`, document.Options{URL: "https://example.com/forum/1"})
	checkParts(t, got.Text, []string{"> Which stone?", "Answer 1"}, []string{"Reply with", "Click to"})
}

func TestTabsOpenNoDialog(t *testing.T) {
	source := `<main><h1>Stones</h1><div class="tabs"><a href="/talk">Talk</a><a href="/files">Files</a></div><div class="tab">` + paragraphs("Point", 2) +
		`</div><div class="modal"><p>Blocking a user keeps them out of every thread that you own.</p></div></main>`
	checkParts(t, convert(t, source, document.Options{FullPage: true}).Text, []string{"[hidden: Blocking a user"}, nil)
}

func TestAnOpenDialogIsKeptOrNoted(t *testing.T) {
	const failed, drawn = `<p>Your card was declined.</p><button>OK</button>`, ` data-drawn=""`
	for name, test := range map[string]struct {
		root, dialog string
		isTold       bool
	}{
		"open":                 {"", `<dialog open>` + failed + `</dialog>`, true},
		"closed":               {"", `<dialog>` + failed + `</dialog>`, false},
		"open in a hidden box": {"", `<div hidden><dialog open>` + failed + `</dialog></div>`, false},
		"opened by a script":   {"", `<div class="modal show">` + failed + `</div>`, true},
		"styled elsewhere":     {"", `<div role="alertdialog">` + failed + `</div>`, false},
		"drawn":                {drawn, `<div role="alertdialog">` + failed + `</div>`, true},
		"drawn by its class":   {drawn, `<div class="ui modal">` + failed + `</div>`, true},
		"not drawn":            {drawn, `<div role="dialog" data-drawn="none"><div class="modal">` + failed + `</div></div>`, false},
		"drawn empty":          {drawn, `<div role="dialog"><div data-drawn="none">` + failed + `</div></div>`, false},
		"about cookies":        {drawn, `<div role="dialog"><p>We use Cookies.</p><button>OK</button></div>`, false},
	} {
		for place, layout := range map[string]string{"inside": `<main>%s%s</main>`, "outside": `<main>%s</main>%s`} {
			source := `<html` + test.root + `><body>` + fmt.Sprintf(layout, `<h1>Billing</h1>`+paragraphs("Plan", 3), test.dialog)
			got := convert(t, source, document.Options{})
			isNoted, isKept := strings.Contains(fmt.Sprint(got.Notes), "shows a dialog"), strings.Contains(got.Text, "declined")
			if (isNoted || isKept) != test.isTold || isNoted && isKept {
				t.Errorf("%s, %s: notes are %v, and the text is %q", name, place, got.Notes, got.Text)
			}
			if test.isTold {
				checkParts(t, convert(t, source, document.Options{FullPage: true}).Text, []string{"Your card was declined."}, []string{"[hidden"})
			}
		}
	}
}
