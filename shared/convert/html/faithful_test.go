package html

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestPagesThatMustNotChange(t *testing.T) {
	var messages []string
	for i := range 400 {
		messages = append(messages, fmt.Sprintf("[Message %d](https://example.com/m/%d)", i, i))
	}
	tests := []struct{ file, markdown, text string }{
		{"heading-link", "\n## Dressing the stones\n", "\nDressing the stones\n"},
		{"signature", "\n`mill.grind(sacks, *rest)`\n: Grinds.\n", "\nmill.grind(sacks, *rest)\n\nGrinds.\n"},
		{"footnote-mark", "in 1840[1] and cost £45[2] in all", "in 1840[1] and cost £45[2] in all"},
		{"power", "as x^2 in", "as x^2 in"},
		{"mathml", `keeps $\frac{a+1}{2}$ of`, `keeps $\frac{a+1}{2}$ of`},
		{"katex", "as $r^3$ when", "as $r^3$ when"},
		{"line-numbers", "```\nsacks = 4\nprint(sacks)\n```", "\nsacks = 4\nprint(sacks)\n"},
		{"long-span", "the parish. | 2015 | 25 |\n", "the parish.\t2015\t25\n"},
		{"short-row", "| Spelt | 2 |  | $5 |\n| Rye | 3 | z | $9 |", "Spelt\t2\t\t$5\nRye\t3\tz\t$9"},
		{"unclosed-font", strings.Join(messages, "\n"), "Message 398\nMessage 399"},
		{"odd-link", "[the whole report](https://example.com/a%20b/100%)", "See the whole report for"},
		{"iframe", "[Frame: Lesson text](https://example.com/dir/target)", "[Frame: Lesson text]"},
	}
	for _, test := range tests {
		t.Run(test.file, func(t *testing.T) {
			source, err := os.ReadFile(filepath.Join("testdata", "writing", test.file+".html"))
			if err != nil {
				t.Fatal(err)
			}
			for format, want := range map[document.Format]string{document.Markdown: test.markdown, document.Text: test.text} {
				checkParts(t, convert(t, string(source), document.Options{Format: format, URL: pageURL}).Text, []string{want}, []string{"¶"})
			}
		})
	}
}

// writingCase is a piece of a page and its Markdown.
type writingCase struct{ name, source, want string }

func checkWriting(t *testing.T, opts document.Options, tests []writingCase) {
	t.Helper()
	opts.FullPage, opts.URL = true, pageURL
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			checkEqual(t, convert(t, test.source, opts).Text, test.want)
		})
	}
}

func TestHeadingsAndTerms(t *testing.T) {
	checkWriting(t, document.Options{}, []writingCase{
		{"sign before", `<h2><a href="#a" aria-hidden="true">#</a> Stones</h2>`, "## Stones"},
		{"sign after the heading", `<div><h2>Stones</h2><a href="#a">§</a></div><p>a`, "## Stones\n\na"},
		{"permalink with the page's address", `<h2>Stones <a href="/dir/page#a">🔗</a></h2>`, "## Stones"},
		{"permalink with a drawing", `<h2>Stones<a href="#a"><svg><title>Link</title></svg></a></h2>`, "## Stones"},
		{"sign that is the heading", `<h2>C#</h2><h2><a href="#op">#</a></h2>`, "## C#\n\n## #"},
		{"sign that is an operator", `<p>Use <a href="#xor"><code>#</code></a> or <a href="#s">§</a> 4.`, "Use `#` or § 4."},
		{"link around", `<a href="/a"><h3>Stones</h3><p>Dressed</p></a>`, "### [Stones](https://example.com/a)\n\nDressed"},
		{"breaks and blocks", `<h1>Mill<br><b>notes</b><div>2020</div></h1>`, "# Mill notes 2020"},
		{"role", `<div role="heading" aria-level="3">Stones</div>`, "### Stones"},
		{"logo", `<h1><img src="/l.png" alt="Millbrook"></h1>`, "# Millbrook"},
		{"name in spans", `<div><span class="a">os.path.</span><span class="b">join</span><span class="c">(path)</span></div>`, "os.path.join(path)"},
		{"name in code", `<code>os.path.</code><code>join</code>`, "`os.path.join`"},
		{"labels in spans", `<div><span class="a">Price</span><span class="b">Weight</span></div>`, "Price Weight"},
		{"signature", `<dl><dt class="sig"><em>class </em>a.<b>__init__</b>(<em>*args</em>)<a href="/s">[source]</a><a href="#i">¶</a><dd><p>One<p>Two<dt>b<dd>c</dl>`,
			"`class a.__init__(*args)`[\\[source\\]](https://example.com/s)\n: One\n\n  Two\n\nb\n: c"},
		{"reversed list", `<dl><dd>Start<dt>May<dd>End<dt>June</dl>`, "Start\n: May\n\nEnd\n: June"},
		{"contents", `<dl><dt>1. A<dd><dl><dt>1.1. B<dt>1.2. C</dl></dd><dt>D</dl>`, "- 1\\. A\n  - 1.1. B\n  - 1.2. C\n- D"},
	})
}

