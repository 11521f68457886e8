package extract

import (
	"cmp"
	"regexp"
	"strings"
	"sync"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// This file keeps the line that says how long a list is, without which one page of it looks like the whole.

// countPhrase matches "1-25 of 312", "1-25/312", "Page 2 of 9", "97 results" and "Results: 97".
var countPhrase = sync.OnceValue(func() *regexp.Regexp {
	nouns := strings.Join(resultWords, "|")
	return regexp.MustCompile(`(?i)\d (` + strings.Join(ofWords, "|") + `) (\pL+ )?\d|\d ?[-–] ?\d+ ?/ ?\d|\d\+? ?(` + nouns + `)|(` + nouns + `)\pL* ?[:(] ?\d`)
})

// tallyPhrase matches "44 Open 1 Closed".
var tallyPhrase = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`^(\d[\d,.]*[kKM]? \pL{3,} ?){2,4}$`) })

// isTally knows the few counts by state or kind that a forge writes as links.
func isTally(n *dom.Node) bool {
	const shortest, longest = 8, 60
	if n.IsText || n.Chars < shortest || n.Chars > longest || n.Marked(dom.HoldsField) {
		return false
	}
	text := dom.OneLine(n.RawText(unseen))
	return text != "" && '0' <= text[0] && text[0] <= '9' && tallyPhrase().MatchString(text)
}

// keepCount cuts a list's toolbar or pager down to the line that says how long the list is.
func (x *extraction) keepCount(box *dom.Node) bool {
	if !isPager(box) && !dom.IsCalled(box, controlWords...) && !isFilter(box) || x.genre == merchandise ||
		dom.IsCalled(box, carouselWords...) {
		return false
	}
	line := cmp.Or(countIn(box), box.Find(unseen, isTally))
	if line == nil || !x.applies(resultCount) {
		return false
	}
	x.cutDown(box, resultCount, besideCount, line)
	keepsLinks := isTally(line)
	for part := range line.Children(unseen) {
		if isListControl(part) && !keepsLinks {
			x.drop(part, besideCount)
		} else {
			x.keep(part, resultCount)
		}
	}
	return true
}

func isPager(n *dom.Node) bool {
	return dom.IsCalled(n, pagerWords...) || dom.HasWord(n.Attr("aria-label"), pagerWords...)
}

func isListControl(n *dom.Node) bool {
	return n.Tag == atom.Label || n.Is(dom.List) || isControl(n) || n.Linked > 0 || n.Marked(dom.HoldsField|dom.HoldsButton)
}

// countIn returns the first innermost element whose own words are a count, or nil.
func countIn(n *dom.Node) *dom.Node {
	const longestCount = 80
	var words strings.Builder
	for part := range n.Children(unseen) {
		if part.Unlinked() == 0 && !part.IsText || part.Tag == atom.Label || part.Tag == atom.Li || isControl(part) {
			continue
		}
		if line := countIn(part); line != nil {
			return line
		}
		if n.Unlinked() <= longestCount && !isListControl(part) {
			words.WriteString(part.RawText(unseen) + " ")
		}
	}
	if !strings.ContainsAny(words.String(), "0123456789") || !countPhrase().MatchString(dom.OneLine(words.String())) {
		return nil
	}
	return n
}
