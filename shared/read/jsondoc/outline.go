package jsondoc

import (
	"context"
	"fmt"
	"math"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
)

const (
	deepestShape = 10
	mostShapes   = 20_000
	// An object is a table of like values if it has over manyKeys of one kind, or over mostKeys of any.
	manyKeys, mostKeys = 40, 150
	keysShown          = 3
	longestExample     = 40
	longestKey         = 100
)

// A shape sums up all the values at one path, where the elements of an array share a path.
type shape struct {
	path   string
	parent *shape
	kinds  []rawjson.Kind
	// values counts them all, and objects those whose members have shapes of their own.
	values, objects int
	example         string
	// shortest and longest are the lengths of the arrays, and widest is that of the largest table.
	shortest, longest, widest int
	someKeys                  []string

	children []*shape
	byName   map[string]*shape
	// each is the shape of an array's elements and of a table's values.
	each *shape
	// isShown is set once the shape's line has found room, and hasMore if it has children that got no shape.
	isShown, hasMore bool
}

// Outline describes the document in at most limit characters: a line for each path, with its type and an example.
// The outer paths get room first. isWhole reports that none was left out.
func (d Document) Outline(ctx context.Context, limit int) (lines []string, isWhole bool) {
	return d.outline(&survey{ctx: ctx, shapesLeft: mostShapes, sampled: math.MaxInt}, limit)
}

// Sketch is an Outline that looks into only the first elements of a long array, and so is quick.
func (d Document) Sketch(ctx context.Context, limit int) (lines []string, isWhole bool) {
	return d.outline(&survey{ctx: ctx, shapesLeft: mostShapes, sampled: 2000}, limit)
}

func (d Document) outline(survey *survey, limit int) (lines []string, isWhole bool) {
	root := &shape{}
	if survey.add(root, d, 0); survey.ctx.Err() != nil {
		return nil, false
	}
	isWhole = true
	for queue := []*shape{root}; len(queue) > 0; queue = queue[1:] {
		next := queue[0]
		if limit -= chars.Count([]byte(next.line())) + len("\n"); limit < 0 && next != root {
			return root.lines(nil), false
		}
		next.isShown, isWhole = true, isWhole && !next.hasMore
		queue = append(queue, next.children...)
	}
	return root.lines(nil), isWhole
}

type survey struct {
	ctx        context.Context
	shapesLeft int
	// sampled is how many children of one value are looked into.
	sampled int
}

func (v *survey) add(s *shape, value Document, depth int) {
	kind := value.Kind()
	if s.values++; !slices.Contains(s.kinds, kind) {
		s.kinds = append(s.kinds, kind)
		if kind == rawjson.KindArray {
			s.shortest = len(value.Text)
		}
	}
	if !value.isContainer() {
		if kind != rawjson.KindNull && (s.example == "" || s.example == `""`) {
			s.example = exampleOf(value.Text)
		}
		return
	}
	isTable, count := kind == rawjson.KindObject && isTable(value), 0
	for name, child := range value.Children() {
		if count++; count%1024 == 0 && v.ctx.Err() != nil {
			return
		}
		if count > v.sampled {
			s.hasMore = true
			continue
		}
		if isTable && len(s.someKeys) < keysShown {
			s.someKeys = append(s.someKeys, exampleOf(name))
		}
		if isTable {
			name = nil
		}
		if place := v.childOf(s, name, depth); place != nil {
			v.add(place, child, depth+1)
		}
	}
	switch {
	case kind == rawjson.KindArray:
		s.shortest, s.longest = min(s.shortest, count), max(s.longest, count)
	case isTable:
		s.widest = max(s.widest, count)
	default:
		s.objects++
	}
}

// childOf returns the shape of a member, or for a nil name that of each element. It is nil past a limit.
func (v *survey) childOf(s *shape, name rawjson.Value, depth int) *shape {
	known := s.each
	if name != nil {
		known = s.byName[string(name)]
	}
	if known != nil {
		return known
	}
	if depth == deepestShape || v.shapesLeft == 0 || len(s.children) > mostKeys {
		s.hasMore = true
		return nil
	}
	v.shapesLeft--
	child := &shape{parent: s, path: shownPath(s.path) + "[]"}
	s.children = append(s.children, child)
	if name == nil {
		s.each = child
		return child
	}
	if s.byName == nil {
		s.byName = map[string]*shape{}
	}
	child.path, s.byName[string(name)] = memberPath(s.path, chars.Clip(name.Text(), longestKey)), child
	return child
}

// isTable reports whether an object's keys are data, such as the paths of an API, and not the names of fields.
func isTable(object Document) bool {
	// Most objects are too short to be one, which spares reading them twice.
	if len(object.Text) < manyKeys*len(`"a":1,`) {
		return false
	}
	count, isAlike := 0, true
	var first rawjson.Kind
	for _, child := range object.Children() {
		if count++; count == 1 {
			first = child.Kind()
		}
		// A wide row of a CSV file has only strings, and its keys are what a program needs.
		if isAlike = isAlike && child.Kind() == first && child.isContainer(); count > mostKeys {
			return true
		}
	}
	return isAlike && count > manyKeys
}

func exampleOf(scalar rawjson.Value) string {
	if scalar.Kind() == rawjson.KindString {
		return string(rawjson.String(chars.Clip(scalar.Text(), longestExample)))
	}
	return chars.Clip(string(scalar), longestExample)
}

func (s *shape) line() string {
	var kinds []string
	for _, kind := range s.kinds {
		switch {
		case kind == rawjson.KindArray && s.shortest == s.longest:
			kinds = append(kinds, fmt.Sprintf("array of %d", s.longest))
		case kind == rawjson.KindArray:
			kinds = append(kinds, fmt.Sprintf("array of %d to %d", s.shortest, s.longest))
		case kind == rawjson.KindObject && s.widest > 0:
			kinds = append(kinds, fmt.Sprintf("object of %d keys (%s, …)", s.widest, strings.Join(s.someKeys, ", ")))
		default:
			kinds = append(kinds, string(kind))
		}
	}
	line := strings.TrimSpace(shownPath(s.path) + " " + strings.Join(kinds, " or ") + " " + s.example)
	if p := s.parent; p != nil && p.each != s && s.values < p.objects {
		line += fmt.Sprintf(" (in %d of %d)", s.values, p.objects)
	}
	return line
}

func (s *shape) lines(lines []string) []string {
	if !s.isShown {
		return lines
	}
	lines = append(lines, s.line())
	for _, child := range s.children {
		lines = child.lines(lines)
	}
	return lines
}
