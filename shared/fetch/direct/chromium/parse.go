package chromium

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"foura-mcp/shared/fetch"
)

const (
	// acceptValue, as a click's or a key press's value, accepts the dialogs that the step brings up.
	acceptValue = "accept"
	maxPause    = 30 * time.Second
)

// step is a fetch.Step whose value has been read.
type step struct {
	fetch.Step
	accept bool
	key    keystroke     // for press
	pause  time.Duration // for a wait with no target
}

// CheckSteps says what is wrong with the first step that no page could take. It quotes no value.
func CheckSteps(steps []fetch.Step) error {
	_, err := parseSteps(steps)
	return err
}

func parseSteps(given []fetch.Step) ([]step, error) {
	steps := make([]step, len(given))
	for i := range given {
		steps[i].Step = given[i]
		if err := steps[i].parse(); err != nil {
			return nil, fmt.Errorf("step %d (%s) %w", i+1, given[i].Action, err)
		}
	}
	return steps, nil
}

func (s *step) parse() error {
	s.Target = strings.TrimSpace(s.Target)
	word := strings.ToLower(strings.TrimSpace(s.Value))
	switch s.Action {
	case fetch.Click:
		if s.accept = word == acceptValue; word != "" && !s.accept {
			return errors.New(`takes no value but "accept"`)
		}
		return require(s.Target != "", "needs a target")
	case fetch.Type:
		return require(s.Target != "", "needs a target")
	case fetch.Select:
		return require(s.Target != "" && word != "", "needs the menu as its target and the option as its value")
	case fetch.Press:
		return s.parsePress(word)
	case fetch.Scroll:
		s.Value = word
		_, err := strconv.Atoi(word)
		return require(err == nil || slices.Contains([]string{"", "top", "bottom", "up", "down"}, word), "takes top, bottom, up, down or a number of pixels as its value")
	case fetch.Wait:
		return s.parseWait(word)
	}
	return errors.New("is not click, type, select, press, scroll or wait")
}

// parsePress takes the key from the target when the value is not one.
func (s *step) parsePress(word string) error {
	name := s.Value
	if s.accept = word == acceptValue; s.accept || s.Value == "" {
		name, s.Target = s.Target, ""
	}
	var known bool
	s.key, known = parseKeystroke(name)
	return require(known, "needs a key as its value, such as Enter, Escape, ArrowDown or Control+a")
}

func (s *step) parseWait(word string) error {
	milliseconds, err := strconv.Atoi(word)
	if s.Target != "" || err != nil {
		s.Target = cmp.Or(s.Target, strings.TrimSpace(s.Value))
		return require(s.Target != "", "needs a target, or milliseconds as its value")
	}
	s.pause = time.Duration(milliseconds) * time.Millisecond
	return require(milliseconds >= 0 && int64(milliseconds) <= maxPause.Milliseconds(), fmt.Sprintf("takes 0 to %d milliseconds", maxPause.Milliseconds()))
}

func require(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}
