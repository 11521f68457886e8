package records_test

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
)

func read(t *testing.T, contentType, body string, options document.Options) document.Result {
	t.Helper()
	options.Format, options.URL = document.Records, "https://mill.test/shop/"
	result, err := convert.Convert(t.Context(), document.NewSource([]byte(body), contentType, true), options)
	if err != nil {
		t.Fatal(err)
	}
	if lines := bytes.Count(result.Text, []byte("\n")); lines != result.TotalRecords {
		t.Errorf("%d lines are counted as %d records", lines, result.TotalRecords)
	}
	return result
}

func decode(t *testing.T, result document.Result) (records []map[string]string) {
	t.Helper()
	for line := range bytes.Lines(result.Text) {
		var record map[string]string
		if err := json.Unmarshal(line, &record); err != nil {
			t.Fatalf("%s: %v", line, err)
		}
		records = append(records, record)
	}
	return records
}

// An example gives the start of the records, with ' for ", and words that the notes must have.
type example struct{ body, want, note string }

func check(t *testing.T, contentType string, options document.Options, examples map[string]example) {
	t.Helper()
	for name, e := range examples {
		result := read(t, contentType, e.body, options)
		got, notes := strings.ReplaceAll(string(result.Text), `"`, "'"), strings.Join(result.Notes.Texts(), " ")
		whole, isStart := strings.CutSuffix(e.want, "…")
		if got = strings.TrimSpace(got); got != whole && (!isStart || !strings.HasPrefix(got, whole)) {
			t.Errorf("%s:\n got %s\nwant %s", name, got, e.want)
		}
		if !strings.Contains(notes, e.note) || e.note == "" && notes != "" {
			t.Errorf("%s: the notes are %q, want %q", name, notes, e.note)
		}
	}
}

const clays = "{'Clay':'Raku','Kilos':'12','Bin':'A'}\n{'Clay':'Ball, dry','Kilos':'1,5','Bin':''}"

func TestCSVAsPeopleSaveIt(t *testing.T) {
	const plain = "Clay,Kilos,Bin\nRaku,12,A\n\"Ball, dry\",\"1,5\",\n"
	const semicolons = "Clay;Kilos;Bin\r\nRaku;12;A\r\nBall, dry;1,5;\r\n"
	check(t, "text/csv", document.Options{}, map[string]example{
		"plain":            {plain, clays, ""},
		"semicolons":       {"\uFEFF" + semicolons, clays, ""},
		"tabs":             {strings.ReplaceAll(semicolons, ";", "\t"), clays, ""},
		"carriage returns": {strings.ReplaceAll(plain, "\n", "\r"), clays, ""},
		"Excel's hint":     {"sep=;\n" + semicolons, clays, ""},
		"spaces":           {"Clay, Kilos, Bin\n\n,,\nRaku , 12, A\n\"Ball, dry\", \"1,5\"\n", clays, ""},
		"titles":           {"Stock, by bin;;\nExported:;2024-05-01\n\n" + semicolons, clays, "Stock, by bin / Exported: 2024-05-01"},
		"units":            {strings.Replace(plain, "\n", "\n,kg,\n", 1), clays, `"kg"`},
		"a header again":   {strings.Replace(plain, "A\n", "A\nClay,Kilos,Bin\n", 1), clays, ""},
		"a sum and remark": {plain + "Total,13.5,\n\nCounted in May\n", clays, "Total 13.5 / Counted in May"},
		"no header":        {"Raku,12\nBall,5\n", "{'column_1':'Raku','column_2':'12'}\n…", "no header"},
		"years":            {"Clay,2023,2024\nRaku,5,6\n", "{'Clay':'Raku','2023':'5','2024':'6'}", ""},
		"odd names":        {"a,a,,b\n1,2,3,4,5\n", "{'a':'1','a_2':'2','column_3':'3','b':'4','column_5':'5'}", ""},
		"inches":           {"Pot,Bin\n5\" jar,A\nCup,B\n", `{'Pot':'5\' jar','Bin':'A'}` + "\n{'Pot':'Cup','Bin':'B'}", ""},
		"an open quote":    {"Pot,Bin\n\"Jar,A\nCup,B\n", `{'Pot':'\'Jar','Bin':'A'}` + "\n{'Pot':'Cup','Bin':'B'}", "Line 2"},
	})
}

