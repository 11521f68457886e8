package html

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestWhatAReaderSees(t *testing.T) {
	const hiddenNote = "hidden from readers"
	tests := map[string]struct {
		kept, dropped []string
		note          string
	}{
		"hidden-inline":  {[]string{"takes in rye"}, []string{"closed for good"}, hiddenNote},
		"hidden-dialogs": {[]string{"with `zsh` 5.9"}, []string{"\\`zsh", "unknown error", "Delete this"}, hiddenNote},
		"one-comment":    {[]string{"with `zsh` 5.9"}, []string{"\\`zsh", "unknown error", "Delete this"}, hiddenNote},
		"tag-characters": {kept: []string{"Spelt is in stock."}},
		"fade-in":        {kept: []string{"\n\nRye is ground on Fridays"}},
		"diff":           {kept: []string{"```diff\n def check(args):\n-    verify(args)\n+    log(args)\n```"}},
		"source":         {kept: []string{"```\nif dry_run:\n    print(\"skip\")\ndelete_all()\n```"}},
		"labels":         {kept: []string{"Support for template man · bug · question"}},
		"flex":           {kept: []string{"Cone 6 · 2 · 35\nCone 10 · 4 · 80"}},
		"masked":         {kept: []string{"npm install kilnctl@4.2.1"}},
		"short-replies":  {kept: []string{"number 0 first", "number 20 first"}},
		"price-zloty":    {kept: []string{"249,00 zł"}},
		"price-stale":    {kept: []string{"219.99 EUR (declared, but not shown", "€110.00"}, note: "219.99 EUR, which is nowhere"},
		"edit-link":      {kept: []string{"## History\n"}, dropped: []string{"edit"}},
	}
	read := func(name string) converted {
		source, err := os.ReadFile(filepath.Join("testdata", "seen", name+".html"))
		if err != nil {
			t.Fatal(err)
		}
		return convert(t, string(source), document.Options{KeepURLs: document.NoURLs, URL: pageURL})
	}
	for name, test := range tests {
		t.Run(name, func(t *testing.T) {
			checkParts(t, read(name).Text, test.kept, test.dropped)
			checkNote(t, read(name), test.note)
		})
	}
	for _, name := range []string{"shell-link", "shell-banner"} {
		if !read(name).Shell {
			t.Errorf("%s is not taken for a shell", name)
		}
	}
}

const secret = "Secret says that the mill has closed for good, and that orders must go to another address."

func story(head, part string) string {
	return site(head, `<main><article><h1>Mill</h1>`+paragraphs("Before", 3)+part+paragraphs("After", 2)+`</article></main>`)
}

func TestEveryWayToHideASentence(t *testing.T) {
	ways := map[string][]string{
		"display":    {"display:none", "DISPLAY : NONE !important", "content-visibility:hidden"},
		"visibility": {"visibility:hidden", "visibility: collapse"},
		"size": {
			"font-size:0", "font-size:1px", "font:0/0 a", "height:0;overflow:hidden", "max-height:0;overflow:hidden", "transform:scale(0)",
			"width:1px;height:1px;overflow:hidden", "position:absolute;clip:rect(0,0,0,0)", "clip-path:inset(50%)",
		},
		"position": {
			"position:absolute;left:-9999px", "position:fixed;top:-100em", "text-indent:-9999px", "margin-left:-5000px",
			"position:absolute;left:99999px", "transform:translateX(-9999px)",
		},
		"opacity": {"opacity:0", "opacity:.01", "filter:opacity(0%)"},
		"colour":  {"color:white", "color:#fefefe;background:#FFF", "color:transparent", "color:rgba(0,0,0,0)", "background-color:black"},
	}
	for means, styles := range ways {
		for _, style := range styles {
			for _, source := range []string{
				story("", `<p style="`+style+`">`+secret+`</p>`),
				story("", `<p>It goes <span style="`+style+`">`+secret+`</span> on.</p>`),
				story(`<style>.x{`+style+`}</style>`, `<h2>Hours</h2><div class="a x"><p>`+secret+`</p></div>`),
				story(`<style>@media (min-width:40em){main article>#x:not(.y){`+style+`}}</style>`, `<p id="x">`+secret+`</p>`),
			} {
				got := convert(t, source, document.Options{})
				whole := convert(t, source, document.Options{FullPage: true}).Text
				why := convert(t, source, document.Options{Format: document.Explain}).Text
				if strings.Contains(got.Text, "Secret") || len(got.Notes) != 1 || !strings.Contains(whole, "[hidden: "+secret+"]") ||
					!strings.Contains(why, "hidden-by-"+means+"\t") {
					t.Errorf("%s gave the notes %q and\n%s\nin full:\n%s\nbecause:\n%s", source, got.Notes, got.Text, whole, why)
				}
			}
		}
	}
}

