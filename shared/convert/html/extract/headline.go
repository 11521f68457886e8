package extract

import (
	"slices"
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/metadata"
)

// headlineOf returns the heading that names the page, or nil. A site's name and a teaser can be of
// the first rank too, so the best is one that links nowhere and that the title repeats.
func headlineOf(doc *dom.Page) *dom.Node {
	const mostHeadings, unlinkedBonus = 50, 20
	pageTitle := metadata.Title(doc)
	titles := titleLetters(pageTitle + metadata.Value(doc, "og:title"))
	var best *dom.Node
	bestScore, seen := 0, 0
	doc.Body.Walk(unseen, func(n *dom.Node) bool {
		if n.Tag != atom.H1 && n.Tag != atom.H2 && n.Tag != atom.H3 || n.Chars == 0 || n.Chars > dom.LongestHeadline {
			return n.Marked(dom.HoldsHeading|dom.HoldsTeaser) && n.Tag != atom.Nav && n.Tag != atom.Dialog
		}
		if seen++; seen > mostHeadings {
			return false
		}
		letters := titleLetters(n.RawText(dom.Unreadable))
		score := 0
		// A lesser heading must be a good third of the title, since any short word may be in it.
		if strings.Contains(titles, letters) && (n.Tag == atom.H1 || 3*len(letters) > len(pageTitle)) {
			score = len(letters)
		}
		if n.Tag == atom.H1 {
			score = 2*score + 1
			if !n.Marked(dom.HoldsTeaser) {
				score += unlinkedBonus
			}
		}
		if score > bestScore {
			best, bestScore = n, score
		}
		return false
	})
	return best
}

// titleLetters keeps the letters and digits of a title, so that two spellings of it can be compared.
func titleLetters(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) || unicode.IsDigit(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}

// keepHeadline puts the headline before content that lacks it. An article needs none if the title says the same.
func (x *extraction) keepHeadline() {
	if x.headline == nil || x.headline.Tag != atom.H1 || x.headline.Marked(dom.HoldsTeaser) {
		return
	}
	n := x.headline
	for n != nil && n != x.root && !n.Marked(x.omit) {
		n = n.Parent
	}
	isInTitle := strings.Contains(titleLetters(metadata.Title(x.doc)), titleLetters(x.headline.RawText(dom.Unreadable)))
	isLacking := n != x.root && (x.genre != article || !isInTitle) && x.root.Find(x.omit, dom.IsHeadline) == nil
	if isLacking && x.keep(x.headline, missingHeadline) {
		x.before = append(x.before, x.headline)
		if x.genre != article && n == nil {
			x.keepIntroduction()
		}
	}
}

// leadWithHeadings moves a heading before the few words that share its box and its anchor, such as a method's version.
// They would otherwise read as the end of the section before, and be all that the anchor leads to.
func (x *extraction) leadWithHeadings() {
	const longestLabel = 100
	var late []*dom.Node
	x.root.Walk(x.omit, func(n *dom.Node) bool {
		if !n.Is(dom.Heading) {
			return n.Marked(dom.HoldsHeading)
		}
		box := n.Parent
		if n.Chars > 0 && box.Chars > n.Chars && box.Chars-n.Chars <= longestLabel && dom.NextReadable(n) == nil && box.Has("id") &&
			box.Find(dom.Unreadable, dom.OfKind(dom.Heading)) == n {
			late = append(late, n)
		}
		return false
	})
	for _, heading := range late {
		others := slices.DeleteFunc(slices.Collect(heading.Parent.Children(0)), func(n *dom.Node) bool { return n == heading })
		heading.Parent.SetChildren(append([]*dom.Node{heading}, others...)...)
	}
}
