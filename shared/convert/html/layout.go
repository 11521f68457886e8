package html

import (
	"strings"
	"unicode"

	"golang.org/x/net/html/atom"
)

// A pageLayout is what is known of a page while its main content is chosen.
type pageLayout struct {
	// main and headline may be nil.
	body, main, headline *node
	// holdsHeadline is the headline and its ancestors.
	holdsHeadline map[*node]bool
	genre         genre
	// omit is what is being left out so far.
	omit mark
}

func layoutOf(doc *page, genre genre) *pageLayout {
	headline := headlineOf(doc)
	return &pageLayout{
		body: doc.body, main: mainElement(doc.body), headline: headline, holdsHeadline: lineage(headline),
		genre: genre, omit: unreadable | hidden | boilerplate,
	}
}

// mainElement returns the largest element that the page marks as its main content, or nil.
func mainElement(body *node) (main *node) {
	body.walk(unreadable|hidden, func(n *node) bool {
		if n.chars > 0 && isMain(n) && (main == nil || n.chars > main.chars) {
			main = n
		}
		return !n.isText && (main == nil || n.chars > main.chars)
	})
	return main
}

// headlineOf returns the heading that names the page, or nil. A site's name and a teaser can be of
// the first rank too, so the best is one that links nowhere and that the title repeats.
func headlineOf(doc *page) *node {
	const longestHeadline, mostHeadings, unlinkedBonus = 300, 50, 20
	title := doc.title()
	titles := titleLetters(title + doc.meta("og:title"))
	var best *node
	bestScore, seen := 0, 0
	doc.body.walk(unreadable|hidden, func(n *node) bool {
		if n.tag != atom.H1 && n.tag != atom.H2 && n.tag != atom.H3 || n.chars == 0 || n.chars > longestHeadline {
			return n.marked(holdsHeading|holdsTeaser) && n.tag != atom.Nav && n.tag != atom.Dialog
		}
		if seen++; seen > mostHeadings {
			return false
		}
		letters := titleLetters(n.rawText(unreadable))
		score := 0
		// A lesser heading must be a good third of the title, since any short word may be in it.
		if strings.Contains(titles, letters) && (n.tag == atom.H1 || 3*len(letters) > len(title)) {
			score = len(letters)
		}
		if n.tag == atom.H1 {
			score = 2*score + 1
			if !n.marked(holdsTeaser) {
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

func isHeadline(n *node) bool {
	return n.tag == atom.H1 && n.chars > 0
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
func weight(n *node) int32 {
	return n.prose + n.unlinked() + n.linked/5
}

// region is the element that the page marks as main, if that holds a fair share of its text.
// Without one it is the innermost container that holds the headline and nearly all of the text.
func (l *pageLayout) region() *node {
	if l.main != nil {
		share := mainShare
		if l.body.prose-l.main.prose < substantialProse && (l.holdsHeadline[l.main] || l.headline == nil) {
			share = soleMainShare
		}
		if exceeds(weight(l.main), share, weight(l.body)) {
			return l.main
		}
	}
	region := l.body
	for part := l.dominantChild(region); part != nil; part = l.dominantChild(part) {
		if part.tag != atom.Tr && !part.is(tableRowGroup) {
			region = part
		}
	}
	return withTwins(region, l.body, l.omit)
}

// dominantChild returns the child of n that can stand for the page, or nil.
func (l *pageLayout) dominantChild(n *node) *node {
	share := plainShare
	if l.genre == thread {
		share = threadShare
	} else if l.headline != nil {
		share = headlineShare
	}
	var dominant *node
	for child := range n.children(l.omit) {
		switch {
		case exceeds(weight(child), share, weight(l.body)):
			dominant = child
		case child.chars > 0 && isPartOfText(child, l.body.marked(holdsVerbatim)):
			return nil
		}
	}
	if dominant == nil || dominant.isText || isParagraph(dominant) || dominant.tag == atom.Dl || isDataTable(dominant) {
		return nil
	}
	losesHeadline := l.headline != nil && !l.holdsHeadline[dominant] && l.genre != thread
	losesMain := l.main != nil && !dominant.holds(l.main) && !l.holdsHeadline[dominant]
	// An article in a thread is a post, of which the author's box is as much a part as the text.
	losesAuthor := l.genre == thread && isArticle(n)
	if losesHeadline || losesMain || losesAuthor {
		return nil
	}
	return dominant
}

// isPartOfText reports whether an element is too surely content to be cut off for being small.
func isPartOfText(n *node, inManual bool) bool {
	return n.marked(holdsVerbatim) || n.is(heading) || n.tag == atom.Dl || n.tag == atom.P && n.prose > 0 || isNote(n) ||
		inManual && n.marked(holdsHeading|holdsReference) ||
		n.marked(holdsHeading) && n.marked(holdsReference) && n.prose > 0 && !isMostlyLinks(n)
}

// isDataTable tells a table to be read whole from one that lays out a page.
func isDataTable(n *node) bool {
	return n.tag == atom.Table && (hasColumnHeads(n) || n.chars < shortestArticle)
}

// hasColumnHeads tells a table of data, whose cells are content whatever they are called.
func hasColumnHeads(n *node) bool {
	if n.tag != atom.Table || !n.marked(holdsReference) {
		return false
	}
	first := n.find(unreadable, func(part *node) bool { return part.is(tableCell) || part.tag == atom.Table && part != n })
	return first != nil && first.tag == atom.Th
}
