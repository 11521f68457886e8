package html

import (
	"strings"

	"golang.org/x/net/html/atom"
)

// strayPrices is how many prices beside an article are advertisements. More make the page a shop.
const strayPrices = 2

// mainContent gives an article's running text, and of any other page the region that holds its
// substance. In doubt it gives the region, since lost content costs more than clutter.
func mainContent(doc *page, genre genre) scope {
	body := doc.body
	revealContent(body)
	layout := layoutOf(doc, genre)
	layout.markPurposes()
	layout.restoreIfGutted()
	if genre == undeclared || genre == merchandise {
		keepFirstPrice(body)
	}
	if genre == undeclared {
		keepListedPrices(body)
	}
	if genre == merchandise {
		layout.markOtherProducts()
	}
	prices := layout.weighDiscussion()
	if body.chars == 0 {
		return scope{roots: []*node{body}, omit: unreadable}
	}

	root := layout.region()
	var text *node
	if layout.genre == article || layout.genre == undeclared && prices == 0 && !root.marked(holdsVerbatim) {
		text = layout.runningText()
	}
	if text != nil && !layout.isShopsText(text, prices) && (layout.genre == article || !isManual(text)) {
		root = layout.wholeArticle(text)
		layout.omit |= aside
	} else {
		measure(root, unreadable|hidden)
		acquit(root, root != body)
	}
	if layout.genre == thread {
		clarifyPosts(root, layout.omit)
	}
	measure(root, layout.omit)
	tidy(root, layout.omit)
	measure(root, layout.omit)
	dropRepeats(root, layout.omit)
	if layout.lacksHeadline(root, doc.title()) {
		return scope{roots: []*node{layout.headline, root}, omit: layout.omit}
	}
	return scope{roots: []*node{root}, omit: layout.omit}
}

// isShopsText reports whether running text is only a part of what a page sells, given the prices on the whole page.
// Blog software calls every page an article, a product's too.
func (l *pageLayout) isShopsText(text *node, prices int) bool {
	own := countPrices(text, l.omit)
	if prices-own > strayPrices {
		return true
	}
	var product *node
	for n := text; n != l.body.parent; n = n.parent {
		if isCalled(n, "product") {
			product = n
		}
	}
	return product != nil && countPrices(product, l.omit) > own
}

// lacksHeadline reports whether the content needs the headline put before it. An article does not
// if the result's title says the same.
func (l *pageLayout) lacksHeadline(root *node, title string) bool {
	if l.headline == nil || l.headline.tag != atom.H1 || l.headline.marked(holdsTeaser) {
		return false
	}
	n := l.headline
	for n != nil && n != root && !n.marked(l.omit) {
		n = n.parent
	}
	isInTitle := strings.Contains(titleLetters(title), titleLetters(l.headline.rawText(unreadable)))
	return n != root && (l.genre != article || !isInTitle) && root.find(l.omit, isHeadline) == nil
}

// weighDiscussion decides whether readers' comments are left out, and measures the body accordingly.
// They are an appendix to an article or a product, and anywhere else may be the point.
// It returns the number of prices outside them.
func (l *pageLayout) weighDiscussion() (prices int) {
	measure(l.body, l.omit)
	allProse := l.body.prose
	measure(l.body, l.omit|discussion)
	prices = countPrices(l.body, l.omit|discussion)
	isShop := prices > 0 && !l.body.marked(holdsVerbatim)
	isAppendix := l.body.prose >= shortestArticle && (l.genre == article || isShop)
	if l.genre != thread && (isAppendix || allProse == l.body.prose) {
		l.omit |= discussion
	} else {
		l.genre = thread
		measure(l.body, l.omit)
	}
	return prices
}

// isManual reports whether an element has the code or terms of documentation, of which every part counts.
func isManual(n *node) bool {
	return n.marked(holdsVerbatim) || n.find(unreadable|hidden|boilerplate, tagged(atom.Dt, atom.Code)) != nil
}

// isSetPiece reports whether an element makes sense only as a whole.
func isSetPiece(n *node) bool {
	return isCode(n) || hasColumnHeads(n)
}

// tidy opens what the content hides, if that is prose or code, and drops its buttons and hidden labels.
func tidy(root *node, omit mark) {
	const longestButton, leastProse = 25, 0.7
	root.walk(omit&^hidden, func(n *node) bool {
		switch {
		case n.marked(hidden):
			isText := exceeds(n.prose, leastProse, n.chars) || n.is(block) && n.marked(holdsVerbatim)
			if n.tag == atom.Noscript || !isText || isLandmark(n) || isStatusMessage(n) {
				return false
			}
			n.marks &^= hidden
		case n.chars > 0 && hasHidingClass(classOf(n)) && (isStatusMessage(n) || isBareLabel(n, omit)):
			n.marks |= boilerplate | dispensable
			return false
		case n.tag == atom.Button:
			// A row of empty buttons would each search the rest of the row for a panel.
			isTitle := n.marked(holdsHeading) || n.parent.is(heading) || n.chars > 0 && opensPanel(n)
			if n.chars < longestButton && !isTitle && countPrices(n, omit) == 0 {
				n.marks |= boilerplate
			}
			return false
		}
		return !isSetPiece(n)
	})
}

// isStatusMessage reports whether a hidden element waits for a script to show it when something
// happens. Until then it is not true, as "This topic has been deleted" is not.
func isStatusMessage(n *node) bool {
	const longestMessage = 300
	return n.chars <= longestMessage && !n.marked(holdsVerbatim) && (n.attr("role") == "alert" || isCalled(n, "alert", "error", "notice", "success", "toast"))
}

// hasHidingClass knows the classes of Bootstrap and Tailwind that hide an element on every size of screen.
func hasHidingClass(classes string) bool {
	if !strings.Contains(classes, "hidden") && !strings.Contains(classes, "d-none") {
		return false
	}
	hides := false
	for class := range strings.FieldsSeq(classes) {
		switch {
		case class == "hidden", class == "d-none":
			hides = true
		case strings.Contains(class, ":"), strings.HasPrefix(class, "d-") && strings.Count(class, "-") > 1 && !strings.HasPrefix(class, "d-inline"):
			return false // Such as "md:block" and "d-md-block".
		}
	}
	return hides
}

// isBareLabel reports whether an element is a few words, with no link, heading or price among them.
func isBareLabel(n *node, omit mark) bool {
	// Some sites call "hidden" the words in a line that are meant for screen readers.
	isSpoken := !n.is(block) && !strings.Contains(classOf(n), "d-none")
	return !isSpoken && n.chars < shortestProse && n.linked == 0 && !n.marked(facts) && !n.is(tableCell) && countPrices(n, omit) == 0
}
