package chromium

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/keyboard"
)

func (v *visit) click(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) { return v.clickOn(ctx, s, found) })
}

// clickOn also serves a double click and a hover, which is a click with no press.
func (v *visit) clickOn(ctx context.Context, s step, found match) (obstacle string, err error) {
	at, err := found.aim(ctx, s.Action == fetch.Hover)
	if err != nil || at.Obstacle != "" {
		return at.Obstacle, err
	}
	presses := 1
	switch s.Action {
	case fetch.Hover:
		presses = 0
	case fetch.DoubleClick:
		presses = 2
	}
	return "", v.act(ctx, s, found, func() error { return found.window.click(ctx, at, presses) })
}

// A typing is how a field takes its text.
type typing string

const (
	byKeys    typing = "keys"
	byPasting typing = "paste"
)

// fill replaces the text of its target. With no target, it adds to the text at the caret.
func (v *visit) fill(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		obstacle, err := call[string](ctx, found.frame, "checkField", s.Value)
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		return "", v.act(ctx, s, found, func() error {
			switch how, err := call[typing](ctx, found.frame, "startTyping", s.Value, s.Target != ""); how {
			case byKeys:
				return keyboard.Type(ctx, found.window.page, s.Value)
			case byPasting:
				return found.paste(ctx, s)
			default:
				return err
			}
		})
	})
}

// paste types into a code editor.
func (m match) paste(ctx context.Context, s step) error {
	if s.Target != "" {
		if err := keyboard.Press(ctx, m.window.page, keyboard.SelectAll()); err != nil {
			return err
		}
	}
	if s.Value == "" {
		return keyboard.Type(ctx, m.window.page, "")
	}
	isTaken, err := call[bool](ctx, m.frame, "paste", s.Value)
	if err != nil || isTaken {
		return err
	}
	return send(ctx, m.window.page, input.InsertText, input.InsertTextParams{Text: s.Value})
}

// choose picks an option of a select element. Any other menu is clicked open, and then its option is clicked.
func (v *visit) choose(ctx context.Context, s step) (match, error) {
	var native string // describes the option of a select element
	menu, err := v.locate(ctx, s, func(found match) (string, error) {
		if !found.IsSelect {
			return v.clickOn(ctx, s, found)
		}
		obstacle, err := call[string](ctx, found.frame, "checkOption", s.Value)
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		if native, err = call[string](ctx, found.frame, "describeOption"); err != nil {
			return "", err
		}
		return "", v.act(ctx, s, found, func() error { return found.frame.do(ctx, "chooseOption") })
	})
	if err != nil || menu.IsSelect {
		menu.Description = native + " of " + menu.Description
		return menu, err
	}
	return v.chooseInOpenMenu(ctx, menu, s.Value)
}

func (v *visit) chooseInOpenMenu(ctx context.Context, menu match, words string) (match, error) {
	if err := v.settle(ctx); err != nil {
		return menu, err
	}
	option := step{Step: fetch.Step{Action: optionAction, Target: words}}
	if err := v.filterMenu(ctx, menu, option); err != nil && !isGone(err) {
		return menu, err
	}
	chosen, err := v.click(ctx, option)
	if failure, ok := errors.AsType[*StepError](err); ok {
		failure.Problem = fmt.Sprintf("%s was opened, but its option could not be chosen: %s", menu.Description,
			failure.Problem)
	}
	chosen.Description += " of " + menu.Description
	return chosen, err
}

// optionAction tells js/find.js to look among the options of an open menu.
const optionAction fetch.Action = "option"

// filterMenu types an option's words into an open menu's search box, if it has one and does not show that option.
func (v *visit) filterMenu(ctx context.Context, menu match, option step) error {
	shown, err := menu.window.find(ctx, option)
	if err != nil || shown.Score > 0 && !shown.IsVague {
		return err
	}
	hasFilter, err := call[bool](ctx, menu.frame, "startFiltering")
	if err != nil || !hasFilter {
		return err
	}
	typeWords := func() error { return keyboard.Type(ctx, menu.window.page, option.Target) }
	if err := v.act(ctx, option, menu, typeWords); err != nil {
		return err
	}
	return v.settle(ctx)
}

func (v *visit) press(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (obstacle string, err error) {
		if s.Target != "" {
			obstacle, err = call[string](ctx, found.frame, "focus")
		}
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		return "", v.act(ctx, s, found, func() error { return keyboard.Press(ctx, found.window.page, s.key) })
	})
}

func (v *visit) scroll(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		return "", v.act(ctx, s, found, func() error { return found.frame.do(ctx, "scroll", s.Target != "", s.Value) })
	})
}

// goBack goes to the page before this one. From a popup's first page, that is its opener.
func (v *visit) goBack(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		w := found.window
		history, err := cdp.Call(ctx, w.page, page.GetNavigationHistory, cdp.Empty{})
		if err != nil {
			return "", err
		}
		if history.CurrentIndex < 1 || originOf(history.Entries[history.CurrentIndex-1].URL) == nil {
			if w == v.tab.window {
				return "", &StepError{Problem: "there is no earlier page"}
			}
			v.tab.closePopup(ctx)
			return "", nil
		}
		earlier, left := history.Entries[history.CurrentIndex-1], w.progress.state().id
		if earlier.TransitionType == page.TransitionTypeFormSubmit && w.progress.wasPosted(earlier.URL) {
			return "", &StepError{Problem: "the earlier page answered a form, which going back would send again"}
		}
		return "", v.act(ctx, s, found, func() error {
			err := send(ctx, w.page, page.NavigateToHistoryEntry,
				page.NavigateToHistoryEntryParams{EntryID: earlier.ID})
			// The answer comes before the page starts to move.
			start := time.Now()
			for err == nil && w.progress.state().id == left && time.Since(start) < v.limits.target {
				var shown documentInfo
				shown, err = call[documentInfo](ctx, found.frame, "identify")
				if err != nil || shown.URL == earlier.URL {
					break
				}
				err = sleep(ctx, pollEvery)
			}
			return err
		})
	})
}
