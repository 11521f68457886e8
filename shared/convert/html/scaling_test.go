package html

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

// benchmarkScaling converts sources of three sizes, each ten times the last.
func benchmarkScaling(b *testing.B, smallest int, from func(context.Context, []byte, document.Options) (document.Result, error), build func(size int) string) {
	for size := smallest; size <= 100*smallest; size *= 10 {
		source := []byte(build(size))
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			b.SetBytes(int64(len(source)))
			b.ReportAllocs()
			for b.Loop() {
				if _, err := from(b.Context(), source, document.Options{URL: pageURL}); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

func BenchmarkSections(b *testing.B) {
	section := `<section class="part"><h2>Part</h2>` + paragraphs("Point", 3) + `<ul><li><a href="more">More</a></ul></section>`
	benchmarkScaling(b, 100, FromHTML, func(size int) string { return site("", strings.Repeat(section, size)) })
}

// The first two sizes are within maxDepth and the last is past it.
func BenchmarkNesting(b *testing.B) {
	benchmarkScaling(b, 25, FromHTML, func(size int) string {
		return site("", strings.Repeat(`<div class="level">`+paragraphs("Level", 1), size)+strings.Repeat("</div>", size))
	})
}

func BenchmarkTableRows(b *testing.B) {
	benchmarkScaling(b, 200, FromHTML, func(size int) string {
		return "<table>" + strings.Repeat("<tr><td>a<br>b<td>12<td>Oslo", size)
	})
}

func BenchmarkTableColumns(b *testing.B) {
	benchmarkScaling(b, 200, FromHTML, func(size int) string {
		return "<table>" + strings.Repeat("<tr>"+strings.Repeat("<td>Oslo", size), 3)
	})
}

func BenchmarkEmptyButtons(b *testing.B) {
	benchmarkScaling(b, 400, FromHTML, func(size int) string { return paragraphs("Point", 3) + strings.Repeat("<button></button>", size) })
}

// Each of these makes a rule look at an element's neighbours.
func BenchmarkManySiblings(b *testing.B) {
	const panel = `<h3>Care</h3><div class="a" hidden>It is long enough to be running text by any measure at all.</div>`
	for name, parts := range map[string][3]string{
		"labels": {`<div>`, `<i></i>`, `<span class="sr-only">No</span><span class="feedback">No</span><img alt="4 of 5" src="a.png">`},
		"panels": {`<script></script><div>`, `<i></i>`, panel}, "items": {`<script></script>`, `<i></i>`, `<div>` + panel + `</div>`},
		"headings": {`<div id="a"><h2>Mill</h2>`, `<h2></h2>`, `<i></i>`}, "icons": {`<table><tr>`, `<!---->`, `<td>Rye<td><svg></svg>`},
		"names": {`<main><h1>Mill`, `<i></i>`, `</h1><div class="share"><a href="/a">Share</a></div>`},
		"more":  {`<script></script>`, `<i></i>`, `<div><p><b>Show more</b></p></div><p hidden>Rest.</p>`},
		"opening": {
			`<meta property="og:type" content="article"><header><h1>Mill</h1>`, `<div><img src="a.png">` + paragraphs("Start", 1) + `</div>`,
			`</header>` + paragraphs("Point", 3),
		},
		"menus":   {`<main><h1>Mill</h1>`, paragraphs("Point", 1), `</main><div><a href="/a">A link that is long enough to be a menu all by itself</a></div>`},
		"numbers": {`<pre>`, `<a id="a"></a>`, "<a id=b>x</a>\n"},
	} {
		b.Run(name, func(b *testing.B) {
			benchmarkScaling(b, 300, FromHTML, func(size int) string {
				return parts[0] + strings.Repeat(parts[1], size) + strings.Repeat(parts[2], size)
			})
		})
	}
}
