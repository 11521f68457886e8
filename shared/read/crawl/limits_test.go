package crawl

import (
	"errors"
	"fmt"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/base/parallel"
	"foura-mcp/shared/toolerr"
)

func TestTwentyPagesGoFourAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newSite().numbered(100), time.Now()
		result := run(t, s.plan("What does sack 77 weigh?"), MaxPages, "It weighs 77 stone.")
		if took := time.Since(start); result.PagesRead != 20 || s.count("/sack/") != 19 || s.peak != 4 || took != 8*latency {
			t.Errorf("read %d pages in %v, %d at once", result.PagesRead, took, s.peak)
		}
	})
}

func TestLimitsAreNeverOverrun(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		random := rand.New(rand.NewPCG(5, 6))
		for range 150 {
			s := newSite().numbered(40)
			for i := range 40 {
				// Some pages need a dearer step, some fail for a while, and some are slow.
				kind, wait := random.IntN(10), time.Duration(random.IntN(3000))*time.Millisecond
				s.HandleFunc(fmt.Sprint("/sack/", i), func(w http.ResponseWriter, r *http.Request) {
					time.Sleep(wait)
					switch service := r.Header.Get("Service"); {
					case kind == 0 && service == "single", kind == 1 && service != "browser":
						w.WriteHeader(http.StatusForbidden)
					case kind == 2:
						w.WriteHeader(http.StatusBadGateway)
					}
					writePage(w, "A sack.")
				})
			}
			plan := s.plan("sack")
			plan.MaxPages, plan.MaxCredits, plan.Timeout = 1+random.IntN(30), float64(4+random.IntN(120)), time.Hour
			result, err := Run(t.Context(), plan)
			spent, pages := 0.0, map[string]bool{"/": true}
			for _, r := range s.requests {
				spent += prices[r.service]
				if strings.Contains(r.url, "/sack/") {
					pages[r.url] = true
				}
			}
			if err != nil || spent != result.Credits || spent > plan.MaxCredits || len(pages) > plan.MaxPages || s.peak > mostAtOnce {
				t.Fatalf("with %d pages and %v credits, asked for %d and spent %v: %+v, %v", plan.MaxPages, plan.MaxCredits, len(pages), spent, result, err)
			}
			if result.PagesRead+len(result.Failed)+result.PagesUnread != 41 || result.Stopped != MaxPages && result.Stopped != MaxCredits {
				t.Fatalf("pages are not accounted for: %d read, %d unread, %v failed, %s", result.PagesRead, result.PagesUnread, result.Failed, result.Stopped)
			}
		}
	})
}

func TestTheDeadlineGivesWhatThereIs(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s, start := newSite().numbered(10), time.Now()
		s.HandleFunc("/sack/0", func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
		plan := s.plan("weigh")
		plan.Timeout = 5 * time.Second
		result := run(t, plan, Deadline, "stone")
		if took := time.Since(start); result.PagesRead != 10 || result.PagesUnread != 1 || took != plan.Timeout {
			t.Errorf("read %d and left %d in %v", result.PagesRead, result.PagesUnread, took)
		}
	})
}

func TestAPlanLimitEndsTheCrawlWithWhatItHas(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(50)
		s.refusal, s.refusesAfter = toolerr.New("plan_limit_budget", toolerr.FromServer, "Today's budget is spent"), 8
		result := run(t, s.plan("weigh"), "plan_limit_budget", "stone", "Today's budget is spent.")
		if result.PagesRead != 5 || len(result.Failed) != 0 || len(s.requests) > s.refusesAfter+mostAtOnce {
			t.Errorf("read %d with %d requests, and %v failed", result.PagesRead, len(s.requests), result.Failed)
		}
	})
}

func TestA429SlowsTheCrawlDown(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(12)
		var refused time.Time
		s.HandleFunc("/sack/2", func(w http.ResponseWriter, _ *http.Request) {
			if refused.IsZero() {
				refused = time.Now()
				w.Header().Set("Retry-After", "3")
				w.WriteHeader(http.StatusTooManyRequests)
			}
			writePage(w, "A sack.")
		})
		result := run(t, s.plan("sack"), Done)
		earliest := refused.Add(3 * time.Second)
		for _, r := range s.requests {
			if r.at.After(refused) {
				if r.at.Before(earliest) {
					t.Errorf("%s was asked for %v too soon", r.url, earliest.Sub(r.at))
				}
				earliest = r.at.Add(firstGap)
			}
		}
		if result.PagesRead != 13 {
			t.Errorf("read %d pages", result.PagesRead)
		}

		s = newSite().numbered(12)
		s.HandleFunc("/sack/2", func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Retry-After", "600")
			w.WriteHeader(http.StatusTooManyRequests)
		})
		start := time.Now()
		result = run(t, s.plan("weigh"), RateLimited, "stone")
		if fmt.Sprint(result.Failed) != "[{http://site.test/sack/2 rate_limited}]" || time.Since(start) > 2*time.Second {
			t.Errorf("%v failed, after %v", result.Failed, time.Since(start))
		}
	})
}

