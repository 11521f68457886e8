package pdf

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/lazy"
	"foura-mcp/shared/convert/pdf/layout"
)

var (
	numberInText = lazy.Regexp(`\d{1,5}`)
	// loneNumber matches "7", "- 7 -", "Page 7 of 12" and "7 / 12".
	loneNumber = lazy.Regexp(`(?i)^[-–—\[( ]*(page|p\.|seite|página|pagina)? ?\d{1,5}` +
		`( ?(/|of|von|de|sur|di) ?\d+)?[-–—\]). ]*$`)
)

// A runningKey is the same for the running heads of different pages.
type runningKey struct {
	// text lacks the page's number, which is offset more than its place in the file.
	text   string
	offset int
	height int
}

// runningKeys gives a key for a block as it is, and one for each number in it that could be the page's.
func runningKeys(block layout.Block, pageNumber int, body bodyStyle) []runningKey {
	const longest, mostLines, furthestOffset, heightStep, mostNumbers = 200, 3, 40, 6, 8
	if !block.InMargin || block.Kind != layout.Paragraph || block.Lines > mostLines || block.Level > 0 ||
		block.Size >= sectionSize*body.size || len(block.Text) > longest {
		return nil
	}
	text, height := block.Marker+block.Text.String(), int(math.Round(block.Y1/heightStep))
	if len(text) > longest {
		return nil
	}
	keys := []runningKey{{text: text, height: height}}
	for _, at := range numberInText().FindAllStringIndex(text, mostNumbers) {
		number, _ := strconv.Atoi(text[at[0]:at[1]])
		before, offset := strings.ToLower(text[:at[0]]), number-pageNumber
		isAtEnd := at[0] == 0 || at[1] == len(text)
		// In "Invoice 1002" or "Question 2", a number that counts up is content.
		isPageNumber := loneNumber().MatchString(text) || strings.HasSuffix(before, "page ") ||
			isAtEnd && (block.Label != "" || strings.ContainsAny(text, "|•·")) && (!block.IsBold || offset < furthestOffset)
		if isPageNumber {
			keys = append(keys, runningKey{text[:at[0]] + "#" + text[at[1]:], offset, height})
		}
	}
	return keys
}

// dropRunningHeads keeps only the first of the lines that recur in the margins, and no page number that stands alone.
func dropRunningHeads(pages []page, body bodyStyle) {
	const enough = 3
	counts := map[runningKey]int{}
	for _, p := range pages {
		onPage := map[runningKey]bool{}
		for _, block := range p.blocks {
			for _, key := range runningKeys(block, p.number, body) {
				counts[key] += count(!onPage[key])
				onPage[key] = true
			}
		}
	}
	given := map[string]bool{}
	for i := range pages {
		p := &pages[i]
		if !slices.ContainsFunc(p.blocks, func(b layout.Block) bool { return !b.InMargin }) {
			continue // Its only line is its content.
		}
		for j := range p.blocks {
			block := &p.blocks[j]
			for _, key := range runningKeys(*block, p.number, body) {
				if counts[key] < max(min(enough, len(pages)), 2) {
					continue
				}
				if given[key.text] || key.text != block.Text.String() && loneNumber().MatchString(block.Text.String()) {
					block.Text = nil
				}
				// What is left of it is no heading.
				given[key.text], block.IsAside = true, block.Size < subsectionSize*body.size
				break
			}
		}
		p.blocks = slices.DeleteFunc(p.blocks, func(b layout.Block) bool {
			return b.Kind == layout.Paragraph && b.Text == nil
		})
	}
}