func TestFormulas(t *testing.T) {
	const mathML = `<math><msup><mi>x</mi><mn>2</mn></msup></math>`
	const mathJax = `<script src="/MathJax.js"></script>`
	tests := []writingCase{
		{"root and scripts", `<math><mroot><mi>x</mi><mn>3</mn></mroot><mo>−</mo><msubsup><mi>a</mi><mi>i</mi><mn>10</mn></msubsup><msqrt><mi>b</mi></msqrt></math>`,
			`$\sqrt[3]{x}-a_i^{10}\sqrt{b}$`},
		{"sum", `a<math display="block"><munderover><mo>∑</mo><mrow><mi>i</mi><mo>=</mo><mn>1</mn></mrow><mi>n</mi></munderover><mi>sin</mi><mo>&#x2061;</mo><mi>x</mi></math>b`,
			"a\n$$\\sum _{i=1}^n\\sin x$$\nb"},
		{"matrix", `<math><mfenced open="[" close="]"><mtable><mtr><mtd><mn>1</mn></mtd><mtd><mn>2</mn></mtd></mtr><mtr><mtd><mover><mi>v</mi><mo>→</mo></mover></mtd><mtd><mtext>if %</mtext></mtd></mtr></mtable></mfenced></math>`,
			`$[\begin{matrix}1 & 2 \\ \vec{v} & \text{if \%}\end{matrix}]$`},
		{"isotope", `<math><mmultiscripts><mi>C</mi><mprescripts/><mn>6</mn><mn>14</mn></mmultiscripts></math>`, `${}_6^{14}C$`},
		{"prefixed", `<mml:math><mml:mfrac><mml:mn>1</mml:mn><mml:mn>2</mml:mn></mml:mfrac></mml:math>`, `$\frac{1}{2}$`},
		{"annotation that is no TeX", `<math><semantics><mi>x</mi><annotation encoding="StarMath 5.0">size 12{x}</annotation></semantics></math>`, "$x$"},
		{"KaTeX display", `<span class="katex-display"><span class="katex"><span class="katex-mathml">` + mathML + `</span><span class="katex-html">x2</span></span></span>`, "$$x^2$$"},
		{"MathJax 2", `a <span class="MathJax_Preview">x2</span><span class="MathJax"><nobr>x2</nobr><span class="MJX_Assistive_MathML">` + mathML + `</span></span><script type="math/tex">x^{2}</script> b`, "a $x^{2}$ b"},
		{"MathJax 2 source", "<p>a</p><script type=\"math/tex; mode=display\">x % why\n+ 1\\%</script>", "a\n\n$$x + 1\\%$$"},
		{"MathJax 2 from MathML", `a <span class="MathJax">x2</span><script type="math/mml">` + mathML + `</script>`, "a $x^2$"},
		{"MathJax 3", `<mjx-container class="MathJax"><mjx-math aria-hidden="true"><mjx-c class="mjx-c32"></mjx-c></mjx-math><mjx-assistive-mml>` + mathML + `</mjx-assistive-mml></mjx-container>`, "$x^2$"},
		{"MathJax 4", `<mjx-container display="true"><mjx-math data-latex="x^2"><mjx-c>x</mjx-c></mjx-math></mjx-container>`, "$$x^2$$"},
		{"before MathJax runs", mathJax + `<p>\(a_1 * b_1 * c\) or $x_{1}*y*z$ for $5 or $6 \[y\]`, "$a_1 * b_1 * c$ or $x_{1}*y*z$ for $5 or $6\n$$y$$"},
		{"Wikipedia", `<span class="mwe-math-element"><span style="display: none;"><math alttext="{\displaystyle x^{2}}"><mi>x</mi></math></span><img src="/m.svg" class="mwe-math-fallback-image-inline" alt="{\displaystyle x^{2}}"></span>`, "$x^{2}$"},
		{"picture", `<img class="latex" src="/l.png" alt="x^2">`, "$x^2$"},
		{"Sphinx", `<span class="math notranslate">\(a_i\)</span><div class="math"><span class="eqno">(1)</span>\[b\]</div>`, "$a_i$\n(1)\n$$b$$"},
		{"Sphinx picture", `<div class="math"><p><img src="/m.png" alt="b^2"></p></div>`, "$$b^2$$"},
		{"Pandoc for KaTeX", `<script src="/katex.min.js"></script><p><span class="math inline">a_i</span>`, "$a_i$"},
	}
	checkWriting(t, document.Options{}, tests)
	checkWriting(t, document.Options{Format: document.Text}, tests)

	got := convert(t, `<p>a <span class="katex"><span class="katex-html">21</span></span>`, document.Options{FullPage: true})
	checkEqual(t, got.Text, "a [formula]")
	checkNote(t, got, "formulas are only drawn")
}