func TestCSVKeepsEveryValue(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	parts := []string{"a", "é", ",", ";", "\t", "|", `"`, "\n", " ", "7", "\\", "<b>"}
	for range 300 {
		header := []string{"one", "two", "three", "four"}[:2+random.IntN(3)]
		var want []map[string]string
		var text strings.Builder
		w := csv.NewWriter(&text)
		w.Comma = rune(",;\t"[random.IntN(3)])
		_ = w.Write(header)
		for range 3 + random.IntN(70) {
			record, row := map[string]string{}, []string{}
			for _, key := range header {
				record[key] = "x" + parts[random.IntN(len(parts))] + parts[random.IntN(len(parts))] + "y"
				row = append(row, record[key])
			}
			want, _ = append(want, record), w.Write(row)
		}
		w.Flush()
		if got := decode(t, read(t, "text/csv", text.String(), document.Options{})); !slices.EqualFunc(got, want, maps.Equal) {
			t.Fatalf("%q gave %v", text.String(), got)
		}
	}
}

func TestOtherTexts(t *testing.T) {
	check(t, "text/plain", document.Options{}, map[string]example{
		"CSV":        {"a,b\n1,2\n", "{'a':'1','b':'2'}", ""},
		"prose":      {"Knead it, then wait.\nFire it, then wait.\nGlaze it.\n", "", "no records"},
		"an array":   {"[\n {\"a\": 12345678901234567890},\n {\"a\": 2}]", "{'a':12345678901234567890}\n{'a':2}", ""},
		"JSON Lines": {"{\"a\":1}\r\n\n{\"a\":2}", "{'a':1}\n{'a':2}", ""},
		"an object":  {`{"items":[{"a":1}]}`, "", "jq"},
		"a feed": {
			`<rss><channel><item><title>Kiln</title><link>/kiln</link><pubDate>Wed, 01 May 2024 09:00:00 GMT</pubDate>
			<category>fire</category><category>news</category><description>Hot.</description></item></channel></rss>`,
			"{'title':'Kiln','url':'https://mill.test/kiln','date':'2024-05-01 09:00 GMT','category':'fire, news'}", "full_page",
		},
	})
}

func TestRecordsPastTheLimitAreFlagged(t *testing.T) {
	body := strings.Repeat("k", 150) + "," + strings.Repeat("q", 150) + "\n" + strings.Repeat("1,2\n", 20_000)
	result := read(t, "text/csv", body, document.Options{})
	if !result.IsIncomplete || len(decode(t, result)) == 0 || !strings.Contains(result.Notes.Texts()[0], "only the first") {
		t.Errorf("%d records, with the notes %v", result.TotalRecords, result.Notes)
	}
}

func TestTables(t *testing.T) {
	const head = "<table><tr><th>Clay<th>Kilos"
	check(t, "text/html", document.Options{}, map[string]example{
		"links and hidden text": {
			head + `<tr><td><a href="raku">Raku</a><td>12<span hidden>9</span></table>`,
			"{'Clay':'Raku','Clay_url':'https://mill.test/shop/raku','Kilos':'12'}", "",
		},
		"spans": {
			"<table><tr><th rowspan=2>Clay<th colspan=2>Kilos<tr><th>May<th>June<tr><td rowspan=2>Raku<td>1<td>2<tr><td>3<td>4",
			"{'Clay':'Raku','Kilos May':'1','Kilos June':'2'}\n{'Clay':'Raku','Kilos May':'3','Kilos June':'4'}", "",
		},
		"groups": {
			head + "<tr><td colspan=2>Red<tr><td>Raku<td>1<tr><td colspan=2>White<tr><td>Ball<td>2",
			"{'group':'Red','Clay':'Raku','Kilos':'1'}\n{'group':'White','Clay':'Ball','Kilos':'2'}", "",
		},
		"details": {
			head + "<tr><td>Raku<td>1<tr><td colspan=2>Coarse<tr><td>Ball<td>2<tr><td colspan=2>Fine",
			"{'Clay':'Raku','Kilos':'1','details':'Coarse'}\n{'Clay':'Ball','Kilos':'2','details':'Fine'}", "",
		},
		"two rows each": {
			"<table><tr><th rowspan=2>Clay<th>Kilos<tr><th>Bin<tr><td rowspan=2>Raku<td>1<tr><td>A<tr><td rowspan=2>Ball<td>2<tr><td>B",
			"{'Clay':'Raku','Kilos':'1','Bin':'A'}\n{'Clay':'Ball','Kilos':'2','Bin':'B'}", "",
		},
		"sections": {
			"<h2>May</h2>" + head + "<tr><td>Raku<td>1</table><h2>June</h2>" + head + "<tr><td>Ball<td>2</table>",
			"{'section':'May','Clay':'Raku','Kilos':'1'}\n{'section':'June','Clay':'Ball','Kilos':'2'}", "",
		},
		"facts": {"<table><tr><th>Clay<td>Raku<tr><th>Kilos<td>12<tr><th>Bin<td>A<tr><th>Age<td>3", "{'column_1':'Clay','column_2':'Raku'}\n…", "no header"},
		"an arrow and a box": {
			"<table><tr><th><th>Clay ▼<th>Kilos<tr><td><input type=checkbox><td>Raku<td>1", "{'Clay':'Raku','Kilos':'1'}", "",
		},
		"another table": {
			"<table id=staff><tr><th>Who<th>Age<tr><td>Al<td>9</table>" + head + "<tr><td>Raku<td>1<tr><td>Ball<td>2</table>",
			"{'Clay':'Raku','Kilos':'1'}\n…", "`#staff` (1: \"Who, Age\")",
		},
	})
}

