package chromium

import (
	"context"
	"time"

	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"
)

// fileChooser is one that the page asked for. Nothing is shown: its field is given a file later, or never.
type fileChooser struct {
	session *chromedp.Target
	page.EventFileChooserOpened
}

// upload gives a file to a file field, to the chooser that a click on the target opens, or to one that is open.
func (v *visit) upload(ctx context.Context, s step) (match, error) {
	w, err := v.current(ctx)
	if err != nil {
		return match{}, err
	}
	if s.Target == "" && w.chooser.Load() != nil {
		found, err := w.find(ctx, step{})
		if err != nil {
			return found, err
		}
		found.Description = "the file chooser"
		return found, v.answerChooser(ctx, s, found)
	}
	found, err := v.locate(ctx, s, func(found match) (string, error) {
		if found.IsFileField {
			return v.giveFile(ctx, s, found)
		}
		return v.clickOn(ctx, s, found)
	})
	if err != nil || found.IsFileField {
		return found, err
	}
	for start := time.Now(); found.window.chooser.Load() == nil; {
		if v.outOfTime() || time.Since(start) >= v.limits.target {
			return found, &StepError{Problem: found.Description + " was clicked, but opened no file chooser"}
		}
		if err := sleep(ctx, pollEvery); err != nil {
			return found, err
		}
	}
	return found, v.answerChooser(ctx, s, found)
}

func (v *visit) answerChooser(ctx context.Context, s step, found match) error {
	failure := &StepError{Problem: "the file chooser belongs to no file field, so it cannot be given a file"}
	chooser := found.window.chooser.Swap(nil)
	if chooser == nil || chooser.BackendNodeID == 0 {
		return failure
	}
	found.frame = &frame{id: chooser.FrameID, session: chooser.session}
	err := found.frame.enter(ctx)
	if err == nil {
		err = found.frame.do(ctx, "adoptTarget") // This installs the scripts.
	}
	if err == nil {
		err = found.frame.doOnNodes(ctx, "adoptTarget", chooser.BackendNodeID)
	}
	obstacle := ""
	if err == nil {
		obstacle, err = v.giveFile(ctx, s, found)
	}
	if isGone(err) || obstacle != "" {
		return failure
	}
	return err
}

func (v *visit) giveFile(ctx context.Context, s step, found match) (obstacle string, err error) {
	err = v.act(ctx, s, found, func() (err error) {
		obstacle, err = call[string](ctx, found.frame, "giveFile", s.File)
		return err
	})
	return obstacle, err
}