func TestMarksKeepTheirMeaning(t *testing.T) {
	tests := []writingCase{
		{"scripts", `H<sub>2</sub>O, CO<sub>2</sub>, 10<sup>−6</sup>, 2<sup>n+1</sup>, Ca<sup>2+</sup>, Na<sup>+</sup>`, "H_{2}O, CO_2, 10^{−6}, 2^{n+1}, Ca^{2+}, Na^+"},
		{"raised, but the same on the line", `1<sup>st</sup> Mill<sup>®</sup> a<sup>[2]</sup>`, "1st Mill® a[2]"},
		{"raised by style", `m<span style="vertical-align: super">2</span>`, "m^2"},
		{"footnote marks", `5<a href="#a"><sup>1</sup></a> 6<a href="#b">2</a> 7<sup><a href="#c">3</a>,<a href="#d">4</a></sup> 8<sup><a href="#e">[5]</a></sup>`, "5[1] 6[2] 7[3,4] 8[5]"},
		{"footnote mark after a space", `UTF-8. <a class="footnote-reference brackets" href="#a">3</a>`, "UTF-8. [3]"},
		{"way back from a footnote", `<ol><li>Note <a href="#r">↩︎</a></ol>`, "1. Note"},
		{"struck", `<del>$9</del><ins>$5</ins> <span style="text-decoration: line-through">a</span> <span class="line-through">b</span> <span class="hover:line-through">c</span>`, "~~$9~~ $5 ~~a~~ ~~b~~ c"},
		{"ruby", `<ruby>漢<rp>(</rp><rt>かん</rt><rp>)</rp>字<rt>じ</ruby>`, "漢(かん)字(じ)"},
		{"quotation", `<q>a</q>`, "“a”"},
		{"tasks", `<ul><li><input type="checkbox" checked>a<li><label><input type="checkbox">b</label></ul>`, "- [x] a\n- [ ] b"},
		{"tick before a block", `<ul><li><i class="icon-check"></i><div>a</div><li><i class="icon-check"></i><li>b</ul>`, "- ✓ a\n- b"},
		{"cents", `$19<sup>.95</sup>`, "$19.95"},
		{"switch of a menu", `<div><input type="checkbox"><label></label><p>a</div>`, "a"},
		{"icons in a list", `<ul><li><i class="fa fa-check"></i>a<li><i class="fa fa-times"></i>b<li><i class="fa fa-star"></i>c</ul>`, "- ✓ a\n- ✗ b\n- c"},
		{"rating", `<p>Rated <span role="img" aria-label="4 of 5 stars"><svg></svg></span>`, "Rated 4 of 5 stars"},
		{"emoji", `a <img src="/e.png" alt="👍">`, "a 👍"},
	}
	checkWriting(t, document.Options{}, tests)
	checkWriting(t, document.Options{Format: document.Text}, tests)
	const ticks = `<table><tr><th>a<th>b<th>c<th>d<th>e<tr><td><svg aria-label="Included"></svg><td><svg><title>No</title></svg>` +
		`<td><img src="/y.png" alt="Yes"><td><span class="icon-check" aria-hidden="true"></span><td><svg><use href="#icon-x"/></svg></table>`
	checkEqual(t, convert(t, ticks, document.Options{FullPage: true, Format: document.Text}).Text, "a\tb\tc\td\te\nIncluded\tNo\tYes\t✓\t✗")
}

