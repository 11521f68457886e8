// Package extract says what a page is: its main content, its metadata, and whether it is a shell or a bot check.
package extract

import (
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// strayPrices is how many prices beside an article are advertisements. More make the page a shop.
const strayPrices = 2

// mainContent gives an article's running text, and of any other page the region that holds its
// substance. In doubt it gives the region, since lost content costs more than clutter.
func mainContent(doc *dom.Page, genre genre) dom.Scope {
	body := doc.Body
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
	if body.Chars == 0 {
		return dom.Scope{Roots: []*dom.Node{body}, Omit: dom.Unreadable}
	}

	root := layout.region()
	var text *dom.Node
	if layout.genre == article || layout.genre == undeclared && prices == 0 && !root.Marked(dom.HoldsVerbatim) {
		text = layout.runningText()
	}
	if text != nil && !layout.isShopsText(text, prices) && (layout.genre == article || !isManual(text)) {
		root = layout.wholeArticle(text)
		layout.omit |= aside
	} else {
		dom.Measure(root, dom.Unreadable|dom.Hidden)
		acquit(root, root != body)
	}
	if layout.genre == thread {
		clarifyPosts(root, layout.omit)
	}
	dom.Measure(root, layout.omit)
	tidy(root, layout.omit)
	dom.Measure(root, layout.omit)
	dropRepeats(root, layout.omit)
	if layout.lacksHeadline(root, Title(doc)) {
		return dom.Scope{Roots: []*dom.Node{layout.headline, root}, Omit: layout.omit}
	}
	return dom.Scope{Roots: []*dom.Node{root}, Omit: layout.omit}
}

// isShopsText reports whether running text is only a part of what a page sells, given the prices on the whole page.
// Blog software calls every page an article, a product's too.
func (l *pageLayout) isShopsText(text *dom.Node, prices int) bool {
	own := countPrices(text, l.omit)
	if prices-own > strayPrices {
		return true
	}
	var product *dom.Node
	for n := text; n != l.body.Parent; n = n.Parent {
		if dom.IsCalled(n, "product") {
			product = n
		}
	}
	return product != nil && countPrices(product, l.omit) > own
}

// lacksHeadline reports whether the content needs the headline put before it. An article does not
// if the result's title says the same.
func (l *pageLayout) lacksHeadline(root *dom.Node, title string) bool {
	if l.headline == nil || l.headline.Tag != atom.H1 || l.headline.Marked(dom.HoldsTeaser) {
		return false
	}
	n := l.headline
	for n != nil && n != root && !n.Marked(l.omit) {
		n = n.Parent
	}
	isInTitle := strings.Contains(titleLetters(title), titleLetters(l.headline.RawText(dom.Unreadable)))
	return n != root && (l.genre != article || !isInTitle) && root.Find(l.omit, isHeadline) == nil
}

// weighDiscussion decides whether readers' comments are left out, and measures the body accordingly.
// They are an appendix to an article or a product, and anywhere else may be the point.
// It returns the number of prices outside them.
func (l *pageLayout) weighDiscussion() (prices int) {
	dom.Measure(l.body, l.omit)
	allProse := l.body.Prose
	dom.Measure(l.body, l.omit|discussion)
	prices = countPrices(l.body, l.omit|discussion)
	isShop := prices > 0 && !l.body.Marked(dom.HoldsVerbatim)
	isAppendix := l.body.Prose >= shortestArticle && (l.genre == article || isShop)
	if l.genre != thread && (isAppendix || allProse == l.body.Prose) {
		l.omit |= discussion
	} else {
		l.genre = thread
		dom.Measure(l.body, l.omit)
	}
	return prices
}

// isManual reports whether an element has the code or terms of documentation, of which every part counts.
func isManual(n *dom.Node) bool {
	return n.Marked(dom.HoldsVerbatim) || n.Find(dom.Unreadable|dom.Hidden|boilerplate, dom.Tagged(atom.Dt, atom.Code)) != nil
}

// isSetPiece reports whether an element makes sense only as a whole.
func isSetPiece(n *dom.Node) bool {
	return dom.IsCode(n) || hasColumnHeads(n)
}

// tidy opens what the content hides, if that is prose or code, and drops its buttons and hidden labels.
func tidy(root *dom.Node, omit dom.Mark) {
	const longestButton, leastProse = 25, 0.7
	root.Walk(omit&^dom.Hidden, func(n *dom.Node) bool {
		switch {
		case n.Marked(dom.Hidden):
			isText := dom.Exceeds(n.Prose, leastProse, n.Chars) || n.Is(dom.Block) && n.Marked(dom.HoldsVerbatim)
			if n.Tag == atom.Noscript || !isText || isLandmark(n) || isStatusMessage(n) {
				return false
			}
			n.Marks &^= dom.Hidden
		case n.Chars > 0 && dom.HasHidingClass(dom.ClassOf(n)) && (isStatusMessage(n) || isBareLabel(n, omit)):
			n.Marks |= boilerplate | dispensable
			return false
		case n.Tag == atom.Button:
			// A row of empty buttons would each search the rest of the row for a panel.
			isTitle := n.Marked(dom.HoldsHeading) || n.Parent.Is(dom.Heading) || n.Chars > 0 && opensPanel(n)
			if n.Chars < longestButton && !isTitle && countPrices(n, omit) == 0 {
				n.Marks |= boilerplate
			}
			return false
		}
		return !isSetPiece(n)
	})
}

// isStatusMessage reports whether a hidden element waits for a script to show it when something
// happens. Until then it is not true, as "This topic has been deleted" is not.
func isStatusMessage(n *dom.Node) bool {
	const longestMessage = 300
	return n.Chars <= longestMessage && !n.Marked(dom.HoldsVerbatim) && (n.Attr("role") == "alert" || dom.IsCalled(n, "alert", "error", "notice", "success", "toast"))
}

// isBareLabel reports whether an element is a few words, with no link, heading or price among them.
func isBareLabel(n *dom.Node, omit dom.Mark) bool {
	// Some sites call "hidden" the words in a line that are meant for screen readers.
	isSpoken := !n.Is(dom.Block) && !strings.Contains(dom.ClassOf(n), "d-none")
	return !isSpoken && n.Chars < dom.ShortestProse && n.Linked == 0 && !n.Marked(dom.Facts) && !n.Is(dom.TableCell) && countPrices(n, omit) == 0
}

// Content is the main content or the whole body, after the summary of a product, and a note if it lacks much.
func Content(d *dom.Page, genre genre, isFullPage bool) (part dom.Scope, notes []string) {
	summary := productSummary(d)
	part = dom.Scope{Roots: []*dom.Node{d.Body}, Omit: dom.Unreadable}
	if summary != nil && genre == undeclared {
		genre = merchandise
	}
	if !isFullPage {
		whole := d.Body.Tally
		part = mainContent(d, genre)
		if note := omissionNote(d.Body, part, whole, genre); note != "" {
			notes = []string{note}
		}
	}
	if summary != nil {
		part.Roots = append([]*dom.Node{summary}, part.Roots...)
	}
	return part, notes
}
