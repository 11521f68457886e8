package chromium

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/keyboard"
)

const (
	// acceptValue, as a click's or a key press's value, accepts the dialogs that the step brings up.
	acceptValue = "accept"
	maxPause    = 30 * time.Second
)

// step is a fetch.Step whose value has been read.
type step struct {
	fetch.Step
	ref    int // the number of the ref that the target is, or zero
	accept bool
	key    keyboard.Stroke // for press
	pause  time.Duration   // for a wait with no target
	offset *aim            // for a drag by so many pixels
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
		steps[i].ref = refIn(steps[i].Target)
		if steps[i].Near != "" && steps[i].Target == "" {
			return nil, fmt.Errorf("step %d (%s) has near, and so needs a target", i+1, given[i].Action)
		}
	}
	return steps, nil
}

func (s *step) parse() error {
	s.Target = strings.TrimSpace(s.Target)
	word := strings.ToLower(strings.TrimSpace(s.Value))
	switch s.Action {
	case fetch.Click, fetch.DoubleClick, fetch.Hover:
		if s.accept = word == acceptValue; word != "" && !s.accept {
			return errors.New(`takes no value but "accept"`)
		}
		return require(s.Target != "", "needs a target")
	case fetch.Type:
		return require(s.Target != "" || s.Value != "", "needs a target, or a value to type at the focus")
	case fetch.Drag:
		s.Value = strings.TrimSpace(s.Value)
		if parts := offsetPattern().FindStringSubmatch(word); parts != nil {
			s.offset = new(aim)
			_, _ = fmt.Sscan(parts[1]+" "+parts[2], &s.offset.X, &s.offset.Y) // The pattern takes only numbers.
		}
		return require(s.Target != "" && word != "",
			"needs a target, and as its value where to drop it: another target, or pixels such as 40,-10")
	case fetch.Back:
		return require(s.Target == "" && word == "", "takes no target and no value")
	case fetch.Upload:
		return require(s.File != nil, "needs a stored URI or a data: URL as its value")
	case fetch.Select:
		return require(s.Target != "" && word != "", "needs the menu as its target and the option as its value")
	case fetch.Press:
		return s.parsePress(word)
	case fetch.Scroll:
		s.Value = word
		_, err := strconv.Atoi(word)
		return require(err == nil || slices.Contains([]string{"", "top", "bottom", "up", "down"}, word),
			"takes top, bottom, up, down or a number of pixels as its value")
	case fetch.Wait:
		return s.parseWait(word)
	}
	return errors.New("is not a known action")
}

var (
	// refPattern also takes a whole entry of the list of controls.
	refPattern = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`^\[?(?:ref=)?e([1-9]\d{0,8})\]?(?:$| [a-z]+ (?:["#]|[a-z][\w-]*(?:\.|$)))`)
	})
	offsetPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^([-+]?\d{1,4}) *, *([-+]?\d{1,4})$`) })
)

// refIn returns the number of the ref that a target is, or zero.
func refIn(target string) (ref int) {
	if parts := refPattern().FindStringSubmatch(target); parts != nil {
		ref, _ = strconv.Atoi(parts[1]) // The pattern takes only what fits.
	}
	return ref
}

// parsePress takes the key from the target when the value is not one.
func (s *step) parsePress(word string) error {
	name := s.Value
	if s.accept = word == acceptValue; s.accept || s.Value == "" {
		name, s.Target = s.Target, ""
	}
	var known bool
	s.key, known = keyboard.Parse(name)
	return require(known, "needs a key as its value, such as Enter, Escape, ArrowDown or Control+a")
}

func (s *step) parseWait(word string) error {
	milliseconds, err := strconv.Atoi(word)
	if s.Target != "" || err != nil {
		s.Target = cmp.Or(s.Target, strings.TrimSpace(s.Value))
		return require(s.Target != "", "needs a target, or milliseconds as its value")
	}
	s.pause = time.Duration(milliseconds) * time.Millisecond
	return require(milliseconds >= 0 && int64(milliseconds) <= maxPause.Milliseconds(),
		fmt.Sprintf("takes 0 to %d milliseconds", maxPause.Milliseconds()))
}

func require(ok bool, problem string) error {
	if ok {
		return nil
	}
	return errors.New(problem)
}
