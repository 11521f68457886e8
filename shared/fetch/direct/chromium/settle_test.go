package chromium

import (
	"context"
	"errors"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/fetch"
)

func TestPagesComeOutDrawn(t *testing.T) {
	t.Parallel()
	const draw = `<body><script>const draw = () => document.body.append("drawn " + 6*7);</script>`
	article := "<p>" + strings.Repeat("Some words. ", 30)
	reloading := hasty
	reloading.neverIdle, reloading.placeholder = patience, 2*time.Second
	for name, c := range map[string]struct {
		limits limits
		body   string
	}{
		"fetch":                {patient, article + `<script>onload = () => fetch("/slow").then(() => fetch("/slow")).then(draw)</script>`},
		"timer":                {patient, `Loading…<script>setTimeout(draw, 1000)</script>`},
		"timer on a full page": {patient, article + `<script>setTimeout(draw, 500)</script>`},
		"animation frames":     {patient, `<script>requestAnimationFrame(() => requestAnimationFrame(draw))</script>`},
		"script redirect":      {patient, `<script>setTimeout(() => location.replace("/drawn"), 300)</script>`},
		"meta redirect":        {patient, article + `<meta http-equiv=Refresh content="1;url=/drawn">`},
		"dialogs":              {patient, `<script>alert(1); confirm(2); prompt(3); print(); onbeforeunload = e => e.preventDefault(); location = "/drawn"</script>`},
		"leads to a 204":       {patient, `<script>draw(); onload = () => { location = "/nothing" }</script>`},
		"stops itself":         {patient, `<script>draw(); stop()</script>`},
		"leads to a blob":      {patient, `<script>location = URL.createObjectURL(new Blob(["drawn " + 6*7], {type: "text/html"}))</script>`},
		"leaves early":         {patient, `<script>location = "/hang"; setTimeout(() => { location = "/drawn" }, 50)</script>`},

		"slow placeholder":     {pastRestless, "<nav>" + article + `</nav><main>Зареждане</main><script>setTimeout(draw, 1600)</script>`},
		"refusal that reloads": {pastRestless, `<script>location = "/check"</script>`},
		"slow module":          {pastRestless, `<script type=module src=/slow.js></script>`},
		"hanging fetch":        {pastRestless, article + `<script>draw(); fetch("/hang")</script>`},
		"hanging image":        {pastRestless, `<img src=/hang><script>draw()</script>`},

		"reloads for ever": {reloading, `<meta http-equiv=refresh content=1><script>draw()</script>`},
		"polling":          {hasty, `<script>draw(); setInterval(() => fetch("/nothing"), 20)</script>`},
		"event stream":     {hasty, `<script>draw(); new EventSource("/hang")</script>`},
		"restless DOM":     {hasty, `<p id=clock></p><script>draw(); setInterval(() => { clock.textContent = Date.now() }, 5)</script>`},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			page := c.limits.mustRender(t, sharedBrowser(t), request(t, site{
				"/":        html(draw + c.body),
				"/drawn":   html("drawn 42"),
				"/nothing": reply(http.StatusNoContent, ""),
				"/slow":    func(http.ResponseWriter, *http.Request) { time.Sleep(moment) },
				"/hang":    hang,
				"/check":   reply(http.StatusServiceUnavailable, article+`<script>setTimeout(() => location.replace("/drawn"), 1600)</script>`, "Content-Type", "text/html"),
				"/slow.js": func(w http.ResponseWriter, r *http.Request) {
					time.Sleep(3 * moment)
					reply(http.StatusOK, `setTimeout(draw, 200)`, "Content-Type", "text/javascript")(w, r)
				},
			}))
			wantText(t, page, "drawn 42")
			if page.Status != http.StatusOK {
				t.Errorf("status %d", page.Status)
			}
		})
	}
}

func TestWaitingRule(t *testing.T) {
	const soon, neverIdle, unfinished, placeholder = time.Second, 2500 * time.Millisecond, 6 * time.Second, 10 * time.Second
	for name, c := range map[string]struct {
		waited          time.Duration
		dom             domState
		busy, outOfTime bool
		want            bool
	}{
		"at rest":                  {waited: soon, dom: domState{Loaded: true, QuietMillis: 50}, want: true},
		"just changed":             {waited: soon, dom: domState{Loaded: true, QuietMillis: 5}},
		"timer due":                {waited: soon, dom: domState{Loaded: true, QuietMillis: 50, TimerDue: true}},
		"busy and full":            {waited: neverIdle, busy: true, want: true},
		"busy and empty":           {waited: neverIdle, dom: domState{Sparse: true, Placeholder: true}, busy: true},
		"busy and empty for long":  {waited: placeholder, dom: domState{Sparse: true, Placeholder: true}, busy: true, want: true},
		"busy at the deadline":     {waited: soon, busy: true, outOfTime: true, want: true},
		"short and idle":           {waited: soon, dom: domState{Loaded: true, QuietMillis: 50, Placeholder: true}, want: true},
		"full with a long timer":   {waited: soon, dom: domState{Loaded: true, QuietMillis: 50, WorkPending: true}, want: true},
		"short with a long timer":  {waited: unfinished, dom: domState{Loaded: true, QuietMillis: 50, Placeholder: true, WorkPending: true}},
		"script blocks the end":    {waited: unfinished, dom: domState{Parsing: true}, want: true},
		"script blocks everything": {waited: unfinished, dom: domState{Parsing: true, Sparse: true}, outOfTime: true},
	} {
		load := loadState{document: document{received: time.Now().Add(-c.waited)}, busy: c.busy}
		c.dom.ReadyMillis = c.waited.Milliseconds()
		if got := defaultLimits.settled(load, c.dom, c.outOfTime); got != c.want {
			t.Errorf("%s: settled is %v", name, got)
		}
	}
}

func TestALateAnswerGetsItsMomentToBeDrawn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		load := loadState{document: document{received: time.Now().Add(-time.Second)}, stepped: time.Now()}
		dom := domState{Loaded: true, QuietMillis: 9000, ReadyMillis: 9000}
		time.Sleep(defaultLimits.neverIdle)
		if load.lastActivity = time.Now(); defaultLimits.settled(load, dom, false) {
			t.Error("the page was read as the answer came")
		}
		if time.Sleep(quietFor); !defaultLimits.settled(load, dom, false) {
			t.Error("the page was not read after that")
		}
	})
}

func TestAScriptThatHoldsUpThePageIsNoted(t *testing.T) {
	t.Parallel()
	req := request(t, site{"/": html(strings.Repeat("Some words. ", 30) + `<script src=/hang></script>The end.`), "/hang": hang})
	awaitsBody := hasty
	awaitsBody.stalled = patience
	wantNote(t, awaitsBody.mustRender(t, sharedBrowser(t), req), noteHeldUp)
}

func TestAStalledBody(t *testing.T) {
	t.Parallel()
	stalled := func(contentType string) Request {
		return request(t, http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			reply(200, strings.Repeat("part ", 500), "Content-Type", contentType)(w, r)
			_ = http.NewResponseController(w).Flush()
			hang(w, r)
		}))
	}
	t.Run("of HTML gives what arrived", func(t *testing.T) {
		t.Parallel()
		page := hasty.mustRender(t, sharedBrowser(t), stalled("text/html"))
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
