package chromium

import (
	"context"
	"errors"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/dom"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
)

// maxFrames bounds the frames that are read and searched in one page.
const maxFrames = 30

// frame is the document that a window or one of its frames shows now. Calls fail once it is replaced.
type frame struct {
	id      cdp.FrameID
	session *chromedp.Target
	world   runtime.ExecutionContextID

	parent *frame        // nil for the main frame
	index  int           // in the parent's list of frames
	limit  time.Duration // for each call to an inner frame
	// isInSight is set if an inner frame is known to be in the viewport.
	isInSight bool
}

func (f *frame) enter(ctx context.Context) error {
	world, err := cdp.Call(ctx, f.session, page.CreateIsolatedWorld,
		page.CreateIsolatedWorldParams{FrameID: f.id, WorldName: observerWorld})
	f.world = world.ExecutionContextID
	return err
}

func (w *window) main(ctx context.Context) (*frame, error) {
	f := &frame{id: w.mainFrame, session: w.page}
	err := f.enter(ctx)
	if errors.Is(err, chromedp.ErrTargetDetached) {
		w.died() // The event that says so may still be on its way.
	}
	return f, err
}

// frames returns the main frame and then those that a reader can see, each after its parent.
// It also reports whether it had to leave any out.
func (w *window) frames(ctx context.Context) (all []*frame, incomplete bool, err error) {
	main, err := w.main(ctx)
	if err != nil {
		return nil, false, err
	}
	count, err := main.survey(ctx, w.progress.maxBytes)
	if err != nil {
		return nil, false, err
	}
	all, counts := []*frame{main}, []int{count}
	defer func() { w.lastFrames = all }()
	for next := 0; next < len(all); next++ {
		for index := range counts[next] {
			if len(all) > maxFrames {
				return all, true, nil
			}
			child, count, err := w.openChild(ctx, all[next], index)
			if err != nil {
				incomplete = true
				continue
			}
			all, counts = append(all, child), append(counts, count)
		}
	}
	return all, incomplete, ctx.Err()
}

var errFrameStuck = errors.New("the frame does not answer")

// openChild enters one of a frame's frames, and counts the frames in that.
func (w *window) openChild(caller context.Context, parent *frame, index int) (_ *frame, count int, err error) {
	ctx, cancel := context.WithTimeout(caller, w.frameLimit)
	defer cancel()
	element, err := call[*runtime.RemoteObject](ctx, parent, "frameElement", index)
	if err != nil {
		return nil, 0, err
	}
	owner, err := cdp.Call(ctx, parent.session, dom.DescribeNode, dom.DescribeNodeParams{ObjectID: element.ObjectID})
	if err != nil {
		return nil, 0, err
	}
	child := &frame{id: owner.Node.FrameID, parent: parent, index: index, limit: w.frameLimit}
	if w.stuckFrames[child.id] {
		return nil, 0, errFrameStuck
	}
	if err = w.enterChild(ctx, child); err == nil {
		count, err = child.survey(ctx, w.progress.maxBytes)
	}
	w.stuckFrames[child.id] = errors.Is(err, context.DeadlineExceeded) || errors.Is(err, errFrameStuck)
	return child, count, err
}

// enterChild asks again when it gets no answer, since Chromium gives none for a frame that is just changing process.
func (w *window) enterChild(ctx context.Context, child *frame) error {
	for wait := 250 * time.Millisecond; ; wait *= 2 {
		child.session = child.parent.session
		if session, ok := w.remoteFrames.Load(child.id); ok {
			child.session = session.(*chromedp.Target)
		}
		attempt, cancel := context.WithTimeout(ctx, wait)
		err := child.enter(attempt)
		cancel()
		if !errors.Is(err, context.DeadlineExceeded) || ctx.Err() != nil {
			return err
		}
	}
}

// survey shows the scripts the document's closed shadow roots, and counts its frames.
func (f *frame) survey(ctx context.Context, maxBytes int) (frames int, err error) {
	if frames, err = call[int](ctx, f, "survey"); err != nil || frames >= 0 {
		return frames, err
	}
	if err := f.revealClosedRoots(ctx, maxBytes); err != nil {
		return 0, err
	}
	return call[int](ctx, f, "listFrames")
}