const menu = `<nav><ul><li><a href="/a">All our pots and jars</a><li><a href="/b">About the old mill</a>
	<li><a href="/c">Write to the potters</a></ul></nav>`

func repeat(count int, item string) (items string) {
	for i := range count {
		items += strings.ReplaceAll(item, "§", fmt.Sprint(i+1))
	}
	return items
}

func TestMainLists(t *testing.T) {
	const first = "{'title':'Stoneware jar 1','url':'https://mill.test/p/1',"
	const link = `<a href="/p/§">Stoneware jar §</a>`
	check(t, "text/html", document.Options{}, map[string]example{
		"a sale": {
			menu + repeat(4, `<div class=card><h3>`+link+`</h3><del>$3§</del> <b>$2§<sup>50</sup></b><button>Add to cart</button></div>`),
			first + "'old_price':'$31','price':'$21.50'}\n…", "",
		},
		"microdata and labels": {
			repeat(4, `<article><h2>`+link+`</h2><p itemprop=material>Clay §</p><dl><dt>Wall height<dd>§ cm</dl><p>Glaze: ash §</article>`),
			first + "'material':'Clay 1','wall_height':'1 cm','glaze':'ash 1'}\n…", "",
		},
		"a feed whose entries begin with their actor": {
			repeat(4, `<div class=entry><div><a href="/miller">miller</a> opened <a href="/p/§">jar#§</a></div><b class=title>Stoneware jar §</b></div>`),
			first + "…", "",
		},
		"two table rows": {
			"<table>" + repeat(4, `<tr class=story><td>§.<td>`+link+`<tr><td><td><span>§ points</span> by <a href="/~al§">al§</a>`),
			first + "'rank':'1.','points':'1 points','author':'al1'}\n…", "",
		},
		"headings and paragraphs": {
			"<h1>News</h1>" + repeat(4, `<h2>`+link+`</h2><time>May §</time><p>It holds § kilos of the finest flour.`),
			first + "'date':'May 1','description':'It holds 1 kilos of the finest flour.'}\n…", "",
		},
		"an owner and a name": {
			repeat(4, `<article><h3><a href="/al§">al§</a> / <a class=repo href="/al§/kiln">kiln</a></h3><p>It fires § pots.</article>`),
			"{'title':'al1 / kiln','url':'https://mill.test/al1/kiln',…", "",
		},
		"a price in the heading": {
			repeat(4, `<div class=card><h3>`+link+` $§.50</h3><p>List: $9§</p></div>`), first + "'price':'$1.50','old_price':'$91'}\n…", "",
		},
		"a link in the text": {
			repeat(4, `<div class=story><img src=a.png><h2>Firing §</h2><p><a href="/cone">The cone</a> bent after § hours, which `+
				`is far sooner than any of us had thought, so we shut the damper.<p><a href="/p/§">Full story</a></div>`),
			"{'title':'Firing 1','url':'https://mill.test/p/1',…", "",
		},
		"changes by day": {
			"<div class=pager-body>" + repeat(2, "<h4>§ May 2024</h4><ul>"+
				`<li><a href="/d">diff</a> <a class=date href="/r/§">10:0§</a> <span class=comment>Fix the jar §</span>`+
				`<li><a href="/d">diff</a> <a class=date href="/s/§">11:0§</a> <span class=comment>Fix the lid §</span></ul>`),
			"{'url':'https://mill.test/r/1','date':'10:01','comment':'Fix the jar 1','section':'1 May 2024'}\n…", "",
		},
		"terms": {
			"<dl>" + repeat(9, `<dt><code>--cone</code>=<var>§</var><dd><p>Fires to cone §.</p><p class=since>Since 1.§</p>`),
			"{'title':'--cone=1',…", "",
		},
		"a server's index": {
			`<h1>Index of /shop</h1><pre><a href="../">../</a>` + "\n" +
				repeat(2, `<a href="long%20name§.txt">long n..&gt;</a>   0§-May-2024 09:00    41§`+"\n"),
			"{'title':'long name1.txt','url':'https://mill.test/shop/long%20name1.txt','date':'01-May-2024 09:00','size':'411'}\n…", "",
		},
		"an article": {
			menu + "<h1>Firing</h1>" + repeat(6, `<h2>Step §</h2><p>Raise the heat by § degrees, as <a href="/m">the manual</a>
				says, and wait until the cone bends.`) + `<section><h2>Related</h2>` +
				repeat(3, `<div class=card><img src=a.png><h3>`+link+`</h3></div>`) + "</section>",
			"", "no main list",
		},
		"only a menu": {menu + "<p>Closed for the winter.", "", "no main list"},
	})
}

