package chromium

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/fetch"
)

func TestPagesComeOutDrawn(t *testing.T) {
	const draw = `<body><script>const draw = () => document.body.append("drawn " + 6*7);</script>`
	article := "<p>" + strings.Repeat("Some words. ", 30)
	for name, body := range map[string]string{
		"fetch":                article + `<script>onload = () => fetch("/slow").then(() => fetch("/slow")).then(draw)</script>`,
		"timer":                `Loading…<script>setTimeout(draw, 1000)</script>`,
		"timer on a full page": article + `<script>setTimeout(draw, 500)</script>`,
		"slow placeholder":     "<nav>" + article + `</nav><main>Зареждане</main><script>setTimeout(draw, 3000)</script>`,
		"refusal that reloads": `<script>location = "/check"</script>`,
		"reloads for ever":     `<meta http-equiv=refresh content=3><script>draw()</script>`,
		"slow module":          `<script type=module src=/slow.js></script>`,
		"hanging fetch":        article + `<script>draw(); fetch("/hang")</script>`,
		"animation frames":     `<script>requestAnimationFrame(() => requestAnimationFrame(draw))</script>`,
		"script redirect":      `<script>setTimeout(() => location.replace("/drawn"), 300)</script>`,
		"meta redirect":        article + `<meta http-equiv=Refresh content="1;url=/drawn">`,
		"dialogs":              `<script>alert(1); confirm(2); prompt(3); print(); onbeforeunload = e => e.preventDefault(); location = "/drawn"</script>`,
		"leads to a 204":       `<script>draw(); onload = () => { location = "/nothing" }</script>`,
		"stops itself":         `<script>draw(); stop()</script>`,
		"leads to a blob":      `<script>location = URL.createObjectURL(new Blob(["drawn " + 6*7], {type: "text/html"}))</script>`,
		"leaves early":         `<script>location = "/slow"; setTimeout(() => { location = "/drawn" }, 50)</script>`,
		"polling":              `<script>draw(); setInterval(() => fetch("/nothing"), 20)</script>`,
		"event stream":         `<script>draw(); new EventSource("/hang")</script>`,
		"hanging image":        `<img src=/hang><script>draw()</script>`,
		"restless DOM":         `<p id=clock></p><script>draw(); setInterval(() => { clock.textContent = Date.now() }, 5)</script>`,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			req := request(t, site{
				"/":        html(draw + body),
				"/drawn":   html("drawn 42"),
				"/nothing": reply(http.StatusNoContent, ""),
				"/slow":    func(http.ResponseWriter, *http.Request) { time.Sleep(200 * time.Millisecond) },
				"/hang":    hang,
				"/check":   reply(http.StatusServiceUnavailable, article+`<script>setTimeout(() => location.replace("/drawn"), 2700)</script>`, "Content-Type", "text/html"),
				"/slow.js": func(w http.ResponseWriter, r *http.Request) {
					time.Sleep(restlessLimit)
					reply(http.StatusOK, `setTimeout(draw, 200)`, "Content-Type", "text/javascript")(w, r)
				},
			})
			// With no deadline to cut the wait short, only the waiting rule can end it.
			ctx, cancel := context.WithCancel(t.Context())
			defer time.AfterFunc(patience, cancel).Stop()
			page, err := sharedBrowser(t).Render(ctx, req)
			if err != nil {
				t.Fatal(err)
			}
			wantText(t, page, "drawn 42")
			if page.Status != http.StatusOK {
				t.Errorf("status %d", page.Status)
			}
		})
	}
}

func TestWaitingRule(t *testing.T) {
	const soon, restless, unfinished = time.Second, restlessLimit, unfinishedLimit
	for name, c := range map[string]struct {
		waited          time.Duration
		dom             domState
		busy, outOfTime bool
		want            bool
	}{
		"at rest":                  {waited: soon, dom: domState{Loaded: true, QuietMillis: 50}, want: true},
		"just changed":             {waited: soon, dom: domState{Loaded: true, QuietMillis: 5}},
		"timer due":                {waited: soon, dom: domState{Loaded: true, QuietMillis: 50, TimerDue: true}},
		"busy and full":            {waited: restless, busy: true, want: true},
		"busy and empty":           {waited: restless, dom: domState{Sparse: true, Placeholder: true}, busy: true},
		"busy and empty for long":  {waited: interimLimit, dom: domState{Sparse: true, Placeholder: true}, busy: true, want: true},
		"busy at the deadline":     {waited: soon, busy: true, outOfTime: true, want: true},
		"short and idle":           {waited: soon, dom: domState{Loaded: true, QuietMillis: 50, Placeholder: true}, want: true},
		"full with a long timer":   {waited: soon, dom: domState{Loaded: true, QuietMillis: 50, WorkPending: true}, want: true},
		"short with a long timer":  {waited: unfinished, dom: domState{Loaded: true, QuietMillis: 50, Placeholder: true, WorkPending: true}},
		"script blocks the end":    {waited: unfinished, dom: domState{Parsing: true}, want: true},
		"script blocks everything": {waited: unfinished, dom: domState{Parsing: true, Sparse: true}, outOfTime: true},
	} {
		load := loadState{document: document{received: time.Now().Add(-c.waited)}, busy: c.busy}
		c.dom.ReadyMillis = c.waited.Milliseconds()
		if got := settled(load, c.dom, c.outOfTime); got != c.want {
			t.Errorf("%s: settled is %v", name, got)
		}
	}
}

func TestAStalledBody(t *testing.T) {
	stalled := func(contentType string) Request {
		return request(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply(200, strings.Repeat("part ", 500), "Content-Type", contentType)(w, r)
			_ = http.NewResponseController(w).Flush()
			hang(w, r)
		}))
	}
	t.Run("of HTML gives what arrived", func(t *testing.T) {
		t.Parallel()
		page := mustRender(t, sharedBrowser(t), stalled("text/html"))
		wantText(t, page, "part part")
		wantNote(t, page, fetch.NoteUnfinished)
	})
	t.Run("of a file ends at the deadline", func(t *testing.T) {
		t.Parallel()
		ctx, cancel := context.WithTimeout(t.Context(), time.Second)
		defer cancel()
		if _, err := sharedBrowser(t).Render(ctx, stalled("text/plain")); !errors.Is(err, context.DeadlineExceeded) {
			t.Errorf("got %v", err)
		}
	})
}
