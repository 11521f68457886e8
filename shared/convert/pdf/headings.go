package pdf

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"foura-mcp/shared/convert/pdf/layout"
	"foura-mcp/shared/convert/pdf/object"
)

// longestHeading is in bytes.
const longestHeading = 300

// A title is an entry of the outline.
type title struct {
	// key is its text as headingKey gives it.
	key   string
	level int
}

// outlineOf gives the titles that lead to each page.
func outlineOf(file *object.File, catalog *object.Dict) map[*object.Dict][]title {
	first := file.Dict(file.Dict(catalog.Get("Outlines")).Get("First"))
	if first == nil {
		return nil
	}
	named := map[string]object.Value{}
	seen := map[*object.Dict]bool{nil: true}
	readNames(file, file.Dict(file.Dict(catalog.Get("Names")).Get("Dests")), named, seen, 0)
	titles := map[*object.Dict][]title{}
	var descend func(item *object.Dict, level int)
	descend = func(item *object.Dict, level int) {
		for ; !seen[item] && level < object.MaxNesting; item = file.Dict(item.Get("Next")) {
			seen[item] = true
			target := item.Get("Dest")
			if target == nil {
				target = file.Dict(item.Get("A")).Get("D")
			}
			switch name := file.Resolve(target).(type) {
			case string:
				target = named[name]
			case object.Name:
				target = file.Dict(catalog.Get("Dests")).Get(name)
			}
			if wrapper := file.Dict(target); wrapper != nil {
				target = wrapper.Get("D")
			}
			if place := file.Array(target); len(place) > 0 {
				page := file.Dict(place[0])
				titles[page] = append(titles[page], title{headingKey(file.Text(item.Get("Title"))), level})
			}
			descend(file.Dict(item.Get("First")), level+1)
		}
	}
	descend(first, 1)
	return titles
}

// readNames flattens a name tree.
func readNames(file *object.File, node *object.Dict, named map[string]object.Value, seen map[*object.Dict]bool, depth int) {
	if seen[node] || depth > object.MaxNesting {
		return
	}
	seen[node] = true
	for pairs := file.Array(node.Get("Names")); len(pairs) >= 2; pairs = pairs[2:] {
		named[file.Bytes(pairs[0])] = pairs[1]
	}
	for _, kid := range file.Array(node.Get("Kids")) {
		readNames(file, file.Dict(kid), named, seen, depth+1)
	}
}

// headingKey keeps only the letters, since an outline often leaves out a heading's number.
func headingKey(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}

// bodySize is the size of the type in which most of the text is set.
func bodySize(pages []page) float64 {
	amounts := map[float64]int{}
	body := 0.0
	add := func(size float64, text layout.Text) {
		size = math.Round(size*2) / 2
		for _, span := range text {
			amounts[size] += len(span.Text)
		}
		if amounts[size] > amounts[body] {
			body = size
		}
	}
	for _, p := range pages {
		for _, block := range p.blocks {
			if block.Kind == layout.Paragraph {
				add(block.Size, block.Text)
			}
			for _, row := range block.Rows {
				for _, cell := range row {
					add(block.Size, cell.Text)
				}
			}
		}
	}
	return body
}

// headingLevels gives the level of each block of a page that is a heading, and zero for the others.
func headingLevels(p page, body float64) []int {
	levels := make([]int, len(p.blocks))
	// For each title, the block in the largest type wins, since a running head may repeat it.
	best := map[string]int{}
	for i, block := range p.blocks {
		if block.Kind != layout.Paragraph || block.IsBullet() || len(block.Text) > longestHeading {
			continue
		}
		text := block.Text.String()
		if len(text) > longestHeading || !strings.ContainsFunc(text, unicode.IsLetter) || i == 0 && isRunningHead(block, text, body) {
			continue
		}
		levels[i] = levelBySize(block, text, body)
		if len(p.titles) == 0 {
			continue
		}
		// The page may put a word such as "Chapter" or "A.1" before the title, or a description beside it.
		_, unnumbered, _ := strings.Cut(text, " ")
		for _, key := range [...]string{headingKey(text), headingKey(unnumbered), headingKey(block.Label)} {
			if other, found := best[key]; key != "" && (!found || block.Size > p.blocks[other].Size || block.IsBold && !p.blocks[other].IsBold) {
				best[key] = i
			}
		}
	}
	for _, t := range p.titles {
		if i, found := best[t.key]; found {
			levels[i] = t.level
		}
	}
	return levels
}

// isRunningHead reports whether a page's first block is plain type with the page's number at one end.
func isRunningHead(block layout.Block, text string, body float64) bool {
	const largestPlain = 1.05
	_, err := strconv.Atoi(block.Label)
	return block.Label != "" && block.Size < largestPlain*body && !block.IsBold && (err == nil || unicode.IsDigit(rune(text[len(text)-1])))
}

func levelBySize(block layout.Block, text string, body float64) int {
	const title, section, subsection, boldSubsection, longestSentence, fewWords = 1.7, 1.35, 1.15, 1.07, 80, 4
	isSentence := len(text) > longestSentence && strings.HasSuffix(text, ".")
	first, _ := utf8.DecodeRuneInString(text)
	isRestOfSentence := unicode.IsLower(first) && strings.Count(text, " ") > fewWords
	switch ratio := block.Size / body; {
	case isSentence, isRestOfSentence, strings.Count(text, "\n") > 2, strings.Contains(text, " … "), len([]rune(text)) < 2:
		return 0
	case ratio >= title:
		return 1
	case ratio >= section:
		return 2
	case ratio >= subsection, ratio >= boldSubsection && block.IsBold:
		return 3
	}
	return 0
}