func TestPosts(t *testing.T) {
	const byline = `<a href="/members/al§/">A</a><h4><a href="/members/al§/">al§</a></h4><dl><dt>Joined<dd>May 9, 2001</dl>`
	const body = `<blockquote><a href="/goto/1">Bo said:</a> <time>May 1, 2020</time></blockquote>It crawled: <a href="/x">see §</a>`
	for name, page := range map[string]string{
		"microdata": repeat(3, `<div class=message id=p§>`+byline+`<time>May §, 2024</time><div itemprop=text>`+body+`</div></div>`),
		"classes": repeat(3, `<div class=comment>`+byline+`<a href="#p§"><time>May §, 2024</time></a><div class=content>`+body+
			`</div><div class=signature>Potter §</div></div>`),
	} {
		records := decode(t, read(t, "text/html", page, document.Options{}))
		if len(records) != 3 {
			t.Fatalf("%s gave %v", name, records)
		}
		for key, want := range map[string]string{
			"url": "https://mill.test/shop/#p2", "author": "al2", "date": "May 2, 2024", "title": "",
			"text": "Bo said: May 1, 2020\nIt crawled: see 2",
		} {
			if got := records[1][key]; got != want {
				t.Errorf("%s: %s is %q, want %q", name, key, got, want)
			}
		}
	}
}

func TestAListBesideTheSubject(t *testing.T) {
	const first, aside = "{'title':'Stoneware jar 1',…", "only a list beside"
	cards := repeat(12, `<div class=card><img src=a.png><h3><a href="/p/§">Stoneware jar §</a></h3><b>$§.50</b>`+
		`<p>It was thrown by hand, and holds § kilos of the finest flour or of coarse salt.</div>`)
	story := "<h1>Firing</h1>" + repeat(25, "<p>Raise the heat by § degrees in each hour, and wait until the cone starts to bend.</p>")
	const isArticle = `<meta property=og:type content=article>`
	check(t, "text/html", document.Options{}, map[string]example{
		"after a declared article": {isArticle + story + cards, "", "`div.card` (12"},
		"after a long text":        {story + cards, first, aside},
		"after a product":          {"<h1>Kiln</h1><b>$900</b><button>Add to cart</button>" + cards, first, aside},
		"before a long text":       {"<h1>Jars</h1>" + cards + strings.Repeat(story[len("<h1>Firing</h1>"):], 12), first, ""},
		"a button":                 {"<div>" + cards + "</div><button>Show more</button>", first, `the button "Show more"`},
		"a button that is off":     {cards + "<div class=pager><button disabled>Next</button></div>", first, ""},
		"a carousel's arrow":       {cards + "<button class=next>Next</button>", first, ""},
	})
}

// shopPage has cards in rows, each of which may lack any part but its name. It returns the values by their part.
func shopPage(random *rand.Rand, page int) (body string, parts map[string]string) {
	parts = map[string]string{}
	markup := [][2]string{
		{"badge", `<span class="px-2 bg-red">%s</span>`}, {"name", `<h3><a href="/p/%[1]s">%[1]s</a></h3>`},
		{"maker", `<p class="text-sm">%s</p>`}, {"town", `<p class="text-sm italic">%s</p>`}, {"price", `<div>%s</div>`},
	}
	shares := []float64{random.Float64(), 1, 0.9, 0.7, 0.8}
	for row := range 4 {
		body += `<div class="row">`
		for column := range 3 {
			body += fmt.Sprintf(`<div class="col item-%d"><img src="a.png">`, 1000+random.IntN(9000))
			for i, part := range markup {
				value := fmt.Sprintf("%s%d%d%d", strings.Replace(part[0], "price", "$", 1), page, row, column)
				if random.Float64() < shares[i] {
					body, parts[value] = body+fmt.Sprintf(part[1], value), part[0]
				}
			}
			body += "</div>"
		}
		body += "</div>"
	}
	return menu + "<main>" + body + "</main>", parts
}

