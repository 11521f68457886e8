package crawl

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"

	"foura-mcp/shared/fetch"
)

// tracker serves 120 issues that are worded alike, 10 to a page, with filters and sort orders on each page.
func tracker() *site {
	s := newSite()
	s.HandleFunc("/issues", func(w http.ResponseWriter, r *http.Request) {
		page, _ := strconv.Atoi(r.FormValue("page"))
		page = max(page, 1)
		w.Header().Set("Content-Type", "text/html")
		fmt.Fprint(w, "<title>Issues</title><nav>")
		for i := range 15 {
			fmt.Fprintf(w, `<a href="?state=open&label=%d">Glaze %[1]d</a> <a href="?state=open&sort=%[1]d">Order</a> `, i)
			fmt.Fprintf(w, `<a href="/more/%c">More</a> `, 'a'+i)
		}
		fmt.Fprint(w, "</nav><main><h1>Issues</h1>")
		for n := page*10 - 9; n <= page*10; n++ {
			title := map[bool]string{true: "The glaze crawls on shelf", false: "Routine check of shelf"}[n%30 == 0]
			fmt.Fprintf(w, `<p><a href="/issues/%d">%s %[1]d</a>, which the keeper of the kiln opened last week.`, n, title)
		}
		if page < 12 {
			fmt.Fprintf(w, `<p><a rel="next" href="?state=open&page=%d">Next</a>`, page+1)
		}
	})
	s.HandleFunc("/issues/{n}", func(w http.ResponseWriter, r *http.Request) { writePage(w, "Issue "+r.PathValue("n")) })
	s.page("/more/", "More.")
	return s
}

func TestAListsPagesComeBeforeItsFilters(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := tracker()
		plan := s.plan("glaze crawls")
		plan.URL = "http://site.test/issues?state=open"
		run(t, plan, MaxPages, "shelf 30", "shelf 60", "shelf 90", "shelf 120")
		isFilter := func(r request) bool { return strings.Contains(r.url, "label=") || strings.Contains(r.url, "sort=") }
		last := slices.IndexFunc(s.requests, func(r request) bool { return strings.HasSuffix(r.url, "page=12") })
		if last < 0 || slices.ContainsFunc(s.requests[:last], isFilter) {
			t.Errorf("fetched %v", s.requests)
		}

		plan.MaxPages = 3
		run(t, plan, MaxPages, "It goes on at http://site.test/issues?state=open&page=4.")
	})
}

func TestAListWithoutAnEndIsLeftOnceItIsEmpty(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite()
		s.HandleFunc("/list", func(w http.ResponseWriter, r *http.Request) {
			page, _ := strconv.Atoi(r.FormValue("page"))
			w.Header().Set("Content-Type", "text/html")
			fmt.Fprintf(w, `<p>Page %d has no results at all.<p><a rel="next" href="?page=%d">Next</a>`, page, page+1)
		})
		plan := s.plan("results")
		plan.URL = "http://site.test/list?page=1"
		if result := run(t, plan, Skipped); result.PagesRead > 6 || result.PagesUnread != 1 {
			t.Errorf("read %d pages, and left %d", result.PagesRead, result.PagesUnread)
		}
	})
}

func TestWhatIsAListsNextPage(t *testing.T) {
	for pair, want := range map[string]bool{
		"/issues /issues?page=2": true, "/log?after=a1 /log?after=f3": true, "/news/ /news/page/2/": true,
		"/tags/clay/2 /tags/clay/3": true, "/list?year=2020 /list?year=2020&p=2": true,
		"/ch01.html /ch02.html": false, "/cal?month=1 /cal?month=2": false, "/cal/2027/01 /cal/2027/02": false,
		"/pages/clay /pages/glaze": false,
	} {
		first, second, _ := strings.Cut(pair, " ")
		from, _ := url.Parse(first)
		next, _ := url.Parse(second)
		if isListPaging(from, next) != want {
			t.Errorf("%s: want %v", pair, want)
		}
	}
}

func TestRoutesThatAreOnePageAreLeftAndDoNotMakeOtherPagesDear(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, text := newSite().numbered(8), "[Sacks](/) [Top](#!) "
		for i := range 30 {
			text += fmt.Sprintf("[Schema](#/definitions/%c%d) ", 'a'+i%26, i)
		}
		s.page("/api", text)
		plan := s.plan("schema")
		plan.URL = "http://site.test/api"
		run(t, plan, Skipped, "all gave one text")
		if s.count("browser http://site.test/api#/") > 7 || s.count("single http://site.test/sack/") != 8 {
			t.Errorf("fetched %v", s.requests)
		}
	})
}

func TestEverySitemapIsReadOrNoted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const hidden = "http://site.test/hoist"
		for lines, note := range map[string]string{
			"Sitemap: maps/index.xml":               "",
			"Sitemap: //cdn.test/site/all.txt":      "",
			"Sitemap: /lost.xml":                    "not read: http://site.test/lost.xml (not_found).",
			"Sitemap: /maps/foreign.txt":            "foreign.txt (its pages are on another host).",
			"Sitemap: /sack/1":                      "/sack/1 (no address can be read in it).",
			"Disallow: /maps\nSitemap: /maps/a.xml": "a.xml (robots.txt disallows it).",
		} {
			s := newSite().numbered(2)
			serve := func(pattern, text string) {
				s.HandleFunc(pattern, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, text) })
			}
			serve("site.test/robots.txt", "User-agent: *\n"+lines)
			serve("/maps/index.xml", `<?xml version="1.0"?><sitemapindex><sitemap><loc>http://cdn.test/site/all.txt</loc></sitemap></sitemapindex>`)
			serve("cdn.test/site/all.txt", hidden+"\nhttp://cdn.test/page")
			serve("/maps/foreign.txt", "http://cdn.test/page")
			serve("/sitemap.xml", hidden)
			s.page("/hoist", "The hoist lifts two sacks.")
			result := run(t, s.plan("hoist"), Done, "two sacks", note)
			isFault := note != ""
			if isFault != (s.count("/sitemap.xml") == 1) || isFault != strings.Contains(fmt.Sprint(result.Notes), "not read") ||
				s.count("cdn.test/page") > 0 {
				t.Errorf("%q gave %q by %v", lines, result.Notes, s.requests)
			}
		}
	})
}

func TestASignedInCrawlFollowsNoLinkThatActs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite()
		s.page("/", "[1](/user/logout) [2](/sign-out.php) [3](/w?title=Special:UserLogout) [4](/a?do=delete) [5](/a?_wpnonce=1)"+
			" [6](/docs/sql-delete.html) [7](/how-to-log-out)")
		plan := s.plan("log out")
		plan.Headers = fetch.Headers{{"Cookie", "a=b"}}
		if result := run(t, plan, Done, "change something: 5."); result.PagesRead != 3 {
			t.Errorf("fetched %v", s.requests)
		}
	})
}
