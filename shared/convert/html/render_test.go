package html

import (
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestMarkdown(t *testing.T) {
	tests := []struct{ name, source, want string }{
		{"blocks", `<h2>Title</h2><p>One  <b>two</b><br><i>three</i><p>Four`, "## Title\n\nOne **two**\n*three*\n\nFour"},
		{"empty elements", `<h1> </h1><p><b></b><a href="/x"></a></p><ul><li></ul>end`, "end"},
		{"lists", `<ol start="3"><li>a<ul><li>b</ul><li>c</ol>`, "3. a\n   - b\n4. c"},
		{"quote", `<blockquote><p>a<p>b</blockquote>`, "> a\n>\n> b"},
		{"scripts and styles", `<style>p{}</style>a<script>b()</script><template>c</template>`, "a"},
		{"power", `10<sup>6</sup>`, "10^6"},
		{"formula", `<math alttext="x^2"><mi>x</mi><mn>2</mn></math>`, "$x^2$"},
		{"relative link", `<a href="../a b">x</a>`, "[x](https://example.com/a%20b)"},
		{"base", `<base href="/docs/v2/"><a href="intro">x</a><img alt="y" src="../y.png">`,
			"[x](https://example.com/docs/v2/intro) [Image: y]"},
		{"script link", `<a href="JavaScript:go()">x</a>`, "x"},
		{"data image", `a<img alt="A chart" src="data:image/png;base64,AAAA">b`, "a [Image: A chart] b"},
		{"spans", `<table><tr><th colspan="2">a<th>b<tr><td rowspan="2">c<td>d<td>e<tr><td>f<td>g</table>`,
			"| a | a | b |\n| --- | --- | --- |\n| c | d | e |\n| c | f | g |"},
		{"layout table", `<table><tr><td><h1>a</h1><td>b<tr><td>c<td>d</table>`, "# a\n\nb\nc\nd"},

		{"fence in code", "<pre>```\nx</pre>", "````\n```\nx\n````"},
		{"fence in text", "<p>```<p><span>~</span>~~", "\\`\\`\\`\n\n\\~~~"},
		{"code in a heading", "<h1><pre>x</pre></h1>", "```\nx\n```"},
		{"carriage return in quoted code", "<blockquote><pre>a&#13;b</pre></blockquote>", "> ```\n> a\n> b\n> ```"},
		{"backtick in inline code", "<code>a`b</code>", "`` a`b ``"},
		{"heading and HTML in text", `<p># a<p>&lt;script>`, "\\# a\n\n\\<script>"},
		{"link in a label", `<a href="/a">[x](/b)\</a>`, `[\[x\](/b)\\](https://example.com/a)`},
		{"bracket in a formula in a label", `<a href="/a"><math alttext="](/b)"></math></a>`, `[$\](/b)$](https://example.com/a)`},
		{"parenthesis in an address", `<a href="https://example.com/a) b\">x</a>`, "[x](https://example.com/a%29%20b/)"},
		{"link after an exclamation", `Go!<a href="/a">x</a>`, "Go! [x](https://example.com/a)"},
		{"pipe in a cell", `<table><tr><td>a|b<td>c\|d<tr><td><pre>e</pre><td>f</table>`,
			"| a\\|b | c\\\\\\|d |\n| --- | --- |\n| `e` | f |"},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			checkEqual(t, convert(t, test.source, document.Options{FullPage: true, URL: pageURL}).Text, test.want)
		})
	}
}

func TestPageThatIsOneTable(t *testing.T) {
	const source = `<table><tr><th>City<th>Address<tr><td>Oslo<td>1 Quay<br>0150</table>`
	checkEqual(t, convert(t, source, document.Options{}).Text, "| City | Address |\n| --- | --- |\n| Oslo | 1 Quay<br>0150 |")
	checkEqual(t, convert(t, source, document.Options{Format: document.Text}).Text, "City\tAddress\nOslo\t1 Quay 0150")
}

func TestTextHasNoMarkup(t *testing.T) {
	const source = "<h1>A</h1><p><b>b</b> <a href=\"/c\">[c]</a> `d`</p><pre> e</pre>"
	checkEqual(t, convert(t, source, document.Options{Format: document.Text}).Text, "A\n\nb [c] `d`\n\n e")
}