func TestRulesThatHide(t *testing.T) {
	const sheet = `<link rel="stylesheet" href="/all.css">`
	for _, test := range [][2]string{
		{``, `<p hidden>%s</p>`},
		{``, `<dialog>%s</dialog>`},
		{sheet, `<p class="lg:hidden sm:block">%s</p>`},
		{sheet, `<p class="hidden md:flex-row md:grid-cols-2">%s</p>`},
		{`<script src="a.js"></script>`, `<div><button>Subscribe</button><div hidden>%s</div></div>`},
		{`<script src="a.js"></script>`, `<div><button><svg></svg>Delete</button><div hidden>%s<button>Yes</button></div></div>`},
		{`<script src="a.js"></script>`, `<div><b>Rye</b><p class="s" hidden>%[1]s</p></div><div><b>Oats</b><p class="s" hidden>%[1]s</p></div>`},
		{`<script src="a.js"></script>`, `<div><a href="/all">View all</a><p hidden>%s</p></div>`},
		{`<script src="a.js"></script>`, `<a href="#v">Skip</a><div class="view"><h2>Results</h2>` + paragraphs("Hit", 30) +
			`</div><div class="view" id="v" hidden><h1>Start</h1>` + paragraphs("Old", 20) + `%s</div>`},
		{sheet, `<p class="d-none">%s</p>`},
		{sheet, `<p class="tw-hidden">%s</p>`},
		{sheet, `<p class="block md:hidden">%s</p>`},
		{sheet, `<p class="hidden print:block">%s</p>`},
		{sheet, `<p class="sr-only">%s</p>`},
		{sheet, `<div class="ui modal"><p>%s</p></div>`},
		{sheet, `<p class="a" style="color:#333;background:#333">%s</p>`},
		{`<style>.a{display:none!important}#b{display:block}</style>`, `<p class="a" id="b" style="display:block">%s</p>`},
		{`<style>.a{background:#123}.a p{color:#123}</style>`, `<div class="a"><p>%s</p></div>`},
		{`<style>/* } */.b:after{content:"}"}h2+p,.c{display:none}</style>`, `<h2>Hours</h2><p>%s</p>`},
		{`<style>[data-x]{display:none}</style>`, `<p data-x>%s</p>`},
		{`<style>.a{color:red;.b{display:none}}</style>`, `<div class="a">Shown <p class="b">%s</p></div>`},
		{`<style>@layer base{.w-1\/2{display:none}}</style>`, `<p class="w-1/2">%s</p>`},
		{``, `<div style="visibility:hidden">%s <b style="visibility:visible">Shown</b></div>`},
		{``, `<pre>make <span style="display:none">%s</span></pre>`},
		{``, `<table><tr><th>A<th>B<tr><td>1<td>2<tr hidden><td>%s<td>3</table>`},
		{``, `<div hidden><table><tr><th>A<th>B<tr><td>%s<td>3</table></div>`},
		{``, `<div hidden><pre>a` + "\n" + `%s</pre></div>`},
		{``, `<p hidden>Short] %s</p>`},
		{`<script src="a.js"></script>`, `<div><p>Why not?</p></div><div class="tw-hidden">%s</div>`},
		{``, `<dl><dt>Rye<dd hidden>%s</dl>`},
		{`<style>.p{display:none}.p.is-open,.loaded{display:block}</style>`, `<div class="p">%s</div>`},
		{``, `<button aria-expanded="false">Hours</button><div hidden><p>At nine.</p><p style="opacity:0">%s</p></div>`},
		{``, `<button aria-expanded="false">Hours</button><div hidden><p style="color:#fff">%s</p></div>`},
		{`<script src="a.js"></script>`, `<div hidden>` + paragraphs("Much", 20) + `<p>%s</p></div>`},
	} {
		source := story(test[0], fmt.Sprintf(test[1], secret))
		for _, format := range []document.Format{document.Markdown, document.Text, document.HTML} {
			if got := convert(t, source, document.Options{Format: format}).Text; strings.Contains(got, "Secret") {
				t.Errorf("%s gave\n%s", test, got)
			}
		}
		for _, opts := range []document.Options{{FullPage: true}, {Selector: "article"}} {
			if got := convert(t, source, opts).Text; !regexp.MustCompile(`\[hidden: [^\]\n]*Secret[^\]\n]*\]`).MatchString(got) {
				t.Errorf("%s is not marked in\n%s", test, got)
			}
		}
	}
}

