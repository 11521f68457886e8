package html

import (
	"net/url"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"
)

// genre is the kind of page that a page says it is.
type genre int

const (
	undeclared genre = iota
	article
	thread
	// merchandise is a page about one product.
	merchandise
)

// genreOf never gives merchandise, which takes a declared price.
func genreOf(doc *page, address *url.URL) genre {
	schemas := []string{doc.root.attr("itemtype")}
	for _, n := range doc.declarations {
		if isLinkedData(n) && n.first != nil {
			schemas = append(schemas, n.first.data)
		}
	}
	doc.body.walk(unreadable, func(n *node) bool {
		if itemType := n.attr("itemtype"); itemType != "" {
			schemas = append(schemas, itemType+`"`)
		}
		return true
	})
	declares := func(schemaType string) bool {
		return slices.ContainsFunc(schemas, func(s string) bool { return strings.Contains(s, schemaType) })
	}
	switch {
	case declares("DiscussionForumPosting"), declares("QAPage"), isForumAddress(address):
		return thread
	case declares(`"Product"`), declares(`/Product"`):
		return undeclared // Shops often call every page an article as well.
	case declares(`Article"`), declares("BlogPosting"), doc.meta("og:type") == "article":
		return article
	}
	return undeclared
}

func isForumAddress(address *url.URL) bool {
	if address == nil {
		return false
	}
	for part := range strings.FieldsFuncSeq(address.Host+address.Path, func(c rune) bool { return c == '.' || c == '/' }) {
		switch part {
		case "forum", "forums", "thread", "threads", "showthread", "viewtopic", "discussion", "discussions",
			"comments", "questions", "issues":
			return true
		}
	}
	return false
}

// shelfPrices is how many prices make a shelf of products.
const shelfPrices = 3

// countPrices counts the amounts of money that stand as labels rather than in sentences or code.
func countPrices(root *node, omit mark) int {
	count := 0
	root.walk(omit, func(n *node) bool {
		if isPrice(n) {
			count++
		}
		return mayHoldLabels(n)
	})
	return count
}

// namesPrice reports whether an element has a price as a label, or is one line that mentions money.
func namesPrice(n *node, omit mark) bool {
	return countPrices(n, omit) > 0 || n.chars <= mostLabels && strings.ContainsFunc(n.rawText(omit), isCurrencySign)
}

// keepFirstPrice saves a product's price from a box that calls itself a sidebar or a promotion.
func keepFirstPrice(body *node) {
	var price *node
	afterHeadline := false
	body.walk(unreadable|hidden, func(n *node) bool {
		afterHeadline = afterHeadline || isHeadline(n)
		if price == nil && afterHeadline && isPrice(n) {
			price = n
		}
		return price == nil && !isLandmark(n) && mayHoldLabels(n) && !isFilter(n)
	})
	for n := price; n != nil; n = n.parent {
		n.marks &^= boilerplate
	}
}

// keepListedPrices saves the prices of a listing from the small boxes that hold them, such as a card's footer,
// and saves the shelves whose names do not set them apart from it.
func keepListedPrices(body *node) {
	body.walk(unreadable|hidden, func(n *node) bool {
		if !n.marked(boilerplate) {
			return mayHoldLabels(n)
		}
		isInCard := n.parent.marked(holdsPicture|holdsHeading|holdsTeaser) && n.parent.chars < longestTeaser
		isLabel := isInCard && n.chars <= mostLabels
		if n.marked(suspect) && (isLabel || namesOnlyDisplay(n)) && !isFilter(n) {
			if prices := countPrices(n, unreadable|hidden); prices >= shelfPrices || isLabel && prices > 0 {
				n.marks &^= boilerplate | suspect
			}
		}
		return !n.marked(boilerplate)
	})
}

// markOtherProducts leaves out the shelves of other products, whose prices could be taken for this one's.
func (l *pageLayout) markOtherProducts() {
	l.body.walk(l.omit, func(n *node) bool {
		if !n.marked(holdsPicture) || n.tag == atom.Table {
			return false
		}
		if l.holdsHeadline[n] || l.headline == nil || !exceeds(n.linked, 0.4, n.chars) {
			return true
		}
		if countPrices(n, l.omit) >= shelfPrices {
			n.marks |= boilerplate
		}
		return false
	})
}

// isFilter reports whether an element narrows a listing, perhaps by price.
func isFilter(n *node) bool {
	return n.marked(boilerplate) && isCalled(n, "filter", "filters", "facet", "facets")
}

func mayHoldLabels(n *node) bool {
	return !isCode(n) && (n.tag != atom.P || n.prose == 0)
}

func isPrice(text *node) bool {
	const longestSign, longestPrice = 3, 30
	return text.isText && text.chars <= longestPrice && strings.ContainsFunc(text.data, isCurrencySign) &&
		(text.chars <= longestSign || strings.ContainsAny(text.data, "0123456789"))
}

func isCurrencySign(c rune) bool {
	return c == '$' || c >= '£' && strings.ContainsRune("€£¥₹₽₩", c)
}

func isCode(n *node) bool {
	return n.tag == atom.Pre || n.tag == atom.Code
}
