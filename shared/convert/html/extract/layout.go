package extract

import (
	"strings"
	"unicode"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// A pageLayout is what is known of a page while its main content is chosen.
type pageLayout struct {
	// main and headline may be nil.
	body, main, headline *dom.Node
	// holdsHeadline is the headline and its ancestors.
	holdsHeadline map[*dom.Node]bool
	genre         genre
	// omit is what is being left out so far.
	omit dom.Mark
}

func layoutOf(doc *dom.Page, genre genre) *pageLayout {
	headline := headlineOf(doc)
	return &pageLayout{
		body: doc.Body, main: mainElement(doc.Body), headline: headline, holdsHeadline: dom.Lineage(headline),
		genre: genre, omit: dom.Unreadable | dom.Hidden | boilerplate,
	}
}

// mainElement returns the largest element that the page marks as its main content, or nil.
func mainElement(body *dom.Node) (main *dom.Node) {
	body.Walk(dom.Unreadable|dom.Hidden, func(n *dom.Node) bool {
		if n.Chars > 0 && isMain(n) && (main == nil || n.Chars > main.Chars) {
			main = n
		}
		return !n.IsText && (main == nil || n.Chars > main.Chars)
	})
	return main
}

// longestHeadline is the size from which a heading lacks its end tag.
const longestHeadline = 300

// headlineOf returns the heading that names the page, or nil. A site's name and a teaser can be of
// the first rank too, so the best is one that links nowhere and that the title repeats.
func headlineOf(doc *dom.Page) *dom.Node {
	const mostHeadings, unlinkedBonus = 50, 20
	pageTitle := Title(doc)
	titles := titleLetters(pageTitle + meta(doc, "og:title"))
	var best *dom.Node
	bestScore, seen := 0, 0
	doc.Body.Walk(dom.Unreadable|dom.Hidden, func(n *dom.Node) bool {
		if n.Tag != atom.H1 && n.Tag != atom.H2 && n.Tag != atom.H3 || n.Chars == 0 || n.Chars > longestHeadline {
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

func isHeadline(n *dom.Node) bool {
	return n.Tag == atom.H1 && n.Chars > 0
}

// The shares of a page's weight that make an element its region.
const (
	// soleMainShare is for a main element with no prose outside it, and mainShare for any other.
	soleMainShare = 0.1
	mainShare     = 0.45
	headlineShare = 0.8
	// plainShare is for a page with no headline. A thread needs more, since one post can be most of it.
	plainShare  = 0.9
	threadShare = 0.95
)

// weight counts prose twice, and links for little.
func weight(n *dom.Node) int32 {
	return n.Prose + n.Unlinked() + n.Linked/5
}

// region is the element that the page marks as main, if that holds a fair share of its text.
// Without one it is the innermost container that holds the headline and nearly all of the text.
func (l *pageLayout) region() *dom.Node {
	if l.main != nil {
		share := mainShare
		if l.body.Prose-l.main.Prose < substantialProse && (l.holdsHeadline[l.main] || l.headline == nil) {
			share = soleMainShare
		}
		if dom.Exceeds(weight(l.main), share, weight(l.body)) {
			return l.main
		}
	}
	region := l.body
	for part := l.dominantChild(region); part != nil; part = l.dominantChild(part) {
		if part.Tag != atom.Tr && !part.Is(dom.TableRowGroup) {
			region = part
		}
	}
	return withTwins(region, l.body, l.omit)
}

// dominantChild returns the child of n that can stand for the page, or nil.
func (l *pageLayout) dominantChild(n *dom.Node) *dom.Node {
	share := plainShare
	if l.genre == thread {
		share = threadShare
	} else if l.headline != nil {
		share = headlineShare
	}
	var dominant *dom.Node
	for child := range n.Children(l.omit) {
		switch {
		case dom.Exceeds(weight(child), share, weight(l.body)):
			dominant = child
		case child.Chars > 0 && isPartOfText(child, l.body.Marked(dom.HoldsVerbatim)):
			return nil
		}
	}
	if dominant == nil || dominant.IsText || isParagraph(dominant) || dominant.Tag == atom.Dl || isDataTable(dominant) {
		return nil
	}
	losesHeadline := l.headline != nil && !l.holdsHeadline[dominant] && l.genre != thread
	losesMain := l.main != nil && !dominant.Holds(l.main) && !l.holdsHeadline[dominant]
	// An article in a thread is a post, of which the author's box is as much a part as the text.
	losesAuthor := l.genre == thread && isArticle(n)
	if losesHeadline || losesMain || losesAuthor {
		return nil
	}
	return dominant
}

// isPartOfText reports whether an element is too surely content to be cut off for being small.
func isPartOfText(n *dom.Node, inManual bool) bool {
	return n.Marked(dom.HoldsVerbatim) || n.Is(dom.Heading) || n.Tag == atom.Dl || n.Tag == atom.P && n.Prose > 0 || isNote(n) ||
		inManual && n.Marked(dom.HoldsHeading|dom.HoldsReference) ||
		n.Marked(dom.HoldsHeading) && n.Marked(dom.HoldsReference) && n.Prose > 0 && !isMostlyLinks(n)
}

// isDataTable tells a table to be read whole from one that lays out a page.
func isDataTable(n *dom.Node) bool {
	return n.Tag == atom.Table && (hasColumnHeads(n) || n.Chars < shortestArticle)
}

// hasColumnHeads tells a table of data, whose cells are content whatever they are called.
func hasColumnHeads(n *dom.Node) bool {
	if n.Tag != atom.Table || !n.Marked(dom.HoldsReference) {
		return false
	}
	first := n.Find(dom.Unreadable, func(part *dom.Node) bool { return part.Is(dom.TableCell) || part.Tag == atom.Table && part != n })
	return first != nil && first.Tag == atom.Th
}
