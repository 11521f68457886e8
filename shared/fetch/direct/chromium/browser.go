package chromium

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"sync"

	"github.com/chromedp/chromedp"

	"foura-mcp/shared/base/fair"
	"foura-mcp/shared/fetch/direct/launcher"
)

// Browser renders pages in one Chromium, which it starts on first use and again after a crash.
// It is safe for concurrent use.
type Browser struct {
	path      string // as configured; launcher.Find turns it into a program
	maxBytes  int
	maxMemory int64
	freezes   bool
	options   []chromedp.ExecAllocatorOption
	slots     *fair.Slots
	idle      idlePages

	ctx        context.Context // ends at Close
	cancel     context.CancelFunc
	background sync.WaitGroup

	mu    sync.Mutex // also orders additions to background before Close waits for it
	spare *pendingTab

	launchMu sync.Mutex
	process  *launcher.Process
}

// pendingTab is a tab that opens in the background, so that a caller can stop waiting for it.
type pendingTab struct {
	ready chan struct{}
	tab   *tab
	err   error
}

// New returns a Browser without starting anything.
func New(cfg Config) *Browser {
	b := &Browser{
		path:      cfg.Path,
		freezes:   cfg.Freezes,
		maxBytes:  cmp.Or(cfg.MaxBytes, 32<<20),
		maxMemory: cmp.Or(cfg.MaxMemory, DefaultMaxMemory),
		options:   []chromedp.ExecAllocatorOption{chromedp.WindowSize(viewportWidth, viewportHeight)},
		slots:     fair.NewSlots(cmp.Or(cfg.MaxPages, 5)),
	}
	if cfg.NoSandbox {
		b.options = append(b.options, chromedp.NoSandbox)
	}
	b.idle.limits, b.idle.discard = defaultIdleLimits, b.discard
	b.ctx, b.cancel = context.WithCancel(context.Background())
	return b
}

// IsInstalled reports whether there is a Chromium to start.
func (b *Browser) IsInstalled() bool { return launcher.Find(b.path) != "" }

// Render loads a page in a browser context of its own and returns it once it has settled.
// If the Route fails the main document, or ctx ends, the error wraps that cause.
// A *StepError comes with the page as it stood, and no other error comes with a page.
func (b *Browser) Render(ctx context.Context, req Request) (*Page, error) {
	return b.render(ctx, req, defaultLimits)
}

func (b *Browser) render(ctx context.Context, req Request, limits limits) (*Page, error) {
	v, err := newVisit(req, b.maxBytes, limits)
	if err != nil {
		return nil, err
	}
	page, err := b.attempt(ctx, v)
	if errors.Is(err, errCrashed) && !v.started {
		// The spare tab or the session's died while it was idle, and nothing has been sent yet.
		page, err = b.attempt(ctx, v)
	}
	switch {
	case page != nil:
		return page, err
	case b.ctx.Err() != nil:
		err = errClosed
	case ctx.Err() != nil && !errors.Is(err, ctx.Err()):
		err = fmt.Errorf("%w: %w", ctx.Err(), err)
	case errors.Is(err, errCrashed) && !v.started:
		err = fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	if v.acted {
		return nil, ActedError{err, v.saved}
	}
	return nil, err
}

// Close ends the calls in flight, stops Chromium and removes its files.
func (b *Browser) Close() {
	b.mu.Lock()
	b.cancel()
	b.mu.Unlock()
	b.background.Wait()
}

func (b *Browser) attempt(ctx context.Context, v *visit) (*Page, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	release, err := b.slots.Take(ctx)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrBusy, err)
	}
	pending, err := b.tabFor(v)
	if err != nil {
		release()
		return nil, err
	}
	select {
	case <-pending.ready:
		err = pending.err
	case <-ctx.Done():
		err = fmt.Errorf("waiting for the browser: %w", ctx.Err())
	}
	var page *Page
	if err == nil {
		page, err = v.run(ctx, pending.tab)
	}
	isKept := page != nil && b.idle.park(ctx, v)
	if isKept {
		release()
	}
	// The caller waits neither for the next spare nor for the end of its own tab, but its slot does.
	b.inBackground(func() {
		if <-pending.ready; pending.err == nil && !b.freezes {
			b.openSpareTab()
		}
		if isKept {
			return
		}
		defer release()
		if pending.err == nil {
			pending.tab.close()
		}
	})
	return page, err
}

// tabFor hands out the session's own tab, the spare one or a new one.
func (b *Browser) tabFor(v *visit) (*pendingTab, error) {
	kept := b.idle.take(v.req)
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		return nil, errClosed
	}
	if v.resumed = kept != nil; v.resumed {
		pending := &pendingTab{ready: make(chan struct{}), tab: kept}
		close(pending.ready)
		return pending, nil
	}
	if pending := b.spare; pending != nil {
		b.spare = nil
		return pending, nil
	}
	return b.startTab(), nil
}

// inBackground starts work that Close waits for. After Close there is none left to do, and it is not waited for.
// A process that freezes does it at once, since a pause in the middle would look like a stuck Chromium.
func (b *Browser) inBackground(work func()) {
	if b.freezes {
		work()
		return
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.ctx.Err() != nil {
		go work()
		return
	}
	b.background.Go(work)
}

func (b *Browser) discard(t *tab) { b.inBackground(t.close) }

func (b *Browser) openSpareTab() {
	b.mu.Lock()
	defer b.mu.Unlock()
	if b.spare == nil && b.ctx.Err() == nil {
		b.spare = b.startTab()
	}
}

func (b *Browser) startTab() *pendingTab {
	pending := &pendingTab{ready: make(chan struct{})}
	b.background.Go(func() {
		defer close(pending.ready)
		p, err := b.runningProcess()
		if err != nil {
			pending.err = err
			return
		}
		pending.tab, pending.err = openTab(p)
	})
	return pending
}

// sandboxFailure matches Chromium's last words where it may not make namespaces.
var sandboxFailure = regexp.MustCompile(`No usable sandbox|Failed to move to new namespace|SUID sandbox helper|sandbox/linux/`)

func (b *Browser) runningProcess() (*launcher.Process, error) {
	b.launchMu.Lock()
	defer b.launchMu.Unlock()
	if b.process != nil && b.process.IsRunning() {
		return b.process, nil
	}
	program := launcher.Find(b.path)
	if program == "" {
		return nil, ErrNotInstalled
	}
	limit := launcher.MemoryLimit{PerPage: b.maxMemory,
		InAll: b.maxMemory*int64(b.slots.Size()) + b.idle.limits.inAll.bytes}
	p, err := launcher.Start(b.ctx, limit, append(slices.Clip(b.options), chromedp.ExecPath(program))...)
	if err != nil && sandboxFailure.MatchString(err.Error()) {
		return nil, ErrNoSandbox
	} else if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrCannotStart, err)
	}
	b.process = p
	b.background.Go(p.Wait)
	return p, nil
}
