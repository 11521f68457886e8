package chromium

import (
	"fmt"
	"os"
	"runtime"
	"strings"
	"testing"
	"time"
)

type footprint struct {
	Processes, ChromiumMB         int
	HeapKB, Goroutines, OpenFiles int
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
	var memory runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&memory)
	return footprint{len(processes), kilobytes >> 10, int(memory.HeapAlloc >> 10), runtime.NumGoroutine(), len(files)}
}

func TestSoakLeavesMemoryAndProcessesFlat(t *testing.T) {
	if os.Getenv("FOURA_MCP_SOAK") != "1" {
		t.Skip("takes over a minute; `make soak` runs it")
	}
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
	t.Logf("warm: %+v; 200 renders later: %+v", warm, soaked)

	if current(b) != first {
		t.Error("Chromium was replaced on the way")
	}
	// Each margin is far less than one leak for each render would add.
	if soaked.Processes > warm.Processes+1 || soaked.ChromiumMB > warm.ChromiumMB*115/100 ||
		soaked.HeapKB > warm.HeapKB+256 || soaked.Goroutines > warm.Goroutines+10 || soaked.OpenFiles > warm.OpenFiles+10 {
		t.Error("the footprint grew")
	}
}