func TestWhatIsNotHidden(t *testing.T) {
	const sheet, script = `<link rel="stylesheet" href="/all.css">`, `<script src="a.js"></script>`
	for _, test := range [][2]string{
		{``, `<button aria-expanded="false" aria-controls="p">Hours</button><div id="p" style="display:none">%s</div>`},
		{``, `<a data-bs-toggle="collapse" href="#p">Hours</a><p>Between</p><div id="p" class="d-none">%s</div>`},
		{``, `<p>It starts<span style="display:none">%s</span></p><button>Read more</button>`},
		{``, `<a href="#" onclick="toggle('p')">Hours</a><p>Between</p><p id="p" hidden>%s</p>`},
		{``, `<p>It starts…<span style="display:none">%s And so it goes on for a good while after that. <span class="intro__less">Read less</span></span></p>`},
		{``, `<div><b>Hours</b><a role="button" aria-expanded="false">Open</a></div><div style="display:none">%s</div>`},
		{``, `<table class="mw-collapsed"><caption>Hours <a role="button">Expand</a></caption><tr style="display:none"><td>%s</table>`},
		{script, `<div><button><span>Care</span><svg></svg></button><div class="c1" style="display:none">%s</div></div>`},
		{script, `<div><button @click="o=!o">Care</button><div x-show="o" style="display:none">%s</div></div>`},
		{script, paragraphs("Point", 12) + `<div><div>Post</div><div class="b" hidden>%s</div></div><div><div>Returns</div><div class="b" hidden>In a week.</div></div>`},
		{script, `<div><h3>Post</h3><div hidden>%s</div><h3>Returns</h3><div hidden>In a week.</div></div>`},
		{script, `<div><ul><li>Details<li>Care</ul><div>Of granite.</div><div style="display:none">%s</div></div>`},
		{script, `<div><p>It starts… <a href="javascript:;">Read more</a></p></div><div style="display:none">%s</div>`},
		{script, `<div><p>It starts.</p><div hidden>%s</div></div><div class="btn">Show more</div>`},
		{script, `<button>Continue reading</button><div hidden>%s</div>`},
		{script, `<button data-target="#t">Transcript</button><p>Between</p><div id="t" hidden>%s</div>`},
		{script, `<div class="expandable-content" hidden>%s</div>`},
		{script, `<div><p style="opacity:0;filter:blur(10px)">%s</p></div>`},
		{script, `<section class="a" style="visibility:hidden"><h2>Care</h2><p>%s</p></section>`},
		{sheet, `<p class="hidden md:line-clamp-4">%s</p>`},
		{sheet, `<p class="gl-hidden md:gl-block">%s</p>`},
		{sheet, `<p class="m-hidden of-hidden">%s</p>`},
		{sheet + `<style>.p{display:none}</style>`, `<p class="p d-lg-block">%s</p>`},
		{`<style>.p{display:none}.p:has(b){display:block}</style>`, `<p class="p"><b>%s</b></p>`},
		{`<style>@media (prefers-reduced-motion:no-preference){.p{opacity:0}}</style>`, `<p class="p">%s</p>`},
		{script, `<h3>Is it open?</h3><div style="height:0;overflow:hidden">%s</div>`},
		{`<style>.p{display:none}#a:checked~.p{display:block}</style>`, `<input id="a" type="radio"><div class="p">%s</div>`},
		{``, `<div style="max-height:0;overflow:hidden;transition:max-height 1s">%s</div>`},
		{``, `<button aria-expanded="false">Hours</button><div style="display:none;visibility:hidden"><p>%s</p></div>`},
		{``, `<button aria-expanded="false">Hours</button><div style="height:0;overflow:hidden;visibility:hidden"><div><p>%s</p></div></div>`},
		{``, `<button aria-expanded="false">Hours</button><div style="height:0;overflow:hidden"><div><p style="opacity:0">%s</p></div></div>`},
		{``, `<div hidden="until-found">%s</div>`},
		{``, `<h4><button aria-expanded="false">Hours</button></h4><div class="item__dropdown" style="display:none"><p>%s</p></div>`},
		{``, `<div aria-expanded="false">Hours</div><nav class="w-dropdown-list" style="display:none"><p>%s</p></nav>`},
		{``, `<ul class="slides"><li>First<li style="display:none">%s</ul>`},
		{`<style>.splide{visibility:hidden}</style>`, `<div class="splide"><p>%s</p></div>`},
		{`<style>.p{display:none}.p.slick-initialized{display:block}</style>`, `<div class="p">%s</div>`},
		{`<style>.p{opacity:0}html.is-loaded .p{opacity:1}</style>`, `<div class="p">%s</div>`},
		{`<style>.is-loaded .p{display:none}</style>`, `<div class="p">%s</div>`},
		{`<style>[reveal],[data-split]{opacity:0}</style>`, `<div reveal><p data-split="lines">%s</p></div>`},
		{``, `<details><summary>Hours</summary>%s</details>`},
		{`<style>.p{opacity:0;transition:opacity 1s}</style>`, `<div class="p">%s</div>`},
		{``, `<div data-aos="fade-up" style="opacity:0">%s</div>`},
		{``, `<div class="wow" style="visibility:hidden">%s</div>`},
		{`<style>body{display:none}html{visibility:hidden;opacity:0}</style>`, `<p>%s</p>`},
		{`<style>[v-cloak]{display:none}</style>`, `<p v-cloak>%s</p>`},
		{`<noscript><style>.p{display:none}</style></noscript>`, `<p class="p">%s</p>`},
		{`<style>@media print{.p{display:none}}@media (max-width:600px){.p{display:none}}</style>`, `<p class="p">%s</p>`},
		{`<style media="print">.p{display:none}</style>`, `<p class="p">%s</p>`},
		{`<style>.p{display:none}@media screen and (width>=48rem){.p{display:block}}</style>`, `<p class="p">%s</p>`},
		{`<style>.p{display:none}.p.on{display:block}.p:hover,.p::before{display:none}</style>`, `<p class="p on">%s</p>`},
		{`<style>.hidden{display:block}</style>`, `<p class="hidden">%s</p>`},
		{sheet, `<p class="hidden md:block">%s</p>`},
		{sheet, `<p class="hide show@large">%s</p>`},
		{script, `<h3>Hours <i class="toggler"></i></h3><div style="display:none"><p style="display:none">%s</p></div>`},
		{`<style>.p:not(.is-loaded){visibility:hidden}</style>`, `<p class="p">%s</p>`},
		{``, `<div hidden id="S:3"><p>%s</p></div>`},
		{``, `<button aria-controls="p">Sizes</button><ul id="p" hidden><li>Secret width of 20 cm<li>A height of 35 cm<li>A weight of 12 kg<li>Of grey granite%.0s</ul>`},
		{sheet, `<p class="d-none d-lg-flex">%s</p>`},
		{sheet, `<p class="overflow-hidden hidden-xs print:hidden">%s</p>`},
		{sheet, `<div class="hero"><p style="color:#fff">%s</p></div>`},
		{``, `<div style="background:url(a.jpg)"><p style="color:#fff">%s</p></div>`},
		{``, `<table bgcolor="black"><tr><td><font color="white">%s</font></table>`},
		{``, `<p style="color:transparent;background-clip:text">%s</p>`},
		{``, `<div style="font-size:0"><span style="font-size:16px">%s</span></div>`},
		{``, `<div style="height:0;padding-bottom:56%%;overflow:hidden">%s</div>`},
		{``, `<p>Rated <span style="position:absolute;left:-9999px">Secret out of 5 stars</span>%.0s</p>`},
	} {
		source := story(test[0], fmt.Sprintf(test[1], secret))
		for _, opts := range []document.Options{{}, {FullPage: true}} {
			if got := convert(t, source, opts); !strings.Contains(got.Text, "Secret") || strings.Contains(got.Text, "[hidden") || len(got.Notes) > 0 {
				t.Errorf("%s gave the notes %q and\n%s", test, got.Notes, got.Text)
			}
		}
	}
}

