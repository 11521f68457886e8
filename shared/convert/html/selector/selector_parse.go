package selector

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"foura-mcp/shared/convert/html/dom"

	"github.com/andybalholm/cascadia"
)

// Limits on a selector. Each level of parentheses holds a few flags for every element of the page.
const (
	MaxLength        = 1024
	maxSelectorDepth = 5
)

const (
	selectorSpace = " \t\r\n\f"
	combinators   = selectorSpace + ">+~,"
)

// step is one compound selector and the combinator before it: ' ', '>', '+', '~', or ',' for none.
//
// Cascadia matches what an element can answer alone. It would answer the rest by searching the tree
// again for each element, in quadratic time or worse, so those parts are split off.
type step struct {
	combinator byte
	own        cascadia.Sel
	// tag, id and classes stand in for own if that would ask for nothing else, as most do.
	tag, id string
	classes []string
	// attribute is one that own needs, or empty. Most elements lack it, and are spared the mirror.
	attribute string
	// readsText is set if own looks at the element's text.
	readsText, readsLanguage bool
	positions                []position
	nested                   []nestedSelector
}

// position is :nth-child or one of its kin. It matches the places stride*n + offset, counted from 1.
type position struct {
	stride, offset  int
	fromEnd, ofType bool
}

// nestedSelector is a pseudo-class that takes selectors: not, is, where, has or haschild.
type nestedSelector struct {
	name  string
	steps []step
}

func (s nestedSelector) looksAhead() bool { return s.name == "has" || s.name == "haschild" }

// Check reports why Options.Selector would be refused.
func Check(selector string) error {
	_, err := compileSelector(selector)
	return err
}

func compileSelector(selector string) ([]step, error) {
	if len(selector) > MaxLength {
		return nil, fmt.Errorf("invalid selector: longer than %d bytes", MaxLength)
	}
	steps, err := compileSteps(selector, 0, "")
	if err != nil {
		return nil, fmt.Errorf("invalid selector: %w", err)
	}
	return steps, nil
}

// compileSteps splits a list of selectors at its combinators. In a relative list, as :has takes, each
// selector may begin with a combinator, and has the implied one otherwise. It then follows a step for "*".
func compileSteps(selector string, depth int, implied string) ([]step, error) {
	if depth > maxSelectorDepth {
		return nil, errors.New("too many levels of parentheses")
	}
	var steps []step
	for rest := "," + selector; strings.Trim(rest, selectorSpace) != ""; {
		compound := strings.TrimLeft(rest, combinators)
		combinator := strings.Join(strings.Fields(rest[:len(rest)-len(compound)]), "")
		if implied != "" && strings.HasPrefix(combinator, ",") {
			steps = append(steps, step{combinator: ','})
			combinator = (combinator[1:] + implied)[:max(len(combinator)-1, 1)]
		}
		length := indexOutside(compound, combinators)
		if len(combinator) > 1 || length == 0 {
			return nil, errors.New("a combinator or comma lacks a selector on one side")
		}
		next := step{combinator: (combinator + " ")[0]}
		if err := next.compile(compound[:length], depth); err != nil {
			return nil, err
		}
		steps, rest = append(steps, next), compound[length:]
	}
	return steps, nil
}

