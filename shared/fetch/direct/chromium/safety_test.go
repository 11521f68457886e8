package chromium

import (
	"errors"
	"net/http"
	"runtime"
	"sync/atomic"
	"testing"

	"foura-mcp/shared/fetch"
)

func TestDialogsAreDeclinedUnlessAStepAcceptsItsOwn(t *testing.T) {
	t.Parallel()
	const asks = `confirm("Delete everything?") && fetch("/delete", {method: "POST"})`
	for name, c := range map[string]struct {
		body    string
		steps   []fetch.Step
		deletes int32
		note    string
	}{
		"on reading":       {`<script>` + asks + `</script>`, nil, 0, `confirm dialog "Delete everything?", which was declined`},
		"on a click":       {`<button onclick='` + asks + `'>Go</button>`, steps("click", "Go", ""), 0, "declined"},
		"accepted":         {`<button onclick='` + asks + `'>Go</button>`, steps("click", "Go", "Accept"), 1, "accepted"},
		"by another step":  {`<button>Stay</button><button onclick='` + asks + `'>Go</button>`, steps("click", "Stay", "accept", "click", "Go", ""), 0, "declined"},
		"on the next page": {`<a href=/next>Go</a>`, steps("click", "Go", "accept"), 0, "declined"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var deletes atomic.Int32
			req := request(t, site{
				"/": html(c.body), "/next": html(`<script>` + asks + `</script>`),
				"/delete": func(http.ResponseWriter, *http.Request) { deletes.Add(1) },
			})
			req.Steps = c.steps
			wantNote(t, patient.mustRenderInUsedTab(t, req), c.note)
			if deletes.Load() != c.deletes {
				t.Errorf("the site got %d POSTs", deletes.Load())
			}
		})
	}
}

func TestAPageOverItsMemoryFailsAlone(t *testing.T) {
	if runtime.GOOS != "linux" {
		t.Skip("only Linux weighs a page")
	}
	t.Parallel()
	b := ownBrowser(t, Config{MaxMemory: 200 << 20})
	hogEnded, neighbour := make(chan struct{}), make(chan error)
	held := request(t, site{"/": html(`<script src=/held></script>`), "/held": func(http.ResponseWriter, *http.Request) { <-hogEnded }})
	go func() {
		_, err := render(t, b, held)
		neighbour <- err
	}()
	// Buffers are outside the heap that V8 limits. The page stops at 600 MB, in case the limit does not work.
	hog := html(`<script>const kept = []; while (kept.length < 60) kept.push(new Uint8Array(1e7).fill(1)); for (;;);</script>`)
	_, err := render(t, b, request(t, hog))
	// On a busy machine Chromium may report the death too late for it to be put down to the limit.
	for retries := 0; retries < 3 && errors.Is(err, errCrashed); retries++ {
		_, err = render(t, b, request(t, hog))
	}
	if close(hogEnded); !errors.Is(err, ErrOutOfMemory) {
		t.Errorf("the greedy page gave %v", err)
	}
	if err := receive(t, "the other call ends", neighbour); err != nil {
		t.Errorf("the other call gave %v", err)
	}
}

func TestTheRelaysPasswordReachesNoSite(t *testing.T) {
	t.Parallel()
	wantText(t, mustRender(t, sharedBrowser(t), request(t, echo("Proxy-Authorization"))), "[]")
	asks := reply(http.StatusProxyAuthRequired, "<p>who", "Content-Type", "text/html", "Proxy-Authenticate", `Basic realm="relay"`)
	if page := mustRender(t, sharedBrowser(t), request(t, asks)); page.Status != http.StatusProxyAuthRequired {
		t.Errorf("a site's own 407 gave %d", page.Status)
	}
}