// Each shape would take hundreds of millions of steps if every rule were tried on every element, and so run out of its budget.
func TestTwentyThousandRulesAreAllApplied(t *testing.T) {
	const count = 20_000
	for rule, element := range map[string]string{
		".c%d{display:none}":        `<p class="c%d">Secret</p>`,
		".c%d p{display:none}":      `<div class="c%d"><p>Secret</p></div>`,
		".c%d .x{display:none}":     `<div class="c%d"><p class="x">Secret</p></div>`,
		".x{top:%dpx;display:none}": `<p class="x" id="c%d">Secret</p>`,
	} {
		var rules, elements strings.Builder
		for i := range count {
			fmt.Fprintf(&rules, rule, i)
			fmt.Fprintf(&elements, element, i)
		}
		got := convert(t, story("<style>"+rules.String()+"</style>", elements.String()), document.Options{})
		checkParts(t, got.Text, []string{"After 2"}, []string{"Secret"})
		checkNote(t, got, "")
	}
}

func TestRulesPastTheBudgetAreNoted(t *testing.T) {
	var rules strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&rules, `[data-a="%d"]{display:none}`, i)
	}
	long := "<style>" + strings.Repeat("b{top:0}", 150_000) + "</style>"
	checkNote(t, convert(t, story(long, "<b>a</b>"), document.Options{}), "too many to apply")
	checkNote(t, convert(t, story("<style>"+rules.String()+"</style>", strings.Repeat("<b>a</b>", 3000)), document.Options{}), "too many to apply")
}

