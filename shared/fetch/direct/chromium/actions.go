package chromium

import (
	"context"
	"errors"
	"fmt"

	"foura-mcp/shared/fetch"
)

func (v *visit) click(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) { return v.clickOn(ctx, s, found) })
}

func (v *visit) clickOn(ctx context.Context, s step, found match) (obstacle string, err error) {
	at, err := found.aim(ctx)
	if err != nil || at.Obstacle != "" {
		return at.Obstacle, err
	}
	return "", v.act(ctx, s, found, func() error { return found.window.click(ctx, at) })
}

func (v *visit) fill(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		obstacle, err := call[string](ctx, found.frame, "checkField", s.Value)
		if err != nil || obstacle != "" {
			return obstacle, err
		}
		return "", v.act(ctx, s, found, func() error {
			needsKeys, err := call[bool](ctx, found.frame, "startTyping", s.Value)
			if err != nil || !needsKeys {
				return err
			}
			return found.window.typeText(ctx, s.Value)
		})
	})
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
		failure.Problem = fmt.Sprintf("%s was opened, but its option could not be chosen: %s", menu.Description, failure.Problem)
	}
	chosen.Description += " of " + menu.Description
	return chosen, err
}

// optionAction tells js/find.js to look among the options of an open menu.
const optionAction fetch.Action = "option"

// filterMenu types an option's words into an open menu's search box, if it has one and does not show that option.
func (v *visit) filterMenu(ctx context.Context, menu match, option step) error {
	shown, err := menu.window.find(ctx, option)
	if err != nil || shown.Score > 0 && !shown.Ambiguous {
		return err
	}
	hasFilter, err := call[bool](ctx, menu.frame, "startFiltering")
	if err != nil || !hasFilter {
		return err
	}
	if err := v.act(ctx, option, menu, func() error { return menu.window.typeText(ctx, option.Target) }); err != nil {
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
		return "", v.act(ctx, s, found, func() error { return found.window.press(ctx, s.key) })
	})
}

func (v *visit) scroll(ctx context.Context, s step) (match, error) {
	return v.locate(ctx, s, func(found match) (string, error) {
		return "", v.act(ctx, s, found, func() error { return found.frame.do(ctx, "scroll", s.Target != "", s.Value) })
	})
}
