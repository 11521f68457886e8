package metadata

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"foura-mcp/shared/base/money"

	"foura-mcp/shared/convert/html/dom"

	"golang.org/x/net/html"
	"golang.org/x/net/html/atom"
)

// A Product is what a page declares about something that it sells.
type Product struct {
	name   string
	offers []offer
}

// An offer is one price, as the page writes it. A range of prices is two offers.
type offer struct {
	price, currency, availability string
	// isLowest is set if other prices are higher, though the page does not say how much.
	isLowest bool
}

// longestProductFact bounds what one declared value adds to the text.
const longestProductFact = 300

// ProductOf returns the one product that a page is about. Of any other page it has no offers.
func ProductOf(doc *dom.Page) Product {
	products, isOtherKind := linkedProducts(doc)
	if len(products) == 0 && doc.HasMicrodata {
		products = microdataProducts(doc)
	}
	if len(products) == 0 {
		return Product{}
	}
	return pageProduct(doc, products, isOtherKind)
}

// Summary returns a block with the name, price and availability, or nil if there is no price.
// A page's data can be stale, so both the block and a note say if no reader sees that price.
func (p Product) Summary(doc *dom.Page) (block *dom.Node, note string) {
	price := p.PriceRange()
	if price == "" {
		return nil, ""
	}
	if !p.isShownIn(doc.Body) {
		note = fmt.Sprintf("The page's data declares the price %s, which is nowhere in its visible text.", price)
		price += " (declared, but not shown on the page)"
	}
	lines := []*dom.Node{dom.NewText(p.name), dom.NewElement(atom.Br), dom.NewText("Price: " + price)}
	if availability := p.availability(); availability != "" {
		lines = append(lines, dom.NewElement(atom.Br), dom.NewText("Availability: "+availability))
	}
	block = dom.NewElement(atom.P, lines...)
	block.Parent = doc.Body
	return block, note
}

// isShownIn reports whether the visible text has one of the prices. Shops often set the cents apart.
func (p Product) isShownIn(body *dom.Node) bool {
	cents := func(amount float64) int64 { return int64(math.Round(amount * 100)) }
	declared := map[int64]bool{}
	for _, o := range p.offers {
		declared[cents(o.amount())] = true
	}
	var previous int64
	return body.Find(dom.Hidden, func(n *dom.Node) bool {
		if !n.IsText || n.Parent.Tag == atom.Script || n.Parent.Tag == atom.Style {
			return false
		}
		for number := range money.Numbers(n.Data) {
			// A point may also group thousands.
			value, grouped := cents(money.Value(number.Text)), cents(money.Value(strings.ReplaceAll(number.Text, ".", "")))
			if declared[value] || declared[grouped] || len(number.Text) == 2 && declared[previous+value/100] {
				return true
			}
			previous = value
		}
		return false
	}) != nil
}

func (o offer) amount() float64 { return money.Value(o.price) }

// pageProduct picks the product that a page is about. Among several, or on a page that says it is a
// list or an article, that is the one which the title or the headline names.
func pageProduct(doc *dom.Page, products []Product, isOtherKind bool) Product {
	merged := map[string]Product{}
	for _, p := range products {
		key := strings.ToLower(p.name)
		merged[key] = Product{name: p.name, offers: append(merged[key].offers, p.offers...)}
	}
	titles := Title(doc)
	if headline := doc.Body.Find(dom.Unreadable, dom.IsHeadline); headline != nil {
		titles += "\n" + dom.OneLine(headline.RawText(dom.Unreadable))
	}
	titles = strings.ToLower(titles[:min(len(titles), 2*longestProductFact)])
	var candidates []Product
	for key, p := range merged {
		if len(merged) == 1 && !isOtherKind || key != "" && strings.Contains(titles, key) {
			candidates = append(candidates, p)
		}
	}
	if len(candidates) != 1 {
		return Product{}
	}
	return candidates[0]
}

// PriceRange gives the price, or the lowest and the highest, in each currency.
func (p Product) PriceRange() string {
	const mostCurrencies = 3
	var currencies, ranges []string
	for _, o := range p.offers {
		if len(currencies) < mostCurrencies && !slices.Contains(currencies, o.currency) {
			currencies = append(currencies, o.currency)
		}
	}
	byAmount := func(a, b offer) int { return cmp.Compare(a.amount(), b.amount()) }
	for _, currency := range currencies {
		offers := slices.DeleteFunc(slices.Clone(p.offers), func(o offer) bool { return o.currency != currency })
		lowest, highest := slices.MinFunc(offers, byAmount), slices.MaxFunc(offers, byAmount)
		text := lowest.price
		if highest.amount() > lowest.amount() {
			text += " to " + highest.price
		} else if lowest.isLowest {
			text = "from " + text
		}
		ranges = append(ranges, strings.TrimSpace(text+" "+currency))
	}
	return strings.Join(ranges, ", ")
}

// availability puts values such as "https://schema.org/InStock" into words.
func (p Product) availability() string {
	const mostStates = 3
	var states []string
	for _, o := range p.offers {
		state := o.availability[strings.LastIndexAny(o.availability, "/:")+1:]
		state = strings.Join(slices.Collect(dom.NameWords(state)), " ")
		if state != "" && len(states) < mostStates && !slices.Contains(states, state) {
			states = append(states, state)
		}
	}
	if len(states) > 1 {
		return "varies (" + strings.Join(states, ", ") + ")"
	}
	return strings.Join(states, "")
}

// addOffer passes over a price of zero, which shops declare for "price on request".
func (p *Product) addOffer(price, currency, availability string) {
	o := offer{price: productFact(price), currency: productFact(currency), availability: productFact(availability)}
	if o.amount() > 0 {
		p.offers = append(p.offers, o)
	}
}

// addRange adds a single price, or the two ends of a range, of which the higher may be missing.
func (p *Product) addRange(price, lowest, highest, currency, availability string) {
	before := len(p.offers)
	p.addOffer(cmp.Or(lowest, price), currency, availability)
	if len(p.offers) > before && price == "" && highest == "" {
		p.offers[before].isLowest = true
	}
	p.addOffer(highest, currency, availability)
}

func productFact(value string) string {
	return dom.OneLine(html.UnescapeString(strings.ToValidUTF8(value[:min(len(value), longestProductFact)], "")))
}
