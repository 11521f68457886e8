package chromium

import (
	"context"
	"slices"
	"sync"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// An allowance is a number of idle pages, and the bytes that they may hold together.
type allowance struct {
	pages int
	bytes int64
}

// idleLimits bound the pages that wait for their sessions' next calls.
type idleLimits struct {
	perOwner, inAll allowance
	lifetime        time.Duration
}

var defaultIdleLimits = idleLimits{
	perOwner: allowance{4, 512 << 20}, inAll: allowance{16, 1 << 30}, lifetime: 5 * time.Minute,
}

// An idlePage is a session's frozen tab.
type idlePage struct {
	owner, session, routeName string

	tab    *tab
	bytes  int64
	expiry *time.Timer
}

// idlePages holds them, the oldest first. It is safe for concurrent use.
type idlePages struct {
	limits idleLimits
	// discard closes a tab without waiting.
	discard func(*tab)

	mu    sync.Mutex
	pages []*idlePage
}

// take hands over the session's page. It returns nil if there is none, or if another has been used since.
func (p *idlePages) take(req Request) *tab {
	if !req.Session.KeepsPage() {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	idle := p.remove(func(idle *idlePage) bool {
		return idle.owner == req.Session.Owner && idle.session == req.Session.ID
	})
	if idle == nil {
		return nil
	}
	t := idle.tab
	if t.pageID != req.Session.Saved.PageID || idle.routeName != req.RouteName || t.life.Err() != nil {
		p.discard(t)
		return nil
	}
	return t
}

// keep adds a page, and closes the oldest of its owner's and then the oldest of all until the rest fit.
func (p *idlePages) keep(idle *idlePage) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if idle.bytes > p.limits.perOwner.bytes {
		p.discard(idle.tab)
		return
	}
	idle.expiry = time.AfterFunc(p.limits.lifetime, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		if p.remove(func(other *idlePage) bool { return other == idle }) != nil {
			p.discard(idle.tab)
		}
	})
	p.pages = append(p.pages, idle)
	p.trim(p.limits.perOwner, func(other *idlePage) bool { return other.owner == idle.owner })
	p.trim(p.limits.inAll, func(*idlePage) bool { return true })
}

func (p *idlePages) trim(left allowance, counts func(*idlePage) bool) {
	for _, idle := range p.pages {
		if counts(idle) {
			left.pages, left.bytes = left.pages-1, left.bytes-idle.bytes
		}
	}
	for left.pages < 0 || left.bytes < 0 {
		oldest := p.remove(counts)
		left.pages, left.bytes = left.pages+1, left.bytes+oldest.bytes
		p.discard(oldest.tab)
	}
}

// remove takes out the oldest page that passes the test, if there is one.
func (p *idlePages) remove(test func(*idlePage) bool) *idlePage {
	i := slices.IndexFunc(p.pages, test)
	if i < 0 {
		return nil
	}
	idle := p.pages[i]
	p.pages = slices.Delete(p.pages, i, i+1)
	idle.expiry.Stop()
	return idle
}

// park freezes the tab of a finished visit and keeps it for its session. It reports false if the tab must be closed.
func (p *idlePages) park(ctx context.Context, v *visit) bool {
	if !v.canKeep {
		return false
	}
	// A page that never yields cannot be frozen.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), v.limits.frame)
	defer cancel()
	bytes, err := v.tab.freeze(ctx)
	if err != nil {
		return false
	}
	session := v.req.Session
	p.keep(&idlePage{owner: session.Owner, session: session.ID, routeName: v.req.RouteName, tab: v.tab, bytes: bytes})
	return true
}

// windows are the tab's own and its open popups.
func (t *tab) windows() []*window {
	open := slices.DeleteFunc(slices.Clone(t.popups.stack), func(w *window) bool { return w.alive.Err() != nil })
	return append(open, t.window)
}

// freeze stops the tab's scripts, timers and drawing. It returns about how much memory the tab holds.
func (t *tab) freeze(ctx context.Context) (bytes int64, err error) {
	for _, w := range t.windows() {
		for _, f := range w.lastFrames {
			_ = f.do(ctx, "expectFreeze") // One that has gone has nothing to lose.
		}
		if err := w.setLifecycle(ctx, page.SetWebLifecycleStateStateFrozen); err != nil {
			return 0, err
		}
		bytes += weigh(ctx, w.page)
		for _, session := range w.remoteFrames.Range {
			bytes += weigh(ctx, session.(*chromedp.Target))
		}
	}
	return bytes, ctx.Err()
}

func (t *tab) thaw(ctx context.Context) error {
	for _, w := range t.windows() {
		if err := w.setLifecycle(ctx, page.SetWebLifecycleStateStateActive); err != nil {
			return err
		}
	}
	return nil
}

// setLifecycle freezes or thaws a window. Freezing hides it for good, and only pretended focus has it drawn again.
func (w *window) setLifecycle(ctx context.Context, state page.SetWebLifecycleStateState) error {
	focus := emulation.SetFocusEmulationEnabledParams{Enabled: state == page.SetWebLifecycleStateStateActive}
	if err := send(ctx, w.page, emulation.SetFocusEmulationEnabled, focus); err != nil {
		return err
	}
	return send(ctx, w.page, page.SetWebLifecycleState, page.SetWebLifecycleStateParams{State: state})
}

// weigh adds up a renderer's script heap, DOM and buffers, and what an empty one holds.
func weigh(ctx context.Context, session *chromedp.Target) int64 {
	const emptyRenderer = 24 << 20
	heap, _ := cdp.Call(ctx, session, runtime.GetHeapUsage, cdp.Empty{}) // A frame that has just gone holds nothing more.
	return emptyRenderer + int64(heap.TotalSize+heap.EmbedderHeapUsedSize+heap.BackingStorageSize)
}
