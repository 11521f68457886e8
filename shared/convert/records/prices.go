package records

import (
	"slices"
	"strings"

	"foura-mcp/shared/base/money"
	"foura-mcp/shared/convert/html/dom"
)

// markPrices tells the price from an old one in each record, since a sale changes the markup around both.
func markPrices(pieces []piece) {
	const mostPrices = 12
	var current, old []*piece
	for i := 0; i < len(pieces) && len(current)+len(old) < mostPrices; i++ {
		p := &pieces[i]
		said := p.label + " " + p.text
		if i > 0 && isPriceCaption(pieces[i-1]) && p.kind == amount {
			pieces[i-1].key, said = dropped, pieces[i-1].text+" "+said
		}
		isListPrice := asKey(p.label) == "list" || asKey(p.label) == "list_price"
		isOtherLabel := p.label != "" && !isListPrice && !dom.HasWord(p.label, priceWords...) &&
			!dom.HasWord(p.label, oldPriceWords...)
		switch {
		case p.kind != amount || p.key != "" || isOtherLabel:
		case dom.HasWord(said, savingWords...), p.slot.name == "salary":
		case len(current) > 0 && i+1 < len(pieces) && strings.HasPrefix(pieces[i+1].text, "/"):
			// What follows the price, by the month or the kilo, is not another one.
		case p.isStruck:
			old = slices.Insert(old, 0, p)
		case dom.HasWord(said, oldPriceWords...) && !dom.HasWord(said, "now", "sale"), isCalledOld(p.node), isListPrice:
			old = append(old, p)
		default:
			current = append(current, p)
		}
	}
	// A regular price with no other beside it is the price.
	if i := slices.IndexFunc(old, func(p *piece) bool { return !p.isStruck }); len(current) == 0 && i >= 0 {
		current = []*piece{old[i]}
		old = slices.Delete(old, i, i+1)
	}
	// Of two bare prices, the higher is the one that a style sheet strikes out.
	if len(current) == 2 && len(old) == 0 && isBare(current[0].text) && isBare(current[1].text) &&
		!strings.ContainsAny(current[0].text+current[1].text, "-–+()") &&
		current[0].node.Parent.Parent.Holds(current[1].node) {
		if money.Value(current[0].text) > money.Value(current[1].text) {
			slices.Reverse(current)
		}
		current, old = current[:1], current[1:]
	}
	// Of two forms of one price, the shorter is the one without a screen reader's words.
	for key, prices := range map[string][]*piece{"price": current, "old_price": old} {
		if len(prices) == 0 {
			continue
		}
		best := prices[0]
		for _, p := range prices {
			if digitsOf(p.text) == digitsOf(best.text) && len(p.text) < len(best.text) {
				best = p
			}
		}
		best.key, best.text = key, withoutCaption(best.text)
	}
	for _, p := range slices.Concat(current, old) {
		isSaid := func(other *piece) bool {
			return other != p && other.key == "price" && digitsOf(other.text) == digitsOf(p.text) ||
				p.key == "" && other.key == "old_price" && digitsOf(other.text) == digitsOf(p.text)
		}
		if slices.ContainsFunc(current, isSaid) || slices.ContainsFunc(old, isSaid) {
			p.key = dropped
		}
	}
}

// withoutCaption drops words such as "Sale price" before an amount, which its key says.
func withoutCaption(text string) string {
	caption, rest, found := strings.Cut(strings.Replace(text, "Price", "price", 1), "price")
	if found && digitsOf(caption) == "" && isBare(rest) {
		return strings.TrimLeft(rest, ": ")
	}
	return text
}

func digitsOf(text string) string {
	return strings.Map(func(c rune) rune {
		if c < '0' || c > '9' {
			return -1
		}
		return c
	}, text)
}

func isPriceCaption(p piece) bool {
	return p.kind == words && p.key != "title" && isLabel(p.text) && digitsOf(p.text) == "" &&
		(dom.HasWord(p.text, "price") || dom.HasWord(p.text, oldPriceWords...) && !p.isControl)
}

func isCalledOld(n *dom.Node) bool {
	for length := n.Chars; n != nil && n.Chars <= length+longestAmount/2; n = n.Parent {
		if n.HasClass(func(class string) bool {
			return dom.HasWord(class, oldPriceWords...) && !dom.HasWord(class, negationWords...) && !isStyle(class)
		}) {
			return true
		}
	}
	return false
}