func TestARuleIsFoundAmongAnyOthers(t *testing.T) {
	others := []string{
		`.gone{display:none}`, `/* a { b ; */`, `.x:after{content:"}{;"}`, `@font-face{src:url(data:a;b)}`, `@import "a.css";`,
		`@media print{.x{color:red}.gone{top:0}}`, `@keyframes k{0%{opacity:0}to{opacity:1}}`, `.x{--a:{b:c};margin:0}`, "\n",
		`.gone,p.x{background:url("a)b.png")}`, `.\31 0{top:0}`, `a[href='}']{color:red}`, `@supports (a:b){.gone{top:0}}`,
	}
	random := rand.New(rand.NewPCG(1, 2))
	for range 300 {
		var sheet strings.Builder
		for i := range 7 {
			if sheet.WriteString(others[random.IntN(len(others))]); i == 4 {
				sheet.WriteString(".x{display:none}")
			}
		}
		got := convert(t, story("<style>"+sheet.String()+"</style>", `<p class="x">`+secret+`</p>`), document.Options{})
		if strings.Contains(got.Text, "Secret") || !strings.Contains(got.Text, "After 2") {
			t.Fatalf("%s gave\n%s", &sheet, got.Text)
		}
	}
}

func TestInvisibleCharactersAreInNoFormat(t *testing.T) {
	const tags = "\U000E0073&#xE0061;\u200B\u202E"
	source := `<title>Mi` + tags + `ll</title><meta name="description" content="Ry` + tags + `e"><script type="application/ld+json">` +
		`{"name":"a\udb40\udc73b"}</script><h1>Oa` + tags + `ts</h1><p><a href="/a" title="x` + tags + `">Ba` + tags + `rley</a>` +
		`<img alt="A whe` + tags + `el"><input value="Sa` + tags + `ck"><pre>gr` + tags + `ind</pre>`
	for _, format := range []document.Format{document.Markdown, document.Text, document.HTML, document.Links, document.Metadata} {
		got := convert(t, source, document.Options{Format: format, URL: pageURL})
		if all := got.Title + got.Text; strings.ContainsAny(all, "\U000E0073\U000E0061\u200B\u202E") || strings.Contains(all, `\u`) {
			t.Errorf("%s gave %q", format, all)
		}
	}
}

