package extract

import (
	"foura-mcp/shared/base/money"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// shelfPrices is how many prices make a shelf of products, of whose text shelfLinkShare is links.
const shelfPrices, shelfLinkShare = 3, 0.4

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
	return countPrices(n, omit) > 0 || n.Chars <= mostLabels && money.HasAmount(n.RawText(omit))
}

// keepFirstPrice saves a product's price from a box that calls itself a sidebar or a promotion.
func (x *extraction) keepFirstPrice() {
	if x.genre != undeclared && x.genre != merchandise {
		return
	}
	var price *dom.Node
	afterHeadline := false
	x.body.Walk(unseen, func(n *dom.Node) bool {
		afterHeadline = afterHeadline || dom.IsHeadline(n)
		if price == nil && afterHeadline && isPrice(n) {
			price = n
		}
		return price == nil && !isLandmark(n) && mayHoldLabels(n) && !isFilter(n)
	})
	for n := price; n != nil; n = n.Parent {
		x.keep(n, firstPrice)
	}
}

// keepListedPrices saves the prices of a listing from the small boxes that hold them, such as a card's footer,
// and saves the shelves whose names do not set them apart from it.
func (x *extraction) keepListedPrices() {
	if x.genre != undeclared {
		return
	}
	x.body.Walk(unseen, func(n *dom.Node) bool {
		if !n.Marked(boilerplate) {
			return mayHoldLabels(n)
		}
		isLabel := isInCard(n) && n.Chars <= mostLabels
		if n.Marked(suspect) && (isLabel || namesOnlyDisplay(n)) && !isFilter(n) {
			if prices := countPrices(n, unseen); isLabel && prices > 0 {
				x.keep(n, cardPrice)
			} else if prices >= shelfPrices {
				x.keep(n, promotedShelf)
			}
		}
		return !n.Marked(boilerplate)
	})
}

// dropOtherProducts leaves out the shelves of other products, whose prices could be taken for this one's.
func (x *extraction) dropOtherProducts() {
	if x.genre != merchandise {
		return
	}
	x.body.Walk(x.omit, func(n *dom.Node) bool {
		if !n.Marked(dom.HoldsPicture) || n.Tag == atom.Table {
			return false
		}
		if x.holdsHeadline[n] || x.headline == nil || !dom.Exceeds(n.Linked, shelfLinkShare, n.Chars) {
			return true
		}
		if countPrices(n, x.omit) >= shelfPrices {
			x.drop(n, otherProducts)
		}
		return false
	})
}

// isFilter reports whether an element narrows a listing, perhaps by price.
func isFilter(n *dom.Node) bool {
	return n.Marked(boilerplate) && dom.IsCalled(n, filterWords...)
}

func mayHoldLabels(n *dom.Node) bool {
	return !dom.IsCode(n) && (n.Tag != atom.P || n.Prose == 0)
}

// isPrice reports whether a text is an amount with a few words at most, or a currency that is set apart from its number.
func isPrice(text *dom.Node) bool {
	const longestPrice = 30
	return text.IsText && text.Chars > 0 && text.Chars <= longestPrice && (money.HasAmount(text.Data) || money.IsCurrency(text.Data))
}

// strayPrices is how many prices beside an article are advertisements. More make the page a shop.
const strayPrices = 2

// isShopsText reports whether running text is only a part of what a page sells.
// Blog software calls every page an article, a product's too.
func (x *extraction) isShopsText(text *dom.Node) bool {
	own := countPrices(text, x.omit)
	if x.prices-own > strayPrices {
		return true
	}
	var product *dom.Node
	for n := text; n != x.body.Parent; n = n.Parent {
		if dom.IsCalled(n, "product") {
			product = n
		}
	}
	return product != nil && countPrices(product, x.omit) > own
}