func (s *step) compile(compound string, depth int) error {
	end := indexOutside(compound, ":")
	own, rest := compound[:end], compound[end:]
	for rest != "" {
		end = 1 + indexOutside(rest[1:], ":.#[")
		part := rest[:end]
		rest = rest[end:]
		isSplitOff, err := s.splitOff(part, depth)
		if err != nil {
			return err
		}
		if !isSplitOff {
			own += part
		}
	}
	if own == "" {
		return nil
	}
	names := strings.Split(own, ".")
	tag, id, hasID := strings.Cut(names[0], "#")
	if (tag == "" || isName(tag) && tag == strings.ToLower(tag)) && (!hasID || isName(id)) &&
		!slices.ContainsFunc(names[1:], func(class string) bool { return !isName(class) }) {
		s.tag, s.id, s.classes = tag, id, names[1:]
		return nil
	}
	if before, test, found := strings.Cut(own, "["); found && !strings.ContainsAny(before, `(\`) {
		if end := strings.IndexAny(test, "]=~|^$*"); end > 0 && isName(test[:end]) {
			s.attribute = strings.ToLower(test[:end])
		}
	}
	var err error
	s.own, err = cascadia.Parse(own)
	return err
}

// isName reports whether text is an identifier that needs no decoding.
func isName(text string) bool {
	for i, c := range []byte(text) {
		if isLetter := 'a' <= c|' ' && c|' ' <= 'z'; !isLetter && c != '_' && (i == 0 || c != '-' && !dom.IsDigit(c)) {
			return false
		}
	}
	return text != ""
}

// splitOff takes a part of a compound selector if it is a pseudo-class that looks at other elements.
func (s *step) splitOff(part string, depth int) (bool, error) {
	name, argument, hasArgument := strings.Cut(part, "(")
	argument, isClosed := strings.CutSuffix(argument, ")")
	name = strings.ToLower(name)
	if name[0] != ':' || hasArgument != isClosed {
		return false, nil
	}
	place := position{offset: 1, fromEnd: strings.Contains(name, "last"), ofType: strings.HasSuffix(name, "type")}
	switch name {
	case ":not", ":is", ":where", ":has", ":haschild":
		implied := map[string]string{":has": " ", ":haschild": ">"}[name]
		steps, err := compileSteps(argument, depth+1, implied)
		s.nested = append(s.nested, nestedSelector{name[1:], steps})
		return true, err
	case ":nth-child", ":nth-last-child", ":nth-of-type", ":nth-last-of-type":
		err := place.parse(argument)
		s.positions = append(s.positions, place)
		return true, err
	case ":only-child", ":only-of-type":
		s.positions = append(s.positions, place, position{offset: 1, fromEnd: true, ofType: place.ofType})
		return !hasArgument, nil
	case ":first-child", ":last-child", ":first-of-type", ":last-of-type":
		s.positions = append(s.positions, place)
		return !hasArgument, nil
	case ":contains", ":containsown", ":matches", ":matchesown", ":empty":
		s.readsText = true
	case ":lang":
		s.readsLanguage = true
	}
	return false, nil
}

var positionFormula = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^([+-]?\d{0,9}n([+-]\d{1,9})?|[+-]?\d{1,9})$`)
})

// parse reads the an+b of :nth-child.
func (p *position) parse(argument string) error {
	formula := strings.ToLower(strings.Join(strings.Fields(argument), ""))
	formula = strings.ReplaceAll(strings.ReplaceAll(formula, "odd", "2n+1"), "even", "2n")
	if !positionFormula().MatchString(formula) {
		return fmt.Errorf("%q is not a position such as 3, odd or 2n+1", argument)
	}
	stride, offset, hasStride := strings.Cut(formula, "n")
	if !hasStride {
		stride, offset = "0", formula
	}
	if strings.Trim(stride, "+-") == "" {
		stride += "1"
	}
	// The pattern has checked both numbers, and an absent offset is 0.
	p.stride, _ = strconv.Atoi(stride)
	p.offset, _ = strconv.Atoi(offset)
	return nil
}

// indexOutside finds the first of chars that is not escaped, quoted or in brackets. Without one it gives the length.
func indexOutside(selector, chars string) int {
	var quote byte
	depth := 0
	for i := 0; i < len(selector); i++ {
		switch c := selector[i]; {
		case c == '\\':
			i += escapeLength(selector[i+1:])
		case quote != 0:
			if c == quote {
				quote = 0
			}
		case depth == 0 && strings.IndexByte(chars, c) >= 0:
			return i
		case c == '"' || c == '\'':
			quote = c
		case c == '[' || c == '(':
			depth++
		case c == ']' || c == ')':
			depth--
		}
	}
	return len(selector)
}

// escapeLength measures what follows a backslash: one character, or up to six hex digits and a space.
func escapeLength(rest string) int {
	digits := min(len(rest)-len(strings.TrimLeft(rest, "0123456789abcdefABCDEF")), 6)
	if digits == 0 || strings.HasPrefix(rest[digits:], " ") {
		return digits + 1
	}
	return digits
}