func TestApartStaysApart(t *testing.T) {
	for source, want := range map[string]string{
		`<div class="d-flex"><b>Rye</b><b>2</b></div>`:                                             "**Rye** · **2**",
		`<style>.r{display:grid}</style><div class="r"><span>Size:</span><span>M</span></div>`:     "Size: M",
		`<div class="flex"><span>$</span><span>19</span><span>.99</span></div>`:                    "$19.99",
		`<div class="flex">Read<b>on</b></div>`:                                                    "Read **on**",
		`<div><a href="/a">New issue</a> <a href="/b">Open ones</a></div>`:                         "New issue · Open ones",
		`<p>See <a href="/a">New York</a> <a href="/b">Times</a> today.</p>`:                       "See New York Times today.",
		`<div><span style="display:block">Rye</span><span style="display:block">Oats</span></div>`: "Rye\nOats",
		"<div style=\"white-space:pre-line\">Mill lane 1\nHolt</div>":                              "Mill lane 1\nHolt",
		`<h2>Rye <span>[<a href="/w?action=edit">edit</a>]</span></h2>`:                            "## Rye",
		`<p><span><span>cur</span><span><a href="/d">prev</a></span></span></p>`:                   "cur prev",
		`<h1>Option<button id="copy-path">Copy item path</button></h1>`:                            "# Option",
		`<h2>How to <a href="/edit">edit</a> pages</h2>`:                                           "## How to edit pages",
	} {
		checkEqual(t, convert(t, source, document.Options{KeepURLs: document.NoURLs}).Text, want)
	}
	checkEqual(t, convert(t, `<a href="/cdn-cgi/l/email-protection#5a3b1a38">Write</a>`, document.Options{}).Text, "[Write](mailto:a@b)")
}

func TestAPriceStaysInEveryCurrency(t *testing.T) {
	for _, price := range []string{"$249.00", "249,00 zł", "CHF 249.–", "2 490 kr", "2490円", "₺249,00", "249 ₪", "Rs. 249", "<b>249</b> <i>Kč</i>"} {
		got := convert(t, story("", `<div class="sidebar"><span>`+price+`</span> <button>Buy</button></div>`), document.Options{}).Text
		checkParts(t, got, []string{"49"}, nil)
	}
}

func TestADeclaredPriceThatIsShownNeedsNoWord(t *testing.T) {
	const declaration = `<script type="application/ld+json">{"@type":"Product","name":"Mill","offers":{"price":"1219.90"}}</script>`
	for _, price := range []string{"$1,219.90", "1.219,90 €", "1 219,90 zł", "1219<sup>90</sup>"} {
		got := convert(t, story(declaration, "<p>"+price+"</p>"), document.Options{})
		checkParts(t, got.Text, []string{"Price: 1219.90\n"}, nil)
		checkNote(t, got, "")
	}
}
