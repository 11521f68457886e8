package convert

import (
	"fmt"
	"reflect"
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/feed"
	"foura-mcp/shared/toolerr"
)

const (
	podcast = `<?xml version="1.0"?><?xml-stylesheet href="a.xsl"?><!-- made by hand -->
<rss version="2.0" xmlns:atom="http://www.w3.org/2005/Atom"><channel>
<title>Mill &amp; Co</title><itunes:title>Other</itunes:title><link>https://example.com/</link><language>en</language>
<atom:link rel="next" href="?page=2"/><description>News from the mill</description><lastBuildDate>Wed, 03 Jan 2024 09:00:00 GMT</lastBuildDate>
<image><title>Logo</title><url>https://example.com/logo.png</url></image>
<item><media:title>Cover</media:title><title><![CDATA[<b>Oats</b> &amp; rye]]></title><link>
  https://example.com/oats?a=1&copy=2 </link><pubDate>Tue, 2 Jan 2024 15:04:05 +0100</pubDate><g:price>9 EUR</g:price>
  <description>Short</description><content:encoded><![CDATA[<p>Long <a href="/more">text</a><script>x()</script><b>open]]></content:encoded>
  <enclosure url="/1.mp3" type="audio/mpeg"/></item>
<item><title>It&amp;#8217;s` + "\x0B" + `&nbsp;new</title><guid>https://example.com/new</guid><pubDate>yesterday</pubDate></item>
<item><link>https://example.com/post</link><description>&lt;p&gt;No title&lt;/p&gt;</description></item>
</channel></rss>`
	atomFeed = `<feed xmlns="http://www.w3.org/2005/Atom" xml:base="/blog/"><title>Log</title>
<entry><title type="html">Using &amp;lt;div&amp;gt;</title><link rel="replies" href="1/comments"/><link href="1"/><id>urn:1</id>
<updated>2024-03-04T00:00:00Z</updated><published>2024-01-02T03:04:05Z</published><author><name>Ann</name></author>
<content type="xhtml"><div><p>One <em>two</em></p></div></content></entry></feed>`
	rdfFeed = `<rdf:RDF xmlns:rdf="r" xmlns="http://purl.org/rss/1.0/"><channel><title>Old</title><items><rdf:Seq/></items></channel>
<item rdf:about="https://example.com/1"><title>One</title><dc:date>2004-01-02</dc:date></item></rdf:RDF>`
	sitemapIndex = `<sitemapindex><sitemap><loc>https://example.com/a_b.xml</loc><lastmod>2024-01-02T03:04:05+00:00</lastmod></sitemap></sitemapindex>`
)

func sitemapOf(urls int) string {
	var out strings.Builder
	out.WriteString(`<urlset xmlns="http://www.sitemaps.org/schemas/sitemap/0.9">`)
	for i := range urls {
		fmt.Fprintf(&out, "<url><loc>https://example.com/%d</loc><lastmod>2024-01-02</lastmod><priority>0.5</priority>"+
			"<image:image><image:loc>https://example.com/%[1]d.png</image:loc></image:image></url>\n", i)
	}
	return out.String() + "</urlset>"
}

func TestFeedsAreListsWhateverTheirLabel(t *testing.T) {
	for body, want := range map[string]string{
		testFile(t, "feed.xml"):       "# Mill\n\n- [Новые жернова](http://127.0.0.1/stones)",
		testFile(t, "sitemap.xml.gz"): "- http://127.0.0.1/oats\n- http://127.0.0.1/rye",
		podcast: "# Mill & Co\n\nNews from the mill\n\n" +
			"- [Oats & rye](https://example.com/oats?a=1&copy=2) (2024-01-02 15:04 +0100), [attachment](https://example.com/1.mp3)\n" +
			"- [It’s new](https://example.com/new) (yesterday)\n- [No title](https://example.com/post)",
		atomFeed:                        "# Log\n\n- [Using \\<div>](https://example.com/blog/1) (2024-01-02 03:04 UTC)",
		rdfFeed:                         "# Old\n\n- [One](https://example.com/1) (2004-01-02)",
		gzipped(sitemapIndex) + "\n":    "An index of sitemaps. Read each for its pages.\n\n- https://example.com/a_b.xml (2024-01-02)",
		sitemapOf(1):                    "- https://example.com/0 (2024-01-02)",
		"\uFEFF\n<rss><channel/></rss>": "There are no entries.",
	} {
		for _, label := range []string{"application/rss+xml", "text/xml", "text/html", "text/plain", "application/gzip", "application/octet-stream", ""} {
			wantText(t, mustConvert(t, served(body, label), document.Options{}), want)
		}
	}
}