func TestAFieldHasOneKeyOnEveryPage(t *testing.T) {
	random, keys := rand.New(rand.NewPCG(3, 4)), map[string]string{"name": "title", "price": "price"}
	for page := range 60 {
		body, parts := shopPage(random, page)
		result := read(t, "text/html", body, document.Options{})
		for _, record := range decode(t, result) {
			delete(record, "url")
			for key, value := range record {
				if keys[parts[value]] == "" {
					keys[parts[value]] = key
				}
				if keys[parts[value]] != key {
					t.Fatalf("page %d has %s under %s, and not %s", page, value, key, keys[parts[value]])
				}
				delete(parts, value)
			}
		}
		again := read(t, "text/html", body, document.Options{Selector: result.Selector})
		if result.TotalRecords != 12 || len(parts) > 0 || !bytes.Equal(again.Text, result.Text) {
			t.Fatalf("page %d lacks %v, or %s gives other records:\n%s", page, parts, result.Selector, result.Text)
		}
	}
}

func TestTheLastPageMayHaveOneItem(t *testing.T) {
	body := menu + `<div id=issue-list><div class=issue><a class=title href="/1">It costs $5</a> <time>May 3</time>
		<a class=milestone href="/m">Spring firing</a></div></div>`
	for address, want := range map[string]string{"https://mill.test/?page=3": "It costs $5", "https://mill.test/": ""} {
		options := document.Options{Format: document.Records, URL: address}
		result, err := convert.Convert(t.Context(), document.NewSource([]byte(body), "text/html", true), options)
		if records := append(decode(t, result), nil); err != nil || records[0]["title"] != want {
			t.Errorf("%s gave %s, %v", address, result.Text, err)
		}
	}
}

func TestSelectorAndFields(t *testing.T) {
	body := `<div id=all>` + repeat(3, `<div class=card><h3><a href="/p/§">Stoneware jar §</a></h3><div>Bin §</div>
		<i class=tag>red</i> <i class=tag>tall</i><s hidden>$1</s></div>`) + "</div>"
	fields := `{"name":"h3","link":"a@href","bin":"div","tags[]":".tag","tag":".tag","old":"s"}`
	for _, selector := range []string{"", ".card", "#all"} {
		check(t, "text/html", document.Options{Selector: selector, Fields: fields}, map[string]example{selector: {
			body, "{'name':'Stoneware jar 1','link':'https://mill.test/p/1','bin':'Bin 1','tags':['red','tall'],'tag':'red','old':null}\n…",
			`"tag[]" gives all. The field "old" matches nothing`,
		}})
	}
	const table = "<table><tr><th>Clay<th>Kilos<tr><td>Raku<td>1<tr class=low><td>Ball<td>2</table>"
	check(t, "text/html", document.Options{Selector: "tr.low"}, map[string]example{
		"rows": {table, "{'Clay':'Ball','Kilos':'2'}", ""},
	})
	check(t, "text/html", document.Options{Fields: `{"kg":"td:nth-child(2)"}`}, map[string]example{
		"cells": {table, "{'kg':'1'}\n{'kg':'2'}", ""},
	})
}

func TestAnyMarkupGivesValidRecords(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	parts := strings.Split(`<div class=a>|</div>|<li>|<ul>|<table>|<tr>|<td>|<th colspan=2>|<td rowspan=3>|</table>|<h2>|</h2>|<dt>|<dd>|`+
		`<a href=/x>|</a>|<p>|<br>|<del>|<img src=a>|<b hidden>|<time>|<button>|$5|€|9|Total|Size:|-|May 3|by| |"|Some words here.`, "|")
	for range 600 {
		var item strings.Builder
		for range random.IntN(25) {
			item.WriteString(parts[random.IntN(len(parts))])
		}
		body := repeat(1+random.IntN(4), "<div class=r>§"+item.String()+"</div>")
		for _, selector := range []string{"", "div", "body > *, tr"} {
			decode(t, read(t, "text/html", body, document.Options{Selector: selector}))
		}
	}
}