func TestRobotsRulesAreObeyed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for rules, fetched := range map[string]int{
			"User-agent: *\nDisallow: /sack/\nAllow: /sack/1$":                              1,
			"\ufeffUSER-AGENT: *\r\ndisallow: /*/2 # no\r\n":                                2,
			"User-agent: *\nDisallow:\n\nUser-agent: other\nDisallow: /\n":                  3,
			"User-agent: *\nDisallow: /\n\nUser-agent: Foura-MCP\nDisallow: /sack/0\n":      2,
			"Disallow: /x\nUser-agent: *\nCrawl-delay: soon\nDisallow: /sack/\nSitemap: ::": 0,
			"<html><body>Not found</body></html>":                                           3,
		} {
			s := newSite().numbered(3)
			s.page("/robots.txt", rules)
			result := run(t, s.plan("sack"), Done)
			if s.count("/sack/") != fetched || (fetched < 3) != strings.Contains(fmt.Sprint(result.Notes), "robots.txt disallows") {
				t.Errorf("%q let %d pages be fetched, with the notes %q", rules, s.count("/sack/"), result.Notes)
			}
		}

		s := newSite().numbered(30)
		s.page("/robots.txt", "User-agent: *\nCrawl-delay: 10")
		run(t, s.plan("sack"), Deadline, "asks for 10s")
		for i := 1; i < len(s.requests); i++ {
			if gap := s.requests[i].at.Sub(s.requests[i-1].at); gap < 10*time.Second && i > 1 {
				t.Errorf("request %d came after %v", i, gap)
			}
		}
	})
}

func TestNothingIsFetchedIfRobotsForbidsOrFails(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for code, robots := range map[toolerr.Code]http.HandlerFunc{
			toolerr.Forbidden:          func(w http.ResponseWriter, _ *http.Request) { writePage(w, "User-agent: *\nDisallow: /") },
			toolerr.ServiceUnavailable: func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusServiceUnavailable) },
		} {
			s := newSite().numbered(3)
			s.HandleFunc("/robots.txt", robots)
			_, err := Run(t.Context(), s.plan("sack"))
			failure, _ := errors.AsType[*toolerr.Error](err)
			if failure == nil || failure.Code != code || !strings.Contains(failure.Message, "robots.txt") || s.count("/robots.txt") != len(s.requests) {
				t.Errorf("got %v after %v", err, s.requests)
			}
		}
	})
}

func TestTheStepThatASiteNeedsIsRemembered(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		inner, s := newSite().numbered(10), newSite()
		inner.page("/robots.txt", "User-agent: *\nDisallow: /sack/3")
		s.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
			if r.Header.Get("Service") == "single" {
				w.WriteHeader(http.StatusForbidden)
				return
			}
			inner.ServeHTTP(w, r)
		})
		result := run(t, s.plan("weigh"), Done)
		if result.PagesRead != 10 || s.count("single") != 2 || s.count("/sack/3") != 0 {
			t.Errorf("read %d pages by %v", result.PagesRead, s.requests)
		}
	})
}

func TestPagesBehindALoginDoNotEachClimbTheLadder(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(19)
		for i := range 19 {
			s.HandleFunc(fmt.Sprint("/sack/", i), func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) })
		}
		result := run(t, s.plan("sack"), Done)
		if len(result.Failed) != 19 || result.Failed[18].Code != toolerr.Forbidden || s.count("browser") > mostAtOnce {
			t.Errorf("%v failed, with %d renders", result.Failed, s.count("browser"))
		}
	})
}

func TestAPanicWhileReadingReachesTheCaller(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		s := newSite().numbered(5)
		s.HandleFunc("/sack/1", func(http.ResponseWriter, *http.Request) { panic("a bug") })
		defer func() {
			if raised, ok := recover().(*parallel.Panic); !ok || raised.Cause != "a bug" {
				t.Errorf("recovered %v", raised)
			}
		}()
		_, _ = Run(t.Context(), s.plan("sack"))
	})
}