func TestFeedOptions(t *testing.T) {
	source := served(podcast, "text/xml")
	list := mustConvert(t, source, document.Options{})
	wantNote(t, list, "full_page")
	if list.NextPage != documentURL+"?page=2" || list.Title != "Mill & Co" {
		t.Errorf("got the next page %q and the title %q", list.NextPage, list.Title)
	}
	wantText(t, mustConvert(t, source, document.Options{Format: document.Metadata}),
		`{"title":"Mill & Co","date":"2024-01-03","description":"News from the mill","language":"en"}`)
	wantParts(t, mustConvert(t, source, document.Options{FullPage: true}),
		"price: 9 EUR", "Long [text](https://example.com/more)**open**\n\n## ")
	wantParts(t, mustConvert(t, served(atomFeed, ""), document.Options{FullPage: true}), "author: Ann", "One *two*")
	wantParts(t, mustConvert(t, served(sitemapOf(2), ""), document.Options{Format: document.Links}), "https://example.com/0", "https://example.com/1")
	wantParts(t, mustConvert(t, served(sitemapOf(1), ""), document.Options{FullPage: true}), "priority: 0.5 · image: https://example.com/0.png")
	wantNote(t, mustConvert(t, source, document.Options{PageRange: "2"}), "page_range")
	wantText(t, mustConvert(t, source, document.Options{Format: document.Raw}), podcast)
}

func TestDamagedFeeds(t *testing.T) {
	whole := sitemapOf(3)
	cut := mustConvert(t, served(whole[:len(whole)-60], "text/xml"), document.Options{})
	wantText(t, cut, "- https://example.com/0 (2024-01-02)\n- https://example.com/1 (2024-01-02)")
	wantNote(t, cut, "first 2 entries")
	wantRefusal(t, served("<rss><channel><item><", ""), document.Options{}, toolerr.ReasonUnreadableContent, "damaged")
	wantRefusal(t, served(gzipped(whole)[:40], ""), document.Options{}, toolerr.ReasonUnreadableContent, "gzip file is damaged")
	wantRefusal(t, served("<rss>"+strings.Repeat("<a>", 300), ""), document.Options{}, toolerr.ReasonTooLarge, "nested")
	bomb := strings.Repeat(gzipped(strings.Repeat(" ", 1<<20)), 1000)
	wantRefusal(t, served(bomb, ""), document.Options{}, toolerr.ReasonTooLarge, "50 MiB")

	entities := `<!DOCTYPE rss [<!ENTITY a SYSTEM "file:///nowhere">]><rss><channel><item><title>&a;</title></item></channel></rss>`
	wantText(t, mustConvert(t, served(entities, ""), document.Options{}), "- &a;")
}

func TestParseSitemap(t *testing.T) {
	for body, want := range map[string]feed.Sitemap{
		gzipped(sitemapOf(2)): {Pages: []string{"https://example.com/0", "https://example.com/1"}},
		sitemapIndex:          {Sitemaps: []string{"https://example.com/a_b.xml"}},
		rdfFeed:               {Pages: []string{"https://example.com/1"}},
		"https://example.com/a\r\n\r\nnot one\r\nhttps://example.com/b": {Pages: []string{"https://example.com/a", "https://example.com/b"}},
	} {
		got, err := feed.ParseSitemap(t.Context(), served(body, ""))
		if err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
	if got, err := feed.ParseSitemap(t.Context(), served("<html>Not found", "")); err == nil {
		t.Errorf("a page gave %+v", got)
	}
}
