package extract

import (
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html/atom"
)

// isLandmark reports whether an element says outright that it is not the content.
func isLandmark(n *dom.Node) bool {
	switch n.Attr("role") {
	case "navigation", "banner", "contentinfo", "dialog", "alertdialog", "search", "menu", "menubar",
		"toolbar", "tooltip":
		return true
	}
	isAttribution := n.Parent != nil && (n.Parent.Tag == atom.Blockquote || n.Parent.Tag == atom.Figure)
	return n.Tag == atom.Nav && !isDropdownText(n) || n.Tag == atom.Footer && !isAttribution || n.Tag == atom.Dialog
}

// isDropdownText tells an answer from the menus whose markup site builders use for accordions too.
func isDropdownText(n *dom.Node) bool {
	return n.Prose > 0 && n.Marked(dom.HoldsSentence) && !n.Marked(dom.HoldsField|dom.HoldsButton) &&
		!dom.Exceeds(n.Linked, much, n.Chars) && dom.IsCalled(n, "dropdown")
}

func isSidebar(n *dom.Node) bool {
	return n.Tag == atom.Aside || n.Attr("role") == "complementary"
}

func isArticle(n *dom.Node) bool {
	return n.Tag == atom.Article || n.Attr("role") == "article" || n.Attr("itemprop") == "articleBody"
}

// isNote tells footnotes and warnings from the sidebars and footers whose tags they borrow.
func isNote(n *dom.Node) bool {
	if !n.Is(dom.Block) {
		return false
	}
	switch n.Attr("role") {
	case "note", "doc-footnote", "doc-endnotes", "doc-endnote", "doc-bibliography":
		return true
	}
	if n.Tag == atom.Aside && dom.IsCalled(n, calloutWords...) {
		return true
	}
	return dom.IsCalled(n, footnoteWords...)
}

// isConsent reports whether an element is a request to accept cookies.
func isConsent(n *dom.Node) bool {
	return n.Marked(dom.HoldsButton|dom.HoldsField) && !n.Marked(dom.HoldsVerbatim) && n.Is(dom.Block) && n.Tag != atom.Body && !dom.IsMain(n) && namesConsent(n)
}

func namesConsent(n *dom.Node) bool {
	return dom.IsCalled(n, consentWords...)
}

// namesOnlyTopic reports whether an element's name says what it is about, and not that it stands around the content.
func namesOnlyTopic(n *dom.Node) bool {
	return n.Tag != atom.Aside && !n.Has("role") && !dom.IsCalled(n, placeWords...) &&
		dom.IsCalled(n, topicWords...)
}

// namesOnlyDisplay reports whether all that is against an element is how a shop shows it: as a promotion,
// or as a carousel with arrows, such as "dark-nav". Any other word, such as "related" or "minicart", still counts.
func namesOnlyDisplay(n *dom.Node) bool {
	isCarousel := dom.IsCalled(n, carouselWords...)
	for word := range dom.NameWords(dom.ClassOf(n) + " " + n.Attr("id")) {
		isArrows := isCarousel && dom.HasWord(word, arrowWords...)
		if wordPurposes[word] == boilerplate && word != "promo" && !isArrows {
			return false
		}
	}
	return n.Tag != atom.Aside && !n.Has("role")
}

// classPurposes remembers what each class attribute says, since a page repeats a few of them. Nil remembers nothing.
type classPurposes map[string]dom.Mark

func (known classPurposes) of(classes string) dom.Mark {
	const mostKnown = 2000
	purpose, isKnown := known[classes]
	if isKnown {
		return purpose
	}
	for name := range dom.Classes(classes) {
		purpose |= namePurpose(name)
	}
	if known != nil && len(known) < mostKnown {
		known[classes] = purpose
	}
	return purpose
}

// purposeOf guesses what an element is for from its tag, its role and the names it was given.
func purposeOf(n *dom.Node, classes classPurposes) dom.Mark {
	purpose := apparentPurpose(n, classes)
	if purpose == 0 || isNote(n) {
		return 0
	}
	return purpose
}

func apparentPurpose(n *dom.Node, classes classPurposes) dom.Mark {
	var purpose dom.Mark
	switch {
	case dom.IsMain(n):
		return 0
	case isLandmark(n):
		if n.Attr("role") == "banner" { // Pages misuse it for any wide picture with words.
			return boilerplate | suspect
		}
		return boilerplate
	case isSidebar(n):
		return boilerplate | suspect
	case n.Tag == atom.Figcaption, n.Tag == atom.Header, n.Tag == atom.Button, n.Tag == atom.Form, n.Tag == atom.Label:
		purpose = aside
	}
	purpose |= classes.of(dom.ClassOf(n))
	if byID := namePurpose(n.Attr("id")); byID != 0 && !isNamedForTitle(n) {
		purpose |= byID
	}
	// A few words in a line, such as the summary of an edit, are no thread. Nor is a product's rating.
	if purpose&discussion != 0 && (n.Tag == atom.Span && n.Prose == 0 && !n.Marked(dom.HoldsSentence) || isRating(n)) {
		purpose = purpose&^discussion | aside
	}
	if purpose != 0 {
		purpose |= suspect
	}
	return purpose
}

func isRating(n *dom.Node) bool {
	const longestRating = 250
	return n.Chars <= longestRating && dom.IsCalled(n, "reviews") && strings.ContainsAny(n.RawText(unseen), "123456789")
}

// isNamedForTitle reports whether an element is of a kind whose id is made from its words.
func isNamedForTitle(n *dom.Node) bool {
	return n.Tag == atom.Section || n.Tag == atom.A && n.Parent.Tag == atom.Li ||
		dom.HasWord(dom.ClassOf(n), sectionWords...)
}

// namePurpose reads one class or id.
func namePurpose(name string) dom.Mark {
	const longestName = 60
	if len(name) > longestName || strings.Contains(name, ":") || strings.Contains(name, "[") { // Utility classes describe looks.
		return 0
	}
	var purpose dom.Mark
	isFirst := true
	for word := range dom.NameWords(name) {
		switch said, isKnown := wordPurposes[word]; {
		case !isKnown:
		case slices.Contains(negationWords, word):
			return purpose
		case slices.Contains(contentWords, word), isFirst && slices.Contains(labelWords, word):
			return 0
		case word != "ad" || !hasHash(name):
			purpose |= said
		}
		isFirst = false
	}
	return purpose
}

// hasHash reports whether part of a name is hexadecimal, as in a UUID or a commit's id, where "ad" stands by chance.
func hasHash(name string) bool {
	const shortest = 4
	for part := range strings.FieldsFuncSeq(name, func(c rune) bool { return c == '-' || c == '_' }) {
		if len(part) >= shortest && strings.Contains(part, "ad") && strings.Trim(part, "0123456789abcdef") == "" {
			return true
		}
	}
	return false
}

// wordPurposes has every word that counts in a name. Those that only undo others have no purpose.
var wordPurposes = func() map[string]dom.Mark {
	purposes := map[string]dom.Mark{}
	for purpose, words := range map[dom.Mark][]string{
		boilerplate: boilerplateWords, discussion: discussionWords, aside: asideWords,
		0: slices.Concat(negationWords, contentWords, labelWords),
	} {
		for _, word := range words {
			purposes[word] = purpose
		}
	}
	return purposes
}()
