package chromium

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"
)

// echo answers with a page that shows one header of the request.
func echo(name string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) { html("<p>["+r.Header.Get(name)+"]</p>")(w, r) }
}

func TestHeadersGoOnlyToThePagesOrigin(t *testing.T) {
	t.Parallel()
	for scheme, start := range schemes {
		t.Run(scheme, func(t *testing.T) {
			t.Parallel()
			var seen sync.Map
			recording := func(label string, s site) http.HandlerFunc {
				return func(w http.ResponseWriter, r *http.Request) {
					seen.Store(label+r.URL.Path, r.Header.Get("Authorization")+r.Header.Get("X-Key")+r.Header.Get("Cookie")+r.Header.Get("Referer"))
					s.ServeHTTP(w, r)
				}
			}
			route := newRoute(t)
			other := route.serve(t, start, recording("other", site{"/landing": html("landed")}))
			own := route.serve(t, start, recording("own", site{
				"/":       redirect("/page"),
				"/bounce": redirect(other.URL + "/bounced"),
				"/away":   redirect(other.URL + "/landing"),
				"/page": html(fmt.Sprintf(`<meta name=referrer content=no-referrer><img src=/image><img src=/bounce><img src=%s/image><script>
					onload = async () => { await fetch("/data"); location = "/away" }</script>`, other.URL)),
			}))
			page := mustRender(t, sharedBrowser(t), Request{Route: route, Order: Order{URL: own.URL, Headers: [][2]string{
				{"authorization", "A"}, {"X-Key", "1"}, {"X-Key", "2"}, {"Cookie", "c=3"}, {"Host", "ignored"},
			}}})
			wantText(t, page, "landed")
			for want, paths := range map[string][]string{
				"A1, 2c=3": {"own/", "own/page", "own/image", "own/data", "own/away"},
				"":         {"other/image", "other/bounced", "other/landing"},
			} {
				for _, path := range paths {
					if got, _ := seen.Load(path); got != want {
						t.Errorf("%s got %q, want %q", path, got, want)
					}
				}
			}
		})
	}
}

func TestHeadersThatChromiumSetsCanBeReplaced(t *testing.T) {
	t.Parallel()
	for name, value := range map[string]string{"Accept-Language": "bg", "Accept": "text/html", "Referer": "http://example.com/a", "User-Agent": "mine"} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req := request(t, echo(name))
			req.Headers = [][2]string{{name, value}}
			wantText(t, mustRender(t, sharedBrowser(t), req), "["+value+"]")
		})
	}
}

func TestHeadersFollowAnUpgradeToHTTPSButNoDowngrade(t *testing.T) {
	t.Parallel()
	route := newRoute(t)
	both := site{"/": echo("X-Key"), "/up": redirect("https://example.com/"), "/down": redirect("http://example.com/")}
	route.allow("example.com:80", route.serve(t, overHTTP, both))
	route.allow("example.com:443", route.serve(t, overHTTPS, both))
	for url, want := range map[string]string{"http://example.com/up": "[1]", "https://example.com/down": "[]"} {
		wantText(t, mustRender(t, sharedBrowser(t), Request{Route: route, Order: Order{URL: url, Headers: [][2]string{{"X-Key", "1"}}}}), want)
	}
}

func TestACookieHeaderIsJoinedWithTheSitesOwnCookies(t *testing.T) {
	t.Parallel()
	req := request(t, site{"/": reply(http.StatusFound, "", "Location", "/next", "Set-Cookie", "token=new", "Set-Cookie", "check=passed"), "/next": echo("Cookie")})
	req.Headers = [][2]string{{"Cookie", "login=1; token=old"}}
	wantText(t, mustRender(t, sharedBrowser(t), req), "[token=new; check=passed; login=1]")
}

func TestOriginOf(t *testing.T) {
	for url, want := range map[string]string{
		"HTTP://Example.com:80/a":       "http://example.com",
		"https://example.com:80":        "https://example.com:80",
		"https://example.com@other.com": "https://other.com",
		"http://127.1:81":               "http://127.0.0.1:81",
		"view-source:http://a":          "<nil>",
	} {
		if got := fmt.Sprint(originOf(url)); got != want {
			t.Errorf("originOf(%q) = %q, want %q", url, got, want)
		}
	}
}

