package extract

import (
	"net/url"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"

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

// GenreOf never gives merchandise, which takes a declared price.
func GenreOf(doc *dom.Page, address *url.URL) genre {
	schemas := []string{doc.Root.Attr("itemtype")}
	for _, n := range doc.Declarations {
		if dom.IsLinkedData(n) && n.First != nil {
			schemas = append(schemas, n.First.Data)
		}
	}
	doc.Body.Walk(dom.Unreadable, func(n *dom.Node) bool {
		if itemType := n.Attr("itemtype"); itemType != "" {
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
	case declares(`Article"`), declares("BlogPosting"), meta(doc, "og:type") == "article":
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
func countPrices(root *dom.Node, omit dom.Mark) int {
	count := 0
	root.Walk(omit, func(n *dom.Node) bool {
		if isPrice(n) {
			count++
		}
		return mayHoldLabels(n)
	})
	return count
}

// namesPrice reports whether an element has a price as a label, or is one line that mentions money.
func namesPrice(n *dom.Node, omit dom.Mark) bool {
	return countPrices(n, omit) > 0 || n.Chars <= mostLabels && strings.ContainsFunc(n.RawText(omit), isCurrencySign)
}

// keepFirstPrice saves a product's price from a box that calls itself a sidebar or a promotion.
func keepFirstPrice(body *dom.Node) {
	var price *dom.Node
	afterHeadline := false
	body.Walk(dom.Unreadable|dom.Hidden, func(n *dom.Node) bool {
		afterHeadline = afterHeadline || isHeadline(n)
		if price == nil && afterHeadline && isPrice(n) {
			price = n
		}
		return price == nil && !isLandmark(n) && mayHoldLabels(n) && !isFilter(n)
	})
	for n := price; n != nil; n = n.Parent {
		n.Marks &^= boilerplate
	}
}

// keepListedPrices saves the prices of a listing from the small boxes that hold them, such as a card's footer,
// and saves the shelves whose names do not set them apart from it.
func keepListedPrices(body *dom.Node) {
	body.Walk(dom.Unreadable|dom.Hidden, func(n *dom.Node) bool {
		if !n.Marked(boilerplate) {
			return mayHoldLabels(n)
		}
		isInCard := n.Parent.Marked(dom.HoldsPicture|dom.HoldsHeading|dom.HoldsTeaser) && n.Parent.Chars < longestTeaser
		isLabel := isInCard && n.Chars <= mostLabels
		if n.Marked(suspect) && (isLabel || namesOnlyDisplay(n)) && !isFilter(n) {
			if prices := countPrices(n, dom.Unreadable|dom.Hidden); prices >= shelfPrices || isLabel && prices > 0 {
				n.Marks &^= boilerplate | suspect
			}
		}
		return !n.Marked(boilerplate)
	})
}

// markOtherProducts leaves out the shelves of other products, whose prices could be taken for this one's.
func (l *pageLayout) markOtherProducts() {
	l.body.Walk(l.omit, func(n *dom.Node) bool {
		if !n.Marked(dom.HoldsPicture) || n.Tag == atom.Table {
			return false
		}
		if l.holdsHeadline[n] || l.headline == nil || !dom.Exceeds(n.Linked, 0.4, n.Chars) {
			return true
		}
		if countPrices(n, l.omit) >= shelfPrices {
			n.Marks |= boilerplate
		}
		return false
	})
}

// isFilter reports whether an element narrows a listing, perhaps by price.
func isFilter(n *dom.Node) bool {
	return n.Marked(boilerplate) && dom.IsCalled(n, "filter", "filters", "facet", "facets")
}

func mayHoldLabels(n *dom.Node) bool {
	return !dom.IsCode(n) && (n.Tag != atom.P || n.Prose == 0)
}

func isPrice(text *dom.Node) bool {
	const longestSign, longestPrice = 3, 30
	return text.IsText && text.Chars <= longestPrice && strings.ContainsFunc(text.Data, isCurrencySign) &&
		(text.Chars <= longestSign || strings.ContainsAny(text.Data, "0123456789"))
}

func isCurrencySign(c rune) bool {
	return c == '$' || c >= '£' && strings.ContainsRune("€£¥₹₽₩", c)
}
