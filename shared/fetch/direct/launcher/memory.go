package launcher

import (
	"context"
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/systeminfo"
	"github.com/chromedp/chromedp"
)

const (
	weighEvery = 200 * time.Millisecond
	// blameWindow is how soon after a renderer was killed a crash is put down to that.
	blameWindow = 2 * time.Second
)

// A MemoryLimit is how many bytes one renderer may hold, and all of them together.
type MemoryLimit struct{ PerPage, InAll int64 }

// LimitMemory ends renderers that hold too much, until stop is called. A renderer serves one site of one call, so no
// other call is hurt. V8's own limit would not do: buffers, pictures and the DOM are outside its heap.
func (p *Process) LimitMemory() (stop func()) {
	ctx, stop := context.WithCancel(p.Context)
	go func() {
		for time.Sleep(weighEvery); ctx.Err() == nil; time.Sleep(weighEvery) {
			if p.weighing.TryLock() {
				p.killHeaviestIfOver(ctx)
				p.weighing.Unlock()
			}
		}
	}()
	return stop
}

// JustHitMemoryLimit reports whether a page that has just died was ended by LimitMemory.
func (p *Process) JustHitMemoryLimit() bool {
	killed := p.lastKill.Load()
	return killed != nil && time.Since(*killed) < blameWindow
}

func (p *Process) killHeaviestIfOver(ctx context.Context) {
	all, err := cdp.Call(ctx, chromedp.FromContext(p.Context).Browser, systeminfo.GetProcessInfo, cdp.Empty{})
	if err != nil {
		return
	}
	var heaviest, most, total int64
	for _, info := range all.ProcessInfo {
		if info.Type != "renderer" {
			continue
		}
		size := privateBytes(info.ID)
		if total += size; size > most {
			heaviest, most = info.ID, size
		}
	}
	// The total catches a page that spreads itself over frames from many sites.
	if most <= p.limit.PerPage && total <= p.limit.InAll {
		return
	}
	renderer, err := os.FindProcess(int(heaviest))
	if err != nil {
		return
	}
	defer func() { _ = renderer.Release() }()
	// A Chromium in a container of its own gives ids that mean other processes here.
	if p.started(heaviest) {
		p.lastKill.Store(new(time.Now()))
		_ = renderer.Kill() // It fails only if the renderer has just ended.
	}
}

// started reports whether a process descends from this Chromium.
func (p *Process) started(pid int64) bool {
	for ; pid > 1; pid = statusField(procFile(pid, "status"), "PPid") {
		if strings.Contains(procFile(pid, "cmdline"), p.Dir) {
			return true
		}
	}
	return false
}

// statusField reads a number from a process's status. A missing one counts as zero.
func statusField(status, name string) (number int64) {
	_, value, _ := strings.Cut(status, "\n"+name+":")
	_, _ = fmt.Sscan(value, &number)
	return number
}

// privateBytes is the memory of a process, less the program's own files. It is zero where there is no /proc.
func privateBytes(pid int64) (total int64) {
	status := procFile(pid, "status")
	for _, field := range []string{"RssAnon", "RssShmem", "VmSwap"} {
		total += statusField(status, field) << 10
	}
	return total
}

func procFile(pid int64, name string) string {
	content, _ := os.ReadFile(fmt.Sprintf("/proc/%d/%s", pid, name))
	return string(content)
}
