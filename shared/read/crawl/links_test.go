package crawl

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestNoPageIsFetchedTwiceOrOffTheHost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite()
		s.page("/{$}", "[1](/a) [2](/a#top) [3](/a?utm_source=x) [4](https://WWW.site.test/a/) [5](a/index.html) [6](/a.md) [7](/old) [8](/away)"+
			" [9](http://other.test/) [10](/b?x=1&y=2) [11](/b?y=2&x=1) [12](/logo.png) [13](mailto:a@site.test) [14](/moved) [15](/ping) [16](/)")
		s.page("/a/", "Page a.")
		s.page("/b", "Page b.")
		s.page("/new", "Page new.")
		for from, to := range map[string]string{"/old": "/a/", "/away": "http://other.test/", "/moved": "/new", "/ping": "/pong", "/pong": "/ping"} {
			s.Handle(from, http.RedirectHandler(to, http.StatusFound))
		}
		result := run(t, s.plan("page"), Done, "[http://site.test/a/]", "[http://site.test/new]", "not followed: 1")
		seen := map[string]bool{}
		for _, r := range s.requests {
			if seen[r.url] || !strings.HasPrefix(r.url, "http://site.test/") {
				t.Errorf("fetched %s", r.url)
			}
			seen[r.url] = true
		}
		if result.PagesRead != 4 || fmt.Sprint(result.Failed) != "[{http://site.test/pong upstream_client_error}]" {
			t.Errorf("read %d, and %v failed", result.PagesRead, result.Failed)
		}
	})
}

func TestTheStartMayRedirectToAnotherHostWithItsOwnRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(3)
		s.Handle("old.test/{$}", http.RedirectHandler("http://site.test/", http.StatusMovedPermanently))
		s.page("site.test/robots.txt", "User-agent: *\nDisallow: /sack/1")
		plan := s.plan("weigh")
		plan.URL = "http://old.test"
		if result := run(t, plan, Done); result.URL != "http://site.test/" || s.count("site.test/sack/") != 2 {
			t.Errorf("crawled %s by %v", result.URL, s.requests)
		}
	})
}

func TestEndlessSitesEnd(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(30)
		s.page("/start", "[Calendar](/calendar/2027/01) [Shop](/shop?colour=red) [Deep](/deep/) [Sacks](/)")
		s.HandleFunc("/calendar/{year}/{month}", func(w http.ResponseWriter, r *http.Request) {
			month, _ := time.Parse("/calendar/2006/01", r.URL.Path)
			link := func(months int) string { return month.AddDate(0, months, 0).Format("[January](/calendar/2006/01) ") }
			writePage(w, month.Format("January 2006 has no events. ")+link(-1)+link(1))
		})
		s.HandleFunc("/shop", func(w http.ResponseWriter, r *http.Request) {
			writePage(w, fmt.Sprintf("[Sort](?%[1]s&sort=%[2]d) [Size](?%[1]s&size=%[2]d)", r.URL.RawQuery, len(r.URL.RawQuery)))
		})
		s.page("/deep/", "[Deeper](more/)")
		plan := s.plan("weigh")
		plan.URL, plan.MaxPages = "http://site.test/start", 200
		if result := run(t, plan, Skipped, "such as a calendar"); result.PagesUnread == 0 {
			t.Error("the skipped links do not count as unread")
		}
		if s.count("/sack/") != 30 || s.count("/calendar") > 8 || s.count("/shop") > 8 || s.count("/deep/m") > mostRepeats {
			t.Errorf("made %d requests: %v", len(s.requests), s.requests)
		}
	})
}

func TestListsLeadToPagesThatNothingLinksTo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(50)
		s.page("/robots.txt", "Sitemap: http://site.test/maps.xml")
		xml := func(path, text string) {
			s.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { fmt.Fprint(w, `<?xml version="1.0"?>`+text) })
		}
		xml("/maps.xml", `<sitemapindex><sitemap><loc>http://site.test/1.xml</loc></sitemap></sitemapindex>`)
		xml("/1.xml", `<urlset><url><loc>http://site.test/water-wheel</loc></url></urlset>`)
		s.page("/llms.txt", "# Mill\n\n- [Upstairs](/x.md): how the hoist works")
		s.page("/water-wheel", "The wheel is five metres across.")
		s.page("/x.md", "The hoist lifts two sacks.")
		for query, want := range map[string]string{"How big is the wheel?": "five metres", "hoist": "two sacks"} {
			plan := s.plan(query)
			plan.MaxPages = 2
			run(t, plan, MaxPages, want)
		}
	})
}

func TestAMapTakesFewFetches(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(50)
		if result := run(t, s.plan(""), Mapped, "http://site.test/sack/49 Sack 49\n"); result.PagesRead > 1+mostWithoutNewLinks+mostAtOnce {
			t.Errorf("read %d pages", result.PagesRead)
		}
		s.HandleFunc("/sitemap.xml", func(w http.ResponseWriter, _ *http.Request) {
			for i := range 60 {
				fmt.Fprintf(w, "http://site.test/sack/%d\n", i)
			}
		})
		if result := run(t, s.plan(""), Mapped, "http://site.test/sack/49 Sack 49\n", "http://site.test/sack/59\n"); result.PagesRead != 1 {
			t.Errorf("read %d pages", result.PagesRead)
		}
	})
}

func TestFiltersAndSiteRulesLeaveLinksOut(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(30)
		plan := s.plan("weigh")
		plan.Filter = Filter{Include: []string{" /sack/1 ", "http://site.test/SACK/2$"}, Exclude: []string{"*5", "/sack/.*7"}}
		plan.Allows = func(address string) bool { return !strings.HasSuffix(address, "/19") }
		run(t, plan, Done, "by include and exclude: 20.", "site rules: 1.")
		if s.count("/sack/") != 9 {
			t.Errorf("fetched %v", s.requests)
		}
	})
}

func TestTheStartsFolderAndLanguageComeFirst(t *testing.T) {
	parse := func(path string) *url.URL { return &url.URL{Path: path} }
	for start, order := range map[string][]string{
		"/docs/15/index.html":   {"/docs/15/a.html", "/docs/faq.html", "/blog/a", "/docs/14/a.html", "/docs/15/de/a.html"},
		"/de/hilfe":             {"/de/hilfe/a", "/de/preise", "/de/login", "/en/help/a"},
		"/manual/index.fr.html": {"/manual/a.fr.html", "/manual/a.en.html"},
	} {
		s := newScope(parse(start))
		var preferences []float64
		for _, path := range order {
			preferences = append(preferences, -s.preference(parse(path)))
		}
		if !slices.IsSorted(preferences) || len(slices.Compact(slices.Clone(preferences))) != len(order) {
			t.Errorf("from %s, %v get %v", start, order, preferences)
		}
	}
}
