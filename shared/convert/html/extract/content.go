// Package extract says what a page is: its genre, its main content, and whether it is a shell or a bot check.
package extract

import (
	"slices"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/metadata"
)

// An extraction is what is known of one page while its main content is chosen.
type extraction struct {
	doc *dom.Page
	// main and headline may be nil.
	body, main, headline *dom.Node
	// holdsHeadline is the headline and its ancestors.
	holdsHeadline map[*dom.Node]bool
	// subjectWords are those of a short headline, such as "Recent changes".
	subjectWords []string
	genre        Genre
	// prices counts those outside the comments.
	prices int
	// dialogs are those that may be on screen, in the page's order.
	dialogs []*dom.Node

	// The content is the nodes in before and then root, less what carries a mark in omit.
	before []*dom.Node
	root   *dom.Node
	omit   dom.Mark
	// isWhole is set if the caller wants more than the main content, and isDone ends the passes early.
	isWhole, isDone bool
	// measured is the last measurement, which holds until the next drop or keep. dropped has every mark that a drop set.
	measured measurement
	dropped  dom.Mark
	trace    *Trace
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
	(*extraction).keepFacts,
	(*extraction).clarifyPosts,
	(*extraction).dropButtons,
	(*extraction).dropRepeats,
	(*extraction).keepHeadline,
	(*extraction).leadWithHeadings,
}

// revealingPasses is how many of the first passes say what a reader can see, which holds for any part of a page.
const revealingPasses = 2

func run(doc *dom.Page, genre Genre, isWhole bool, trace *Trace) *extraction {
	x := &extraction{
		doc: doc, body: doc.Body, genre: genre, root: doc.Body, omit: unseen | boilerplate, isWhole: isWhole,
		measured: measurement{doc.Body, dom.Unreadable}, dropped: menu.marks, trace: trace,
	}
	if doc.HasHidden {
		x.dropped |= dom.Hidden
	}
	for i := 0; i < len(passes) && !x.isDone && (!isWhole || i < revealingPasses); i++ {
		passes[i](x)
	}
	return x
}

// Reveal takes the Hidden mark off what a reader gets to see after all, such as tabs and accordions.
func Reveal(doc *dom.Page, genre Genre) { run(doc, genre, true, nil) }

// Content is the main content or the whole body, after the summary of a product, and notes on what it lacks.
// The trace may be nil.
func Content(doc *dom.Page, genre Genre, opts document.Options, trace *Trace) (part dom.Scope, notes []string) {
	whole := doc.Body.Tally
	subject := metadata.ProductOf(doc)
	if subject.PriceRange() != "" && genre == undeclared {
		genre = merchandise
	}
	x := run(doc, genre, opts.FullPage || opts.Selector != "", trace)
	part = dom.Scope{Roots: append(x.before, x.root), Omit: x.omit}
	switch {
	case !x.isWhole:
		notes = []string{x.dialogNote(part), hiddenNote(doc), omissionNote(doc.Body, part, whole, genre)}
	case opts.WithoutHidden:
		part.Omit, notes = unseen, []string{hiddenNote(doc)}
	default:
		part.Omit = dom.Unreadable
		dom.Measure(doc.Body, part.Omit)
	}
	if summary, note := subject.Summary(doc); summary != nil && opts.Selector == "" {
		part.Roots, notes = append([]*dom.Node{summary}, part.Roots...), append(notes, note)
	}
	return part, slices.DeleteFunc(notes, func(note string) bool { return note == "" })
}

type measurement struct {
	root *dom.Node
	omit dom.Mark
}

// measure brings the tallies below root up to date. Each pass asks for that, and few change anything.
func (x *extraction) measure(root *dom.Node, omit dom.Mark) {
	if wanted := (measurement{root, omit & (x.dropped | dom.Unreadable)}); wanted != x.measured {
		dom.Measure(root, omit)
		x.measured = wanted
	}
}

func (x *extraction) findLandmarks() {
	x.main, x.headline = mainElement(x.body), headlineOf(x.doc)
	x.holdsHeadline = dom.Lineage(x.headline)
	if x.headline != nil && x.headline.Chars <= longestName {
		x.subjectWords = slices.Collect(dom.NameWords(x.headline.RawText(unseen)))
	}
}

func (x *extraction) keepMisnamedContent() { x.keepMisnamed(x.body, false) }

// weighComments decides whether readers' comments are left out, and measures the body accordingly.
// They are an appendix to an article or a product, and anywhere else may be the point.
func (x *extraction) weighComments() {
	x.measure(x.body, x.omit)
	allProse, allChars := x.body.Prose, x.body.Chars
	x.measure(x.body, x.omit|discussion)
	x.prices = countPrices(x.body, x.omit|discussion)
	isShop := x.prices > 0 && !x.body.Marked(dom.HoldsVerbatim)
	isAppendix := x.body.Prose >= shortestArticle && (x.genre.IsArticle() || isShop)
	hasReplies := allProse != x.body.Prose || allChars != x.body.Chars && countReplies(x.body, x.omit) > 0
	if (x.genre == thread || !isAppendix && hasReplies) && x.keep(x.body, commentsAreThePoint) {
		x.genre = thread
		x.measure(x.body, x.omit)
	} else {
		x.omit |= discussion
	}
}

func (x *extraction) keepAllIfNothingIsLeft() {
	if x.body.Chars == 0 && x.keep(x.body, nothingElse) {
		x.omit, x.isDone = unseen, true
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
		paragraphs := x.openingOf(text)
		x.root = x.wholeArticle(text)
		x.omit |= aside
		for _, n := range paragraphs {
			x.include(n, opening)
		}
		return
	}
	x.measure(x.root, unseen)
	x.keepMisnamed(x.root, x.root != x.body)
}
