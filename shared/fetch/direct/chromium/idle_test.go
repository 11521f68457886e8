package chromium

import (
	"context"
	"io"
	"net/http"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"golang.org/x/net/websocket"

	"foura-mcp/shared/fetch"
)

// goOn makes the next call of the session that a page came from.
func goOn(req Request, last *Page, parts ...string) Request {
	req.Session = &fetch.Session{ID: req.Session.ID, Owner: req.Session.Owner, Stay: true, Saved: *last.Saved}
	req.URL, req.Steps = last.Saved.URL, steps(parts...)
	return req
}

func inSession(t testing.TB, req Request) Request {
	req.Session, req.Interactive = &fetch.Session{ID: "one", Owner: t.Name()}, true
	return req
}

func TestIdlePagesGiveWayAndExpire(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		closed := make(chan string, 9)
		idle := idlePages{discard: func(t *tab) { closed <- t.pageID },
			limits: idleLimits{perOwner: allowance{2, 100}, inAll: allowance{3, 150}, lifetime: defaultIdleLimits.lifetime}}
		wantClosed := func(want string) {
			t.Helper()
			synctest.Wait()
			var got []string
			for len(closed) > 0 {
				got = append(got, <-closed)
			}
			if slices.Sort(got); strings.Join(got, " ") != want {
				t.Errorf("closed %q, want %q", got, want)
			}
		}
		for _, c := range []struct {
			name   string // the owner's letter and a number
			bytes  int64
			closes string
		}{
			{"b1", 10, ""}, {"a1", 10, ""}, {"a2", 10, ""}, {"a3", 10, "a1"}, {"c1", 10, "b1"},
			{"a4", 95, "a2 a3"}, {"d1", 101, "d1"}, {"d2", 50, "c1"},
		} {
			idle.keep(&idlePage{owner: c.name[:1], session: c.name, tab: &tab{pageID: c.name, life: context.Background()}, bytes: c.bytes})
			wantClosed(c.closes)
		}
		if idle.take(Request{Order: Order{Session: &fetch.Session{ID: "d2", Owner: "a", Saved: fetch.SavedPage{PageID: "d2"}}}}) != nil {
			t.Error("one owner got another's page")
		}
		time.Sleep(5*time.Minute - time.Second)
		wantClosed("")
		time.Sleep(time.Second)
		wantClosed("a4 d2")
	})
}

func TestAnIdlePageIsSilentAndHoldsNoSlot(t *testing.T) {
	t.Parallel()
	var heard, sockets atomic.Int32
	route := newRoute(t)
	server := route.serve(t, overHTTPS, site{
		"/": html(strings.Repeat("Words. ", 50) + `<p id=out></p><input id=q aria-label=Name><button onclick="socket.send('echoed')">Go</button><script>
			const socket = new WebSocket("wss://" + location.host + "/socket");
			socket.onmessage = (e) => out.append(e.data);
			socket.onopen = () => fetch("/ping").then(() => document.body.append(" connected"));
			q.onblur = document.onvisibilitychange = () => q.value != "done" && out.append("disturbed");
			setInterval(() => fetch("/ping"), 20);
			navigator.serviceWorker.register("/worker.js")</script>`),
		"/worker.js": reply(200, `setInterval(() => fetch("/ping"), 20)`, "Content-Type", "text/javascript"),
		"/ping":      func(http.ResponseWriter, *http.Request) { heard.Add(1) },
		"/socket": websocket.Handler(func(conn *websocket.Conn) {
			sockets.Add(1)
			_, _ = io.Copy(conn, conn)
		}).ServeHTTP,
	})
	b := ownBrowser(t, Config{MaxPages: 1}, sharedBrowser(t).options...)
	req := inSession(t, Request{Route: route, Order: Order{URL: server.URL}})
	req.Steps = steps("wait", "connected", "", "type", "Name", "a")
	restless := pastRestless
	restless.unfinished = moment
	page := restless.mustRender(t, b, req)

	wantWorking(t, b)
	before := heard.Load()
	wantWorking(t, b)
	if after := heard.Load(); after != before || before == 0 {
		t.Errorf("the page made %d requests in its call, and %d while idle", before, after-before)
	}
	page = restless.mustRender(t, b, goOn(req, page, "type", "Name", "done", "click", "Go", "", "wait", "echoed", ""))
	wantText(t, page, `<p id="out">echoed</p>`)
	if !page.Resumed || sockets.Load() != 1 {
		t.Errorf("resumed %v, with %d sockets", page.Resumed, sockets.Load())
	}
}

func TestASessionsPageIsOpenedAgainWhenItCannotGoOn(t *testing.T) {
	t.Parallel()
	const body = `<p id=out></p><script>out.append("found " + localStorage.a + sessionStorage.b + document.cookie)</script>
		<button onclick="localStorage.a = 1; sessionStorage.b = 2; document.cookie = 'c=3'; location.hash = '/in'">Enter</button>
		<button onclick="localStorage.clear(); location.reload()">Leave</button>`
	for name, change := range map[string]func(*Browser, *Request){
		"it was used elsewhere since": func(_ *Browser, req *Request) { req.Session.Saved.PageID = "other" },
		"the rules have changed":      func(_ *Browser, req *Request) { req.RouteName = "other" },
		"it has closed":               func(b *Browser, req *Request) { b.idle.take(*req).close() },
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, req := sharedBrowser(t), inSession(t, request(t, html(body)))
			req.Steps = steps("click", "Enter", "")
			req = goOn(req, mustRender(t, b, req))
			change(b, &req)
			page := mustRender(t, b, req)
			wantText(t, page, "found 12c=3")
			if wantNote(t, page, noteReopened); page.Resumed || !strings.HasSuffix(page.URL, "#/in") {
				t.Errorf("resumed %v at %s", page.Resumed, page.URL)
			}
			wantText(t, mustRender(t, b, goOn(req, page, "click", "Leave", "")), "found undefined2c=3")
		})
	}
}

func TestASessionGoesOnAfterAFileAndInAPopup(t *testing.T) {
	t.Parallel()
	b, req := sharedBrowser(t), inSession(t, request(t, site{
		"/": html(`<p id=out></p><a href=/file onclick="out.append('asked ')">File</a><button onclick="window.open('/ask')">Open</button>
			<script>onmessage = (e) => out.append(e.data)</script>`),
		"/ask":  html(`<button onclick="opener.postMessage('allowed'); window.close()">Allow</button>`),
		"/file": reply(http.StatusOK, "a,b", "Content-Type", "text/csv"),
	}))
	page := mustRender(t, b, req)
	for _, c := range [][2]string{{"File", "a,b"}, {"Open", "Allow"}, {"Allow", "asked allowed"}} {
		page = mustRender(t, b, goOn(req, page, "click", c[0], ""))
		if wantText(t, page, c[1]); !page.Resumed || strings.HasSuffix(page.Saved.URL, "/file") {
			t.Errorf("after %s: resumed %v at %s", c[0], page.Resumed, page.Saved.URL)
		}
	}
}

func TestALookAtAnUnfinishedPageWaitsForItAnew(t *testing.T) {
	t.Parallel()
	b, req := sharedBrowser(t), inSession(t, request(t, html(`Loading…<script>setInterval(() => {}, 100)</script>`)))
	slow := hasty
	slow.placeholder = 4 * moment
	page := slow.mustRender(t, b, req)
	start := time.Now()
	if wantNote(t, slow.mustRender(t, b, goOn(req, page)), noteStillLoading); time.Since(start) < slow.placeholder {
		t.Errorf("it was given only %v", time.Since(start))
	}
}