func TestUserAgentIsTheOneSent(t *testing.T) {
	t.Parallel()
	for _, agent := range []string{"", `Agent/1 ("quoted")`} {
		req := request(t, echo("User-Agent"))
		req.UserAgent = agent
		page := mustRender(t, sharedBrowser(t), req)
		wantText(t, page, "["+page.UserAgent+"]")
		if page.UserAgent == "" || agent != "" && page.UserAgent != agent {
			t.Errorf("asked for %q, got %q", agent, page.UserAgent)
		}
	}
}

func TestCookiesGoInAndComeOut(t *testing.T) {
	t.Parallel()
	route := newRoute(t)
	route.allow("www.example.com:443", route.serve(t, overHTTPS, site{"/a/b": func(w http.ResponseWriter, r *http.Request) {
		w.Header().Add("Set-Cookie", "server=1; Path=/; HttpOnly; SameSite=Strict; Max-Age=60")
		var names []string
		for _, c := range r.Cookies() {
			names = append(names, c.Name)
		}
		slices.Sort(names)
		html(fmt.Sprint(names, `<script>document.cookie = "script=2"</script>`))(w, r)
	}}))
	later := float64(time.Now().Add(time.Hour).Unix())
	req := Request{Route: route, Order: Order{URL: "https://www.example.com/a/b", Cookies: []Cookie{
		{Name: "plain", Value: "1", Expires: -1},
		{Name: "wide", Value: "2", Domain: ".example.com", Expires: later},
		{Name: "__Host-id", Value: "3"},
		{Name: "foreign", Value: "4", Domain: "example.org"},
		{Name: "expired", Value: "5", Expires: 1},
	}}}
	page := mustRender(t, sharedBrowser(t), req)
	wantText(t, page, "[__Host-id plain wide]")
	jar := map[string]Cookie{}
	for _, c := range page.Cookies {
		jar[c.Name] = c
	}
	if c := jar["server"]; !c.HTTPOnly || c.Session || c.SameSite != "Strict" || c.Domain != "www.example.com" {
		t.Errorf("the server's cookie is %+v", c)
	}
	if !jar["plain"].Session || jar["plain"].Path != "/" || jar["wide"].Expires != later || jar["script"].Value != "2" {
		t.Errorf("cookies %+v", jar)
	}

	req.Cookies = page.Cookies
	wantText(t, mustRender(t, sharedBrowser(t), req), "[__Host-id plain script server wide]")
}

func TestBadInputIsRefused(t *testing.T) {
	t.Parallel()
	req := request(t, html("x"))
	for _, c := range []Cookie{{Name: "a;b", Value: "1"}, {Name: "a", Value: "1\r\nX: y"}, {Name: "a", Value: strings.Repeat("x", 5000)}} {
		req.Cookies = []Cookie{c}
		if _, err := render(t, sharedBrowser(t), req); !errors.Is(err, ErrBadCookie) {
			t.Errorf("%.40v gave %v", c, err)
		}
	}
	req.Cookies, req.Headers = nil, [][2]string{{"X-A", "1\r\nX-B: 2"}}
	if _, err := render(t, sharedBrowser(t), req); err == nil {
		t.Error("a header with a line break was sent")
	}
}

func TestCallsShareNothing(t *testing.T) {
	t.Parallel()
	loads := make(chan struct{}, 2)
	req := request(t, site{
		"/": html(`<script src=/cached.js></script><script>document.write("[" + document.cookie + localStorage.length + "]");
			document.cookie = "a=1; max-age=60"; localStorage.a = 1</script>`),
		"/cached.js": func(w http.ResponseWriter, r *http.Request) {
			loads <- struct{}{}
			reply(200, "", "Cache-Control", "max-age=600")(w, r)
		},
	})
	for range 2 {
		wantText(t, mustRender(t, sharedBrowser(t), req), "[0]")
	}
	if len(loads) != 2 {
		t.Errorf("the script was fetched %d times", len(loads))
	}
}