func TestCodeLosesItsLineNumbers(t *testing.T) {
	const want = "```\na = 1\n\n  2\n```"
	checkWriting(t, document.Options{}, []writingCase{
		{"Pygments table", "<table class=highlighttable><tr><td class=linenos><div><pre>1\n2\n3</pre></div><td class=code><div><pre>a = 1\n\n  2</pre></div></table>", want},
		{"Rouge", "<pre><code><table><tr><td class='rouge-gutter gl'><pre class=lineno>1\n2\n3\n</pre><td class=rouge-code><pre>a = 1\n\n  2\n</pre></table></code></pre>", want},
		{"Chroma", "<pre><span class=line><span class=ln>1</span><span class=cl>a = 1\n</span></span><span class=line><span class=ln>2</span>\n</span><span class=line><span class=ln>3</span>  2</span></pre>", want},
		{"Chroma table", "<table><tr><td><pre><span>1\n</span><span>2\n</span><span>3\n</span></pre><td><pre>a = 1\n\n  2</pre></table>", want},
		{"rustdoc", "<pre><code><a href=#1 id=1>1</a>a = 1\n<a href=#2 id=2>2</a>\n<a href=#3 id=3>3</a>  2</code></pre>", want},
		{"styles only", "<pre><span style='user-select:none'>1</span>a = 1\n<span style='user-select:none'>2</span>\n<span style='user-select: none'>3</span>  2</pre>", want},
		{"highlight.js", "<pre><code><table><tr><td class='hljs-ln-numbers'>1<td>a = 1<tr><td class='hljs-ln-numbers'>2<td><tr><td class='hljs-ln-numbers'>3<td>  2</table></code></pre>", want},
		{"gist", "<table><tr><td class=blob-num data-line-number=1></td>\n<td class=blob-code>a = 1<tr><td class=blob-num><td class=blob-code>\n<tr><td class=blob-num><td class=blob-code>  2</table>", want},
		{"SyntaxHighlighter", "<table><tr><td class=gutter><div>1</div><div>2</div><div>3</div><td class=code><div class=line><code>a = 1</code></div><div class=line></div><div class=line><code>&nbsp;&nbsp;2</code></div></table>", want},
		{"column beside", "<div><pre class=line-numbers><code>a = 1\n\n  2</code></pre><div class=line-numbers-wrapper><span>1</span><br><span>2</span></div></div>", want},
		{"lines with no breaks", "<pre><button>Copy</button><span class=line>a = 1</span><span class=line></span><span class=line>  2</span></pre>", want},
		{"list of lines", "<pre><ol class=linenums><li>a = 1<li><li>  2</ol></pre>", want},
		{"code that is all numbers", "<pre class=line-numbers><code class=line-numbers>1\n2</code></pre>", "```\n1\n2\n```"},
		{"power", "<code>2<sup>31</sup></code>", "`2^{31}`"},
		{"link inside", `<code><a href="/f">f()</a></code>`, "[`f()`](https://example.com/f)"},
	})
}

func TestCellsStayUnderTheirHeaders(t *testing.T) {
	const head, want = "<table><tr><th>A<th>B<th>C", "| A | B | C |\n| --- | --- | --- |\n"
	long := strings.Repeat("x", 241)
	checkWriting(t, document.Options{}, []writingCase{
		{"block of slots", head + `<tr><td rowspan=2 colspan=2>1<td>2<tr><td>3`, want + "| 1 | 1 | 2 |\n| 1 | 1 | 3 |"},
		{"to the end of the group", head + `<tbody><tr><td rowspan=0>1<td>2<td>3<tr><td>4<td>5<tbody><tr><td>6<td>7<td>8`, want + "| 1 | 2 | 3 |\n| 1 | 4 | 5 |\n| 6 | 7 | 8 |"},
		{"past the end of the group", `<table><thead><tr><th rowspan=2>A<th>B<th>C<tbody><tr><td>1<td>2<td>3`, want + "| 1 | 2 | 3 |"},
		{"over an empty row", head + `<tr><td rowspan=" 2px">1<td>2<td>3<tr><tr><td>4<td>5<td>6`, want + "| 1 | 2 | 3 |\n| 4 | 5 | 6 |"},
		{"whole row", head + `<tr><td colspan=100>Oats<tr><td>1`, want + "| Oats |  |  |\n| 1 |  |  |"},
		{"wide", `<table><tr><th colspan=500>A<th>B<th>C<tr><td colspan=500>1<td>2<td>3`, want + "| 1 | 2 | 3 |"},
		{"long text", head + `<tr><td rowspan=2>` + long + `<td>1<td>2<tr><td>3<td>4`, want + "| " + long + " | 1 | 2 |\n| (same as above) | 3 | 4 |"},
		{"foot first", `<table><tfoot><tr><td>4<td>5<td>6<thead><tr><th>A<th>B<th>C<tbody><tr><td>1<td>2<td>3`, want + "| 1 | 2 | 3 |\n| 4 | 5 | 6 |"},
		{"rows in a wrapper", `<table><form><div><tr><th>A<th>B<th>C<tr><td>1<td>2<td>3`, want + "| 1 | 2 | 3 |"},
		{"header alone", head, strings.TrimSpace(want)},
		{"roles", `<div role=table><div role=row><b role=columnheader>A</b><b role=columnheader>B</b><b role=columnheader>C</b></div>` +
			`<div role=rowgroup><div role=row><div role=cell>1</div><div role=cell></div><div role=cell>3</div></div></div></div>`, want + "| 1 |  | 3 |"},
		{"code in a cell", head + "<tr><td>1<td><pre>a\n b</pre><td>3", "A: 1\nB:\n\n```\na\n b\n```\n\nC: 3"},
		{"table in a cell", head + "<tr><td>1<td>2<td><table><tr><td>a<td>b<tr><td>c<td>d</table>", "A: 1\nB: 2\nC:\n\n| a | b |\n| --- | --- |\n| c | d |"},
	})
}

