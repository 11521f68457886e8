package chromium

import (
	"context"
	"errors"
	"net/http"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch/direct/launcher"
)

// spinningSite is a page that reports that it runs, and then never yields. It takes no CPU until its request fails.
func spinningSite() (handler http.Handler, running <-chan struct{}) {
	started := make(chan struct{})
	report := sync.OnceFunc(func() { close(started) })
	return site{
		"/":        html(`<script>const x = new XMLHttpRequest(); x.open("GET", "/started", false); x.send(); for (;;);</script>`),
		"/started": func(w http.ResponseWriter, r *http.Request) { report(); hang(w, r) },
	}, started
}

// spin starts a call that cannot end by itself, and returns a way to wait for its error.
func spin(ctx context.Context, t *testing.T, b *Browser) (wait func() error) {
	t.Helper()
	handler, running := spinningSite()
	req, ended := request(t, handler), make(chan error, 1)
	go func() {
		_, err := b.Render(ctx, req)
		ended <- err
	}()
	receive(t, "the page runs", running)
	return func() error { return receive(t, "the call ends", ended) }
}

func wantWorking(t testing.TB, b *Browser) {
	t.Helper()
	wantText(t, mustRender(t, b, request(t, html(smallPage))), "drawn 42")
}

func current(b *Browser) *launcher.Process {
	b.launchMu.Lock()
	defer b.launchMu.Unlock()
	return b.process
}

func spareTab(t testing.TB, b *Browser) *tab {
	t.Helper()
	var spare *pendingTab
	eventually(t, "there is a spare tab", func() bool {
		b.mu.Lock()
		defer b.mu.Unlock()
		spare = b.spare
		return spare != nil
	})
	if receive(t, "the spare tab is ready", spare.ready); spare.err != nil {
		t.Fatal(spare.err)
	}
	return spare.tab
}

func kill(t *testing.T, p *launcher.Process) {
	t.Helper()
	if err := chromedp.FromContext(p.Context).Browser.Process().Kill(); err != nil {
		t.Fatal(err)
	}
}

func TestChromiumStartsOnFirstUseAndStaysWarm(t *testing.T) {
	t.Parallel()
	b := ownBrowser(t, Config{})
	if current(b) != nil {
		t.Fatal("New started Chromium")
	}
	var firstCalls sync.WaitGroup
	for range 2 {
		req := request(t, html(smallPage))
		firstCalls.Go(func() {
			if _, err := render(t, b, req); err != nil {
				t.Error(err)
			}
		})
	}
	firstCalls.Wait()
	first := current(b)
	wantWorking(t, b)
	if current(b) != first {
		t.Error("a later call started another Chromium")
	}
}

func TestAMissingChromiumIsNamed(t *testing.T) {
	for _, path := range []string{"no-such-chromium", filepath.Join(t.TempDir(), "chromium")} {
		b := New(Config{Path: path})
		if _, err := render(t, b, request(t, html("x"))); !errors.Is(err, ErrNotInstalled) {
			t.Errorf("%s gave %v", path, err)
		}
		b.Close()
	}
}

func TestPagesAreBoundedAndCancellationFreesOne(t *testing.T) {
	t.Parallel()
	b := ownBrowser(t, Config{MaxPages: 1})
	first, cancel := context.WithCancel(t.Context())
	defer cancel()
	wait := spin(first, t, b)

	second, stop := context.WithTimeout(t.Context(), 500*time.Millisecond)
	defer stop()
	if _, err := b.Render(second, request(t, html("x"))); !errors.Is(err, ErrBusy) {
		t.Errorf("the second call gave %v", err)
	}
	cancel()
	if err := wait(); !errors.Is(err, context.Canceled) {
		t.Errorf("the cancelled call gave %v", err)
	}
	wantWorking(t, b)
}

func TestAnEndlessLoopEndsAtTheDeadlineAndHoldsUpNoOtherCall(t *testing.T) {
	t.Parallel()
	b := sharedBrowser(t)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	spin(ctx, t, b)
	wantWorking(t, b)
	cancel()

	ctx, stop := context.WithTimeout(t.Context(), 1500*time.Millisecond)
	defer stop()
	if _, err := b.Render(ctx, request(t, html(`<script>onload = () => { for (;;); }</script>`))); !errors.Is(err, context.DeadlineExceeded) {
		t.Errorf("got %v", err)
	}
}

func TestRecoveryFromACrash(t *testing.T) {
	t.Parallel()
	b := ownBrowser(t, Config{})
	wantWorking(t, b)

	t.Run("of the idle browser", func(t *testing.T) {
		kill(t, spareTab(t, b).process)
		wantWorking(t, b)
	})
	t.Run("of the browser in a call", func(t *testing.T) {
		wait := spin(t.Context(), t, b)
		kill(t, current(b))
		if err := wait(); !errors.Is(err, errCrashed) || errors.Is(err, context.Canceled) {
			t.Errorf("got %v", err)
		}
		wantWorking(t, b)
	})
	t.Run("of a page in a call", func(t *testing.T) {
		tab := spareTab(t, b)
		req := request(t, site{
			"/":      html(`<script src=/crash></script>`),
			"/crash": func(http.ResponseWriter, *http.Request) { _ = send(tab.ctx, tab.page, page.Crash, cdp.Empty{}) },
		})
		if _, err := render(t, b, req); !errors.Is(err, errCrashed) {
			t.Errorf("got %v", err)
		}
		wantWorking(t, b)
		if current(b) != tab.process {
			t.Error("one page took the browser with it")
		}
	})
}
