package chromium

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"foura-mcp/shared/base/note"
	"foura-mcp/shared/fetch"
)

// A StepError says why a step, the wait or the screenshot could not be done. It quotes nothing that was typed.
type StepError struct {
	// What names it: `step 2 (click "Next")`, for one.
	What string
	// Problem is a clause, such as `button "Next" is disabled`.
	Problem string
	// Nearest are the controls whose names are most like the target.
	Nearest []string
	// OutOfTime is set if the call's time ran out before the step began.
	OutOfTime bool
}

func (e *StepError) Error() string {
	text := e.What + " failed: " + e.Problem
	if len(e.Nearest) > 0 {
		text += ". The nearest controls are " + strings.Join(e.Nearest, "; ")
	}
	return text
}

func isStepError(err error) bool {
	_, ok := errors.AsType[*StepError](err)
	return ok
}

// labelStepError fills in which part of the request a StepError is about.
func labelStepError(err error, what, target string) error {
	if failure, ok := errors.AsType[*StepError](err); ok {
		failure.What = what
		if target != "" {
			failure.What += fmt.Sprintf(" %.200q", target)
		}
	}
	return err
}

// runSteps waits for the request's WaitFor and takes its steps, up to the first that fails.
func (v *visit) runSteps(ctx context.Context) error {
	if target := strings.TrimSpace(v.req.WaitFor); target != "" {
		v.targetFollows = true // What was asked for is the content, however little it is.
		if _, err := v.runStep(ctx, step{Step: fetch.Step{Action: fetch.Wait, Target: target}}); err != nil {
			return labelStepError(err, "wait_for", target)
		}
	}
	for i, s := range v.steps {
		what := fmt.Sprintf("Step %d, %s", i+1, s.Action)
		if v.outOfTime() {
			late := &StepError{Problem: "the call's time ran out before it", OutOfTime: true}
			return labelStepError(late, what, s.Target)
		}
		v.targetFollows = v.hasTarget(i+1) || s.Action == fetch.Wait && s.Target != ""
		found, err := v.runStep(ctx, s)
		if err != nil {
			return labelStepError(err, what, s.Target)
		}
		v.done = append(v.done, strings.TrimSpace(string(s.Action)+" "+found.subject()))
		if s.Action != fetch.Wait {
			v.noteRemarks(ctx, i+1, found)
		}
	}
	return nil
}

func (v *visit) hasTarget(index int) bool { return index < len(v.steps) && v.steps[index].Target != "" }

// runStep does one step and waits for the page to settle. It returns what the step acted on.
func (v *visit) runStep(ctx context.Context, s step) (match, error) {
	defer v.tab.dialogs.accepting.Store(false)
	found, err := v.perform(ctx, s)
	if err != nil {
		return found, err
	}
	err = v.settle(ctx)
	isPending := v.caveat.Kind == note.StillLoading || v.caveat.Kind == note.Unanswered
	if s.Action == fetch.Wait && s.Target != "" && isPending {
		v.caveat = note.Note{} // What was waited for is there, whatever else is still to come.
	}
	return found, err
}

func (v *visit) perform(ctx context.Context, s step) (match, error) {
	switch s.Action {
	case fetch.Click, fetch.DoubleClick, fetch.Hover:
		return v.click(ctx, s)
	case fetch.Drag:
		return v.drag(ctx, s)
	case fetch.Back:
		return v.goBack(ctx, s)
	case fetch.Upload:
		return v.upload(ctx, s)
	case fetch.Type:
		return v.fill(ctx, s)
	case fetch.Select:
		return v.choose(ctx, s)
	case fetch.Press:
		return v.press(ctx, s)
	case fetch.Scroll:
		return v.scroll(ctx, s)
	}
	if s.Target == "" {
		if !v.waitUntil.IsZero() {
			s.pause = min(s.pause, time.Until(v.waitUntil))
		}
		return match{}, sleep(ctx, s.pause)
	}
	return v.locate(ctx, s, func(found match) (string, error) {
		// What came with the target gets its moment to arrive.
		found.window.progress.startStep()
		return "", found.frame.do(ctx, "afterStep")
	})
}

// act gives the page a step's input. The input is never given twice: losing the document
// on the way is no failure, since that is what a link or a submit button is for.
func (v *visit) act(ctx context.Context, s step, found match, input func() error) error {
	maySubmit := s.Action == fetch.Click || s.Action == fetch.DoubleClick || s.Action == fetch.Press
	for _, f := range found.frames {
		if err := f.do(ctx, "beforeStep", maySubmit); err != nil && f == found.frame {
			return err
		}
	}
	w := found.window
	w.chooser.Store(nil)
	w.progress.startStep()
	w.progress.requests.forget()
	w.frameRequests.forget()
	v.tab.popups.opened.Store(nil)
	v.acted = v.acted || s.Action != fetch.Scroll
	v.tab.dialogs.accepting.Store(s.accept)

	err := input()
	if err == nil && !w.progress.state().navigating {
		err = found.frame.do(ctx, "afterStep", s.Action == fetch.Click)
	}
	if isGone(err) {
		return nil
	}
	return err
}