func TestLists(t *testing.T) {
	checkWriting(t, document.Options{}, []writingCase{
		{"list in a list", `<ol><li>a</li><ul><li>b</ul><li>c</ol>`, "1. a\n   - b\n2. c"},
		{"list in an item of its own", `<ul><li>a<li><ul><li>b</ul><li>c</ul>`, "- a\n  - b\n- c"},
		{"text after a nested list", `<ul><li>a<ul><li>b</ul>c</ul>`, "- a\n  - b\n\n  c"},
		{"items in wrappers", `<ol><div><li>a</li></div><div><li>b</li></div></ol>`, "1. a\n2. b"},
		{"values", `<ol reversed><li>a<li value=7>b<li>c</ol>`, "3. a\n7. b\n6. c"},
		{"letters", `<ol type=a><li>x<ol type=I start=4><li>y</ol></ol>`, "- a. x\n\n  - IV. y"},
		{"code in an item", "<ol><li><p>a<pre>b\n c</pre><li>d</ol>", "1. a\n\n   ```\n   b\n    c\n   ```\n2. d"},
	})
}

func TestPunctuationStaysLiteral(t *testing.T) {
	checkWriting(t, document.Options{}, []writingCase{
		{"harmless", `f(*args, **kw), a[0], 2 * 3, snake_case_name, ~5, a &lt; b, R&amp;D, C:\dir`, `f(*args, **kw), a[0], 2 * 3, snake_case_name, ~5, a < b, R&D, C:\dir`},
		{"emphasis", `*a* 2*3*4 __init__ ~~b~~`, `\*a\* 2\*3\*4 \_\_init\_\_ \~\~b\~\~`},
		{"beside real emphasis", `<i>a</i>* <b>*b</b>`, `*a*\* **\*b**`},
		{"link", `[a](b) <span>[c]</span>(d)`, `\[a\](b) \[c\](d)`},
		{"markup", `List&lt;T> &amp;amp; \*`, `List\<T> \&amp; \\*`},
		{"start of a line", `<p>* a<p>- b<p>1986. c<p>---<p>>d<p>[e]: f`, "\\* a\n\n\\- b\n\n1986\\. c\n\n\\---\n\n\\>d\n\n\\[e\\]: f"},
		{"neighbours in bold", `<b>a</b><b>b</b>`, "**ab**"},
	})
}

