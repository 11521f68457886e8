package extract

import (
	"slices"

	"foura-mcp/shared/convert/html/dom"
)

// A rule is one reason to drop a part of a page, or to keep one. Each has a page in rules_test.go that needs it.
type rule struct {
	name string
	// marks are those that a drop sets, or that a keep clears. A rule with none steers its pass instead.
	marks dom.Mark
}

var allRules []*rule

func newRule(name string, marks dom.Mark) *rule {
	allRules = append(allRules, &rule{name, marks})
	return allRules[len(allRules)-1]
}

// IsRule reports whether a rule has this name.
func IsRule(name string) bool {
	return slices.ContainsFunc(allRules, func(r *rule) bool { return r.name == name })
}

// These drop.
var (
	landmark         = newRule("landmark", boilerplate)
	menu             = newRule("menu", boilerplate|dispensable)
	sidebar          = newRule("sidebar", boilerplate)
	boilerplateName  = newRule("boilerplate-name", boilerplate)
	commentsName     = newRule("comments-name", discussion)
	asideName        = newRule("aside-name", aside)
	cookieRequest    = newRule("cookie-request", boilerplate)
	cookieWall       = newRule("cookie-wall", boilerplate|dispensable)
	tabName          = newRule("tab-name", boilerplate|dispensable)
	otherProducts    = newRule("other-products", boilerplate)
	outsideMain      = newRule("outside-main", 0)
	outsideRegion    = newRule("outside-region", 0)
	outsideArticle   = newRule("outside-article", 0)
	besideArticle    = newRule("beside-article", aside)
	pictureBox       = newRule("picture-box", aside)
	strayLinks       = newRule("stray-links", aside)
	closingTeasers   = newRule("closing-teasers", aside)
	threadFurniture  = newRule("thread-furniture", boilerplate)
	memberStatistics = newRule("member-statistics", boilerplate|dispensable)
	besideByline     = newRule("beside-byline", boilerplate)
	besideCount      = newRule("beside-count", boilerplate)
	button           = newRule("button", boilerplate)
	spokenCopy       = newRule("spoken-copy", boilerplate|dispensable)
	secondCopy       = newRule("second-copy", boilerplate|dispensable)
)

const byName = boilerplate | aside | suspect

// These keep.
var (
	waitingPage         = newRule("waiting-page", dom.Hidden)
	scriptlessPage      = newRule("scriptless-page", dom.Hidden)
	namedPanel          = newRule("named-panel", dom.Hidden)
	controlledPanel     = newRule("controlled-panel", dom.Hidden)
	tabPanel            = newRule("tab-panel", dom.Hidden)
	showMore            = newRule("show-more", dom.Hidden)
	oneOfASet           = newRule("one-of-a-set", dom.Hidden)
	tooLarge            = newRule("too-large", 0)
	codeOrDefinition    = newRule("code-or-definition", byName)
	panelTitle          = newRule("panel-title", byName)
	termsOrTable        = newRule("terms-or-table", byName)
	introducedLinks     = newRule("introduced-links", byName)
	sentences           = newRule("sentences", byName)
	plainText           = newRule("plain-text", byName)
	section             = newRule("section", byName)
	contentsList        = newRule("contents-list", byName)
	listedRows          = newRule("listed-rows", byName)
	namedInHeadline     = newRule("named-in-headline", byName)
	pictureTiles        = newRule("picture-tiles", byName)
	ownPromotion        = newRule("own-promotion", byName)
	billOfFare          = newRule("bill-of-fare", byName)
	quotedPage          = newRule("quoted-page", byName)
	productSheet        = newRule("product-sheet", byName)
	introduction        = newRule("introduction", 0)
	opening             = newRule("opening", aside)
	notComments         = newRule("not-comments", discussion)
	mostOfTheProse      = newRule("most-of-the-prose", boilerplate)
	firstPrice          = newRule("first-price", boilerplate)
	cardPrice           = newRule("card-price", boilerplate|suspect)
	promotedShelf       = newRule("promoted-shelf", boilerplate|suspect)
	commentsAreThePoint = newRule("comments-are-the-point", 0)
	nothingElse         = newRule("nothing-else", 0)
	shopAroundText      = newRule("shop-around-text", 0)
	manualAroundText    = newRule("manual-around-text", 0)
	notNews             = newRule("not-news", aside)
	holdsArticle        = newRule("holds-article", aside)
	continuation        = newRule("continuation", aside)
	largeAside          = newRule("large-aside", aside)
	byline              = newRule("byline", boilerplate)
	iconLabel           = newRule("icon-label", 0)
	markedCard          = newRule("marked-card", byName)
	rankedRows          = newRule("ranked-rows", byName)
	factSheet           = newRule("fact-sheet", byName)
	statusLabel         = newRule("status-label", byName)
	plainWords          = newRule("plain-words", byName|discussion)
	valueButton         = newRule("value-button", 0)
	shownMessage        = newRule("shown-message", byName)
	closingLine         = newRule("closing-line", byName)
	figure              = newRule("figure", byName|discussion)
	resultCount         = newRule("result-count", byName)
	missingHeadline     = newRule("missing-headline", 0)
)

// when returns the rule if it holds, and else nil, which does nothing.
func (r *rule) when(holds bool) *rule {
	if holds {
		return r
	}
	return nil
}

func (x *extraction) applies(r *rule) bool {
	return r != nil && (x.trace == nil || x.trace.Without != r.name)
}

// drop leaves n out, unless a later pass keeps it. Like keep, it reports whether the rule applies.
func (x *extraction) drop(n *dom.Node, why *rule) bool {
	if !x.applies(why) {
		return false
	}
	n.Marks, x.dropped, x.measured = n.Marks|why.marks, x.dropped|why.marks, measurement{}
	x.trace.record(n, why)
	return true
}

func (x *extraction) keep(n *dom.Node, why *rule) bool {
	if !x.applies(why) {
		return false
	}
	if n.Marked(why.marks) {
		n.Marks, x.measured = n.Marks&^why.marks, measurement{}
	}
	if x.trace != nil && x.trace.drops[n] != nil {
		x.trace.drops[n] = slices.DeleteFunc(x.trace.drops[n], func(undone *rule) bool { return undone.marks&why.marks != 0 })
	}
	return true
}

// cutDown keeps some parts of a box that was left out, and drops the rest of it. A part may be nil.
func (x *extraction) cutDown(box *dom.Node, kept, rest *rule, parts ...*dom.Node) {
	box.Walk(unseen, func(n *dom.Node) bool {
		if !slices.ContainsFunc(parts, n.Holds) {
			x.drop(n, rest)
			return false
		}
		return x.keep(n, kept) && !slices.Contains(parts, n)
	})
}

// narrowTo says why all that is outside the root is left out.
func (x *extraction) narrowTo(why *rule) bool { return x.drop(x.body, why) }

const (
	// boilerplate is what surrounds the content on every page of a site.
	boilerplate = dom.FirstFreeMark << iota
	// discussion is the readers' comments: an appendix to an article, but all of a forum.
	discussion
	// aside is what a page sets beside its running text: captions, bylines, teasers.
	aside
	// suspect goes with a mark that rests on a name alone, until what the node holds has been weighed.
	suspect
	// disclosure marks the panel of a tab or an accordion, and the button that opens it.
	disclosure
	// dispensable text is elsewhere too, on this page or on others of its site, so its loss needs no note.
	dispensable
)

const unseen = dom.Unreadable | dom.Hidden

// The shares of a whole that the rules speak of.
const much, most, clearlyMost, fourFifths, nearlyAll = 0.25, 0.5, 0.6, 0.8, 0.9
