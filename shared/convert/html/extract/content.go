// Package extract says what a page is: its main content, its metadata, and whether it is a shell or a bot check.
package extract

import "foura-mcp/shared/convert/html/dom"

// An extraction is what is known of one page while its main content is chosen.
type extraction struct {
	doc *dom.Page
	// main and headline may be nil.
	body, main, headline *dom.Node
	// holdsHeadline is the headline and its ancestors.
	holdsHeadline map[*dom.Node]bool
	genre         Genre
	// prices counts those outside the comments.
	prices int

	// The content is the nodes in before and then root, less what carries a mark in omit.
	before []*dom.Node
	root   *dom.Node
	omit   dom.Mark
	// isDone ends the passes early.
	isDone bool
	trace  *Trace
}

// passes run in this order, each on the marks that the earlier ones left. In doubt they keep,
// since lost content costs more than clutter.
var passes = []func(*extraction){
	(*extraction).revealWaitingContent,
	(*extraction).openPanels,
	(*extraction).findLandmarks,
	(*extraction).dropCookieWall,
	(*extraction).dropByPurpose,
	(*extraction).keepMisnamedContent,
	(*extraction).keepMostOfTheProse,
	(*extraction).keepFirstPrice,
	(*extraction).keepListedPrices,
	(*extraction).dropOtherProducts,
	(*extraction).weighComments,
	(*extraction).keepAllIfNothingIsLeft,
	(*extraction).chooseRoot,
	(*extraction).clarifyPosts,
	(*extraction).tidy,
	(*extraction).dropRepeats,
	(*extraction).keepHeadline,
}

// Content is the main content or the whole body, after the summary of a product, and a note if it lacks much.
// The trace may be nil.
func Content(doc *dom.Page, genre Genre, isFullPage bool, trace *Trace) (part dom.Scope, notes []string) {
	summary := productSummary(doc)
	part = dom.Scope{Roots: []*dom.Node{doc.Body}, Omit: dom.Unreadable}
	if summary != nil && genre == undeclared {
		genre = merchandise
	}
	if !isFullPage {
		whole := doc.Body.Tally
		x := extraction{doc: doc, body: doc.Body, genre: genre, root: doc.Body, omit: unseen | boilerplate, trace: trace}
		for i := 0; i < len(passes) && !x.isDone; i++ {
			passes[i](&x)
		}
		part = dom.Scope{Roots: append(x.before, x.root), Omit: x.omit}
		if note := omissionNote(doc.Body, part, whole, genre); note != "" {
			notes = []string{note}
		}
	}
	if summary != nil {
		part.Roots = append([]*dom.Node{summary}, part.Roots...)
	}
	return part, notes
}

func (x *extraction) findLandmarks() {
	x.main, x.headline = mainElement(x.body), headlineOf(x.doc)
	x.holdsHeadline = dom.Lineage(x.headline)
}

func (x *extraction) keepMisnamedContent() { x.keepMisnamed(x.body, false) }

// weighComments decides whether readers' comments are left out, and measures the body accordingly.
// They are an appendix to an article or a product, and anywhere else may be the point.
func (x *extraction) weighComments() {
	dom.Measure(x.body, x.omit)
	allProse := x.body.Prose
	dom.Measure(x.body, x.omit|discussion)
	x.prices = countPrices(x.body, x.omit|discussion)
	isShop := x.prices > 0 && !x.body.Marked(dom.HoldsVerbatim)
	isAppendix := x.body.Prose >= shortestArticle && (x.genre == article || isShop)
	if (x.genre == thread || !isAppendix && allProse != x.body.Prose) && x.keep(x.body, commentsAreThePoint) {
		x.genre = thread
		dom.Measure(x.body, x.omit)
	} else {
		x.omit |= discussion
	}
}

func (x *extraction) keepAllIfNothingIsLeft() {
	if x.body.Chars == 0 && x.keep(x.body, nothingElse) {
		x.omit, x.isDone = dom.Unreadable, true
	}
}

// chooseRoot takes an article's running text, and of any other page the region that holds its substance.
func (x *extraction) chooseRoot() {
	x.root = x.region()
	var text *dom.Node
	if x.genre == article || x.genre == undeclared && x.prices == 0 && !x.root.Marked(dom.HoldsVerbatim) {
		text = x.runningText()
	}
	switch {
	case text == nil, x.isShopsText(text) && x.keep(x.root, shopAroundText):
	case x.genre != article && isManual(text) && x.keep(x.root, manualAroundText):
	case x.narrowTo(outsideArticle):
		x.root = x.wholeArticle(text)
		x.omit |= aside
		return
	}
	dom.Measure(x.root, unseen)
	x.keepMisnamed(x.root, x.root != x.body)
}
