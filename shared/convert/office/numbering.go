package office

import (
	"cmp"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/xmltree"
)

const (
	// listLevels is how many levels a list has.
	listLevels = 9
	// mostLists bounds the lists that are counted, each of which takes about a kilobyte.
	mostLists      = 20_000
	longestPattern = 100
)

// A listLevel says how one level of a list is labelled.
type listLevel struct {
	// format is a kind of numeral, such as lowerRoman. Pattern has %1 to %9 for the levels' numerals, as in "%1.%2".
	format, pattern string
	start           int
	// style is the paragraph style that belongs to this level.
	style string
	// isLegal makes all the numerals of a label Arabic.
	isLegal bool
}

// A list is a set of levels and how far each has counted.
type list struct {
	levels [listLevels]listLevel
	// counts is shared by the lists of one definition, which continue each other.
	counts *[listLevels]count
	// restarts is set for the levels that start afresh when this list first uses them.
	restarts [listLevels]bool
}

type count struct {
	value   int
	started bool
}

// numbering works out the labels of Word's lists, which a file does not hold. Contracts refer to their clauses by them.
type numbering struct{ lists map[string]*list }

func newNumbering(part *xmltree.Node, styles wordStyles) *numbering {
	definitions, linked := map[string]*list{}, map[string]string{}
	for definition := range part.All("abstractNum") {
		if len(definitions) == mostLists {
			break
		}
		id, l := definition.Attr("abstractNumId"), &list{counts: new([listLevels]count)}
		for level := range definition.All("lvl") {
			l.levels[levelIndex(level.Int("ilvl", 0))] = newListLevel(level)
		}
		definitions[id] = l
		if link := definition.Child("numStyleLink"); link != nil {
			linked[id] = styles[link.Attr("val")].list
		}
	}
	definitionOf := map[string]string{}
	for instance := range part.All("num") {
		definitionOf[instance.Attr("numId")] = instance.Child("abstractNumId").Attr("val")
	}
	n := &numbering{lists: map[string]*list{}}
	for instance := range part.All("num") {
		id := instance.Child("abstractNumId").Attr("val")
		definition := definitions[cmp.Or(definitionOf[linked[id]], id)]
		if definition != nil && len(n.lists) < mostLists {
			n.lists[instance.Attr("numId")] = definition.overridden(instance)
		}
	}
	return n
}

func levelIndex(level int) int { return min(max(level, 0), listLevels-1) }

func newListLevel(level *xmltree.Node) listLevel {
	pattern := level.Child("lvlText").Attr("val")
	return listLevel{
		format: level.Find("numFmt").Attr("val"), pattern: pattern[:min(len(pattern), longestPattern)], start: level.Child("start").Int("val", 0),
		style: level.Child("pStyle").Attr("val"), isLegal: readToggle(level.Child("isLgl"), false),
	}
}

func (l list) overridden(instance *xmltree.Node) *list {
	for override := range instance.All("lvlOverride") {
		i := levelIndex(override.Int("ilvl", 0))
		if level := override.Child("lvl"); level != nil {
			l.levels[i] = newListLevel(level)
		}
		if start := override.Child("startOverride"); start != nil {
			l.levels[i].start, l.restarts[i] = start.Int("val", 1), true
		}
	}
	return &l
}

// next counts a paragraph, and returns its marker.
func (n *numbering) next(style wordStyle) marker {
	l := n.lists[style.list]
	if l == nil {
		return marker{}
	}
	i := levelIndex(style.level)
	for candidate, level := range l.levels {
		if style.level < 0 && level.style != "" && level.style == style.id {
			i = candidate
		}
	}
	return l.next(i)
}

// next counts an item of a level, and returns its marker.
func (l *list) next(i int) marker {
	l.advance(i)
	level := l.levels[i]
	if level.format == "bullet" {
		return marker{level: i + 1}
	}
	label := level.pattern
	for outer := range i + 1 {
		format := l.levels[outer].format
		if level.isLegal {
			format = "decimal"
		}
		label = strings.ReplaceAll(label, "%"+strconv.Itoa(outer+1), numeral(l.counts[outer].value, format))
	}
	return numberedMarker(i+1, strings.TrimSpace(label), l.counts[i].value)
}

func (l *list) advance(i int) {
	if l.restarts[i] {
		l.counts[i], l.restarts[i] = count{}, false
	}
	if l.counts[i].started {
		l.counts[i].value++
	}
	// A level that was skipped counts as having had its first item.
	for outer := range i + 1 {
		if !l.counts[outer].started {
			l.counts[outer] = count{value: l.levels[outer].start, started: true}
		}
	}
	clear(l.counts[i+1:])
}

// numberedMarker leaves the label to Markdown if that would write the same.
func numberedMarker(level int, label string, value int) marker {
	switch {
	case label == "":
		return marker{}
	case label == strconv.Itoa(value)+"." && value > 0:
		return marker{level: level, label: label, number: value}
	}
	return marker{level: level, label: label}
}

// writtenMarker takes a label as an RTF file spells it out. One without a digit or a letter of its own is a bullet.
func writtenMarker(level int, label string) marker {
	if label == "o" || !strings.ContainsFunc(label,
		func(c rune) bool { return unicode.In(c, unicode.Letter, unicode.Digit) }) {
		return marker{level: level}
	}
	value, _ := strconv.Atoi(strings.TrimSuffix(label, ".")) // Any other label is 0.
	return numberedMarker(level, label, value)
}

// numeral writes a number in one of Word's formats. Those of other scripts become Arabic numerals.
func numeral(value int, format string) string {
	switch {
	case format == "none", format == "bullet":
		return ""
	case value < 1 || value > document.LargestRoman:
	case format == "decimalZero":
		return fmt.Sprintf("%02d", value)
	case format == "lowerLetter":
		return strings.Repeat(string(rune('a'+(value-1)%letters)), 1+(value-1)/letters)
	case format == "upperLetter":
		return strings.ToUpper(numeral(value, "lowerLetter"))
	case format == "lowerRoman":
		return strings.ToLower(document.Roman(value))
	case format == "upperRoman":
		return document.Roman(value)
	}
	return strconv.Itoa(value)
}
