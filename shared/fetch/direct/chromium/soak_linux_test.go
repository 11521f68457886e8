package chromium

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/target"
	"github.com/chromedp/chromedp"

	"foura-mcp/shared/fetch"
)

type footprint struct {
	Processes, ChromiumMB, FolderKB int
	HeapKB, Goroutines, OpenFiles   int
}

// measure waits for the last call's tab to go. Memory is the proportional set size, which counts shared pages once.
func measure(t *testing.T, b *Browser) footprint {
	dir := spareTab(t, b).process.Dir
	time.Sleep(3 * time.Second)
	var kilobytes int
	processes := processesUsing(dir)
	for _, p := range processes {
		var size int
		_, after, _ := strings.Cut(p.read("smaps_rollup"), "\nPss:")
		if _, err := fmt.Sscan(after, &size); err != nil {
			t.Fatalf("reading the memory of %s: %v", p, err)
		}
		kilobytes += size
	}
	files, err := os.ReadDir("/proc/self/fd")
	if err != nil {
		t.Fatal(err)
	}
	var folderBytes int
	_ = filepath.Walk(dir, func(_ string, file os.FileInfo, err error) error { // Files come and go meanwhile.
		if err == nil {
			folderBytes += int(file.Size())
		}
		return nil
	})
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return footprint{len(processes), kilobytes >> 10, folderBytes >> 10, int(memory.HeapAlloc >> 10), runtime.NumGoroutine(), len(files)}
}

func skipUnlessSoaking(t *testing.T) {
	if os.Getenv("FOURA_MCP_SOAK") != "1" {
		t.Skip("takes over a minute; `make soak` runs it")
	}
}

// wantFlat allows margins that are far less than one leak for each call would add.
func wantFlat(t *testing.T, warm, soaked footprint) {
	t.Helper()
	t.Logf("warm: %+v; soaked: %+v", warm, soaked)
	if soaked.Processes > warm.Processes+1 || soaked.ChromiumMB > warm.ChromiumMB*115/100 || soaked.FolderKB > warm.FolderKB+2048 ||
		soaked.HeapKB > warm.HeapKB+256 || soaked.Goroutines > warm.Goroutines+10 || soaked.OpenFiles > warm.OpenFiles+10 {
		t.Error("the footprint grew")
	}
}

func TestSoakOfSessionsLeavesNothingBehind(t *testing.T) {
	skipUnlessSoaking(t)
	const owners, atOnce = 5, 4
	b := ownBrowser(t, Config{})
	start := request(t, html(`<button onclick="textContent = 'Pressed'; localStorage.a = document.cookie = 'a=1'">Go</button>`))
	after := func(sessions int) footprint {
		var callers sync.WaitGroup
		for caller := range atOnce {
			callers.Go(func() {
				for i := caller; i < sessions && !t.Failed(); i += atOnce {
					req := start
					req.Session, req.Interactive = &fetch.Session{ID: fmt.Sprint(i), Owner: fmt.Sprint(i % owners)}, true
					page, err := render(t, b, req)
					if err == nil {
						page, err = render(t, b, goOn(req, page, "click", "Go", ""))
					}
					if err != nil || !strings.Contains(string(page.Body), ">Pressed<") {
						t.Errorf("session %d gave %v", i, err)
					}
				}
			})
		}
		callers.Wait()
		b.idle.mu.Lock()
		t.Logf("%d pages are idle after %d sessions", len(b.idle.pages), sessions)
		for _, idle := range b.idle.pages {
			idle.expiry.Reset(0)
		}
		b.idle.mu.Unlock()
		eventually(t, "only the spare tab is left", func() bool {
			open, err := chromedp.CallBrowser(current(b).Context, target.GetBrowserContexts, cdp.Empty{})
			return err == nil && len(open.BrowserContextIDs) == 1
		})
		return measure(t, b)
	}
	wantFlat(t, after(40), after(500))

	dir := current(b).Dir
	processes := processesUsing(dir)
	b.Close()
	awaitEnd(t, processes)
	if _, err := os.Stat(dir); err == nil {
		t.Error("the folder is still there")
	}
}

func TestSoakLeavesMemoryAndProcessesFlat(t *testing.T) {
	skipUnlessSoaking(t)
	b := ownBrowser(t, Config{})
	req := request(t, site{
		"/":          html(smallPage + `<iframe src=/frame></iframe><script>new Worker("/worker.js"); localStorage.a = document.cookie = "a=1"</script>`),
		"/frame":     html(strings.Repeat("<p>Some words.", 1000)),
		"/worker.js": reply(200, `setInterval(() => {}, 100)`, "Content-Type", "text/javascript"),
	})
	after := func(renders int) footprint {
		for range renders {
			wantText(t, defaultLimits.mustRender(t, b, req), "drawn 42")
		}
		return measure(t, b)
	}
	warm := after(30)
	first := current(b)
	soaked := after(200)
	wantFlat(t, warm, soaked)

	if current(b) != first {
		t.Error("Chromium was replaced on the way")
	}
}
