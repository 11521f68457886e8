package html

import (
	"fmt"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestSourceListings(t *testing.T) {
	const want = "```\nif a:\n\n    b(*c)\n```"
	rows := func(opening, row, closing string) string {
		return opening + fmt.Sprintf(row, 1, "if a:") + fmt.Sprintf(row, 2, "") + fmt.Sprintf(row, 3, "    b(*c)") + closing
	}
	for name, source := range map[string]string{
		"GitHub's table": rows(`<table class="highlight">`, `<tr><td id="L%[1]d" class="blob-num" data-line-number="%[1]d"></td>`+
			`<td id="LC%[1]d" class="blob-code blob-code-inner">%[2]s</td></tr>`, `</table>`),
		"GitHub's rows under a text area": "<textarea readonly>if a:\n\n    b(*c)\n</textarea><div><div class=\"react-line-numbers\"><div>1</div><div>2</div></div>" +
			`<div class="react-code-lines"><div class="react-code-text"><div><div id="LC1">if a:</div></div></div>` +
			"<div class=\"react-code-text\"><div><div id=\"LC2\">\n</div></div></div></div></div>",
		"GitLab": rows(`<div><div class="line-numbers"><a id="L1">1</a><a id="L2">2</a></div><div class="blob-content"><pre class="code"><code>`,
			"<span id=\"LC%d\" class=\"line\">%s</span>\n", `</code></pre></div></div>`),
		"cgit": "<table class=blob><tr><td class=linenumbers><pre><a id=n1>1</a>\n<a id=n2>2</a></pre></td>" +
			"<td class=lines><pre><code>if a:\n\n    b(*c)\n</code></pre></td></tr></table>",
		"gitweb":         rows(`<div>`, `<div class="pre"><a class="linenr">   %d</a> %s</div>`, `</div>`),
		"a list":         rows(`<ol>`, `<li value=%d><code>%s</code></li>`, `</ol>`),
		"an editor":      rows(`<div class="cm-content">`, `<div class="cm-line" data-n=%d>%s</div>`, `</div>`),
		"a plain table":  rows(`<style>td+td{white-space:pre}</style><table>`, `<tr><td>%d<td>%s`, `</table>`),
		"preserved rows": rows(`<div style="white-space:pre">`, `<div data-n=%d>%s</div>`, `</div>`),
		"preserved text": "<div style=\"white-space: pre\">if a:\n\n    <b>b</b>(*c)</div>",
		"wrapped text":   "<div style=\"white-space: pre-wrap; font-family: monospace\">if a:\n\n    b(*c)</div>",
	} {
		t.Run(name, func(t *testing.T) { checkEqual(t, convert(t, source, document.Options{}).Text, want) })
	}
}

func TestDiffs(t *testing.T) {
	const names, lines = "--- a/a.py\n+++ b/a.py\n", "@@ -1 +1 @@\n if a:\n-    b\n-- c\n+    d\n"
	gitHub := func(kind, marker, number, text string) string {
		return `<td class="blob-num" data-line-number="` + number + `"></td><td class="blob-code blob-code-` + kind +
			`"><span class="blob-code-inner" data-code-marker="` + marker + `">` + text + `</span></td>`
	}
	const hunk, empty = `<tr><td class="blob-num"></td><td class="blob-code blob-code-hunk">@@ -1 +1 @@</td>`,
		`<td class="blob-num blob-num-empty"></td><td class="blob-code blob-code-empty"></td>`
	react := func(kind, marker, text string) string {
		return `<tr><td class="diff-line-number">1</td><td class="diff-text-cell"><code class="diff-text ` + kind + `">` + marker +
			`<div class="diff-text-inner">` + text + `</div></code></td>`
	}
	const minus, plus = `<span class="diff-text-marker">-</span>`, `<span class="diff-text-marker">+</span>`
	gitLab := func(kind, text string) string {
		return `<div class="diff-tr line_holder"><div class="diff-grid-left"><div class="diff-td diff-line-num ` + kind +
			`"><a data-linenumber="1"></a></div><div class="diff-td line_content ` + kind + `"><span class="line">` + text + `</span></div></div></div>`
	}
	wiki := func(marker, kind, text string) string {
		return `<td class="diff-marker" data-marker="` + marker + `"></td><td class="diff-` + kind + `"><div>` + text + `</div></td>`
	}
	for name, test := range map[string][2]string{
		"GitHub, unified": {`<div data-tagsearch-path="a.py"><table><thead class="sr-only"><tr><th>Line<th>Change</thead>` + hunk + `<tr>` +
			gitHub("context", " ", "1", "if a:") + `<tr>` + gitHub("deletion", "-", "2", "    b") + `<tr>` + gitHub("deletion", "-", "3", "- c") +
			`<tr>` + gitHub("addition", "+", "2", "    d") + `</table></div>`, names + lines},
		"GitHub, side by side": {`<table>` + hunk + `<tr>` + gitHub("context", " ", "1", "if a:") + gitHub("context", " ", "1", "if a:") +
			`<tr>` + gitHub("deletion", "-", "2", "    b") + gitHub("addition", "+", "2", "    d") +
			`<tr>` + gitHub("deletion", "-", "3", "- c") + empty + `</table>`, lines},
		"GitHub's newer view": {`<table aria-label="Diff for: a.py">` + react("hunk", "", "@@ -1 +1 @@") + react("", "", "if a:") +
			react("deletion", minus, "    b") + react("deletion", minus, "- c") + react("addition", plus, "    d") + `</table>`, names + lines},
		"GitLab": {`<div data-path="a.py"><div class="diff-grid">` + gitLab("match", "@@ -1 +1 @@") + gitLab("", "if a:") + gitLab("old", "    b") +
			gitLab("old", "- c") + gitLab("new", "    d") + `</div></div>`, names + lines},
		"cgit": {`<table class=diff><tr><td><div class=head>--- a/a.py<br>+++ b/a.py</div><div class=hunk>@@ -1 +1 @@</div><div class=ctx> if a:</div>` +
			`<div class=del>-    b</div><div class=del>-- c</div><div class=add>+    d</div></table>`, names + lines},
		"gitweb, side by side": {`<div class=patch><div class="diff chunk_header">@@ -1 +1 @@</div><div class="chunk_block ctx">` +
			`<div class=old><div class="diff ctx">&nbsp;if a:</div></div><div class=new><div class="diff ctx">&nbsp;if a:</div></div></div>` +
			`<div class="chunk_block chg"><div class=old><div class="diff rem">-    b</div><div class="diff rem">-- c</div></div>` +
			`<div class=new><div class="diff add">+    d</div></div></div></div>`, lines},
		"DokuWiki, inline": {`<table class=diff><tr><td class="diff-lineheader"><td class="diff-context">if a:` +
			`<tr><td class="diff-lineheader"><td>x <span class="diff-deletedline"><del>b</del></span><span class="diff-addedline">d</span>` +
			`<tr><td class="diff-lineheader"><td><span class="diff-addedline">e</span></table>`, " if a:\n-x b\n+x d\n+e\n"},
		"MediaWiki": {`<table class=diff><col><col><col><col><tr><td colspan=2><td colspan=2><tr>` + wiki("", "context", "if a:") + wiki("", "context", "if a:") +
			`<tr>` + wiki("−", "deletedline", "b") + wiki("+", "addedline", "d") +
			`<tr><td colspan=2 class="diff-empty"></td>` + wiki("+", "addedline", "e") + `</table>`, " if a:\n-b\n+d\n+e\n"},
		"hgweb": {`<table><tr><td class="source equal"><a href=#a>  1</a> if a:<td class="source equal"><a href=#a>  1</a> if a:` +
			`<tr><td class="source replace"><a href=#b>  2</a>   b<td class="source replace"><a href=#b>  2</a>   d` +
			`<tr><td class="source insert"><a href=#c>   </a> <td class="source insert"><a href=#c>  3</a> e</table>`, " if a:\n-  b\n+  d\n+e\n"},
		"Fossil, unified": {"<table><tr><td class=diffln><pre>\n\n1\n2\n</pre><td class=diffsep><pre>\n+\n\n-\n</pre>" +
			"<td class=difftxt><pre>\n<ins>e\n</ins>if a:\n<del>  b\n</del></pre></table>", "+e\n if a:\n-  b\n"},
		"Fossil, side by side": {"<table><tr><td class=difftxt><pre>\n\nif a:\n  b\n</pre><td class=diffsep><pre>\n&gt;\n\n|\n</pre>" +
			"<td class=diffln><pre>\n1\n2\n3\n</pre><td class=difftxt><pre>\ne\nif a:\n  d\n</pre></table>", "+e\n if a:\n-  b\n+  d\n"},
		"Shiki": {"<pre><code><span class=line>if a:</span>\n<span class=\"line diff remove\">b</span>\n<span class=\"line diff add\">d</span></code></pre>",
			" if a:\n-b\n+d\n"},
	} {
		t.Run(name, func(t *testing.T) {
			checkEqual(t, convert(t, test[0], document.Options{}).Text, "```diff\n"+test[1]+"```")
		})
	}
}

func TestACommentInsideADiffStays(t *testing.T) {
	const row = `<tr class="add-code"><td class="lines-num" data-line-num="1"><td><span data-type-marker="+"></span><td class="lines-code">` +
		"<code>a\n</code>\n\t</td></tr>"
	got := convert(t, `<table>`+row+`<tr><td colspan=3><div class="comment"><p>Why <code>a</code>?</p></div></tr>`+row+row+`</table>`, document.Options{}).Text
	checkEqual(t, got, "```diff\n+a\n```\n\nWhy `a`?\n\n```diff\n+a\n+a\n```")
}

func TestWhatOnlyLooksLikeAListing(t *testing.T) {
	for source, want := range map[string]string{
		`<table><tr><th>No<th>Code<tr><td>1<td class="code">AB<tr><td>2<td class="code">CD</table>`: "| No | Code |\n| --- | --- |\n| 1 | AB |\n| 2 | CD |",
		`<table><tr><td>404<td><code>NOT_FOUND</code><tr><td>500<td><code>ERROR</code></table>`:     "| 404 | `NOT_FOUND` |\n| --- | --- |\n| 500 | `ERROR` |",
		`<ul><li><code>grind</code><li><code>sift</code></ul>`:                                      "- `grind`\n- `sift`",
		`<div><div class="line">The wheel turns</div><div class="line">all day</div></div>`:         "The wheel turns\nall day",
		`<div><div class="head">Cart</div><div class="add">Add one</div></div>`:                     "Cart\nAdd one",
		"<p style=\"white-space:pre-wrap\">It turns.\nIt grinds.</p>":                               "It turns.\nIt grinds.",
	} {
		checkEqual(t, convert(t, source, document.Options{}).Text, want)
	}
}