func TestKeepURLs(t *testing.T) {
	const source = `<p><a href="/a">Out</a> <a href="#b">in</a> <a href="page#c">here</a> <a href="#/shop">route</a>
		<p><img src="/w.png" alt="A water wheel"><img src="/w.png" alt="A water wheel"><img src="/x.png" alt="IMG_1.jpg"><img src="/t.gif" width=1>
		<p><a href="/d"><img src="/d.png" alt="Dam"></a>`
	for keep, want := range map[document.KeepURLs]string{
		document.LinkURLs: "[Out](https://example.com/a) in here [route](https://example.com/dir/page#/shop)\n\n[Image: A water wheel]\n\n[Dam](https://example.com/d)",
		document.NoURLs:   "Out in here route\n\n[Image: A water wheel]\n\n[Image: Dam]",
		document.AllURLs: "[Out](https://example.com/a) [in](https://example.com/dir/page#b) [here](https://example.com/dir/page#c) [route](https://example.com/dir/page#/shop)\n\n" +
			"![A water wheel](https://example.com/w.png)![IMG_1.jpg](https://example.com/x.png)\n\n[![Dam](https://example.com/d.png)](https://example.com/d)",
	} {
		checkWriting(t, document.Options{KeepURLs: keep}, []writingCase{{string(keep), source, want}})
	}
	checkWriting(t, document.Options{}, []writingCase{
		{"card", `<a href="/a"><img alt="Rye flour" src="/r.png"></a><h3><a href="/a">Rye flour</a></h3><a href="/a">More</a>`, "### [Rye flour](https://example.com/a)\n\nMore"},
		{"caption", `<figure><img alt="The dam" src="/d.png"><figcaption>The dam in 1900</figure>`, "The dam in 1900"},
		{"frames", `<iframe src="/a" width=0></iframe><iframe src="about:blank" data-src="/b"></iframe><frameset><frame src="c"></frameset>`,
			"[Frame](https://example.com/b)\n[Frame](https://example.com/dir/c)"},
	})
}

func TestLazyImagesGiveTheirRealAddress(t *testing.T) {
	const want = "![a](https://example.com/real.png)"
	checkWriting(t, document.Options{KeepURLs: document.AllURLs}, []writingCase{
		{"data-src", `<img alt=a src="/blank.gif" data-src="/real.png">`, want},
		{"data-original", `<img alt=a data-original="/real.png">`, want},
		{"data-srcset", `<img alt=a src="/blank.gif" data-srcset="/s,1.png 100w,/real.png 800w, /m.png 400w">`, want},
		{"srcset", `<img alt=a src="data:," srcset="/s.png, /real.png 2x">`, want},
		{"picture", `<picture><source srcset="/real.png"><img alt=a></picture>`, want},
		{"noscript", `<img alt=a src="/blank.gif"><noscript><img alt=a src="/real.png"></noscript>`, want},
	})
}

func TestHeadingsAndAnchorsLocateTheirBlocks(t *testing.T) {
	const source = `<nav id="menu">Menu</nav><a name="before"></a><main id="main"><section id="one"><span id="old"></span>
		<h1>One <code>*a*</code><a id="sign" href="#one">¶</a></h1><p>*Starts* here<br>and <b id="bold">goes</b> on<a id="end"></a></p><a name="next"></a></section>
		<ul><li><h2 id="two">Two</h2></ul><dl><dt id="term">Term<dd id="meaning">Meaning</dl><pre>first
<span id="line">second</span></pre><table id="table"><tr><th>A<th>B<tr id="row"><td>1<td id="cell">2</table><a id="last"></a></main>`
	starts := map[string]string{
		"before": "One", "main": "One", "one": "One", "old": "One", "sign": "One", "bold": "Starts", "end": "Starts", "next": "Two", "two": "Two",
		"term": "Term", "meaning": "Meaning", "line": "second", "table": "A", "row": "1", "cell": "1", "last": "1",
	}
	for _, format := range []document.Format{document.Markdown, document.Text} {
		got := convert(t, source, document.Options{Format: format, Selector: "main"})
		startsWith := func(offset int, word string) bool {
			return (offset == 0 || got.Text[offset-1] == '\n') && strings.HasPrefix(strings.TrimLeft(got.Text[offset:], "#-:|`\\* \n"), word)
		}
		previous, found := 0, 0
		for _, anchor := range got.Anchors {
			if anchor.Offset < previous || starts[anchor.ID] == "" || !startsWith(anchor.Offset, starts[anchor.ID]) {
				t.Errorf("%s: %s leads to %.20q", format, anchor.ID, got.Text[anchor.Offset:])
			}
			previous, found = anchor.Offset, found+1
		}
		if found != len(starts) {
			t.Errorf("%s: got the anchors %v", format, got.Anchors)
		}
		if h := got.Headings; len(h) != 2 || h[0] != (document.Heading{Level: 1, Text: "One *a*"}) || h[1].Level != 2 || !startsWith(h[1].Offset, h[1].Text) {
			t.Errorf("%s: got the headings %v", format, h)
		}
	}
}
