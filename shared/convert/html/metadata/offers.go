package metadata

import (
	"cmp"
	"encoding/json"
	"slices"
	"strings"

	"foura-mcp/shared/convert/html/dom"
)

// A thing is a JSON-LD object, with the properties that lead to a price.
type thing struct {
	Type               jsonList[jsonText] `json:"@type"`
	ID                 jsonText           `json:"@id"`
	Graph              json.RawMessage    `json:"@graph"`
	MainEntity         json.RawMessage    `json:"mainEntity"`
	Name               jsonText           `json:"name"`
	ItemOffered        json.RawMessage    `json:"itemOffered"`
	Variants           json.RawMessage    `json:"hasVariant"`
	Offers             json.RawMessage    `json:"offers"`
	PriceSpecification json.RawMessage    `json:"priceSpecification"`
	Price              jsonText           `json:"price"`
	LowPrice           jsonText           `json:"lowPrice"`
	HighPrice          jsonText           `json:"highPrice"`
	PriceType          jsonText           `json:"priceType"`
	Currency           jsonText           `json:"priceCurrency"`
	Availability       jsonText           `json:"availability"`
}

// jsonText is a string, or a number as it is written. Any other value is empty.
type jsonText string

func (t *jsonText) UnmarshalJSON(value []byte) error {
	switch first := value[0]; {
	case first == '"':
		return json.Unmarshal(value, (*string)(t))
	case '0' <= first && first <= '9':
		*t = jsonText(value)
	}
	return nil
}

// jsonList is a JSON-LD value, which may be one T or many.
type jsonList[T any] []T

func (l *jsonList[T]) UnmarshalJSON(value []byte) error {
	*l = oneOrMany[T](value)
	return nil
}

// isA reports whether a thing has one of the types, with or without schema.org's address.
func (t thing) isA(types ...string) bool {
	return slices.ContainsFunc(t.Type, func(own jsonText) bool { return isSchemaType(string(own), types...) })
}

func isSchemaType(name string, types ...string) bool {
	name = strings.TrimSpace(name[strings.LastIndexAny(name, "/:")+1:])
	return slices.ContainsFunc(types, func(t string) bool { return strings.EqualFold(t, name) })
}

var controlsToSpaces = strings.NewReplacer("\n", " ", "\r", " ", "\t", " ")

var productTypes = []string{"Product", "ProductGroup", "IndividualProduct", "ProductModel", "Book", "Car", "Vehicle"}

// linkedProducts returns the products at the top of a page's JSON-LD, and whether that also
// says the page is a list or an article.
func linkedProducts(doc *dom.Page) (products []Product, isOtherKind bool) {
	statesPrice := func(n *dom.Node) bool {
		return dom.IsLinkedData(n) && n.First != nil && strings.Contains(n.First.Data, `rice"`)
	}
	if !slices.ContainsFunc(doc.Declarations, statesPrice) {
		return nil, false
	}
	var things []thing
	budget := maxWorkDescription
	for _, n := range doc.Declarations {
		if !dom.IsLinkedData(n) || n.First == nil || len(n.First.Data) > budget {
			continue
		}
		budget -= len(n.First.Data)
		// Shops often leave raw line ends in a description, which JSON does not allow.
		block := []byte(controlsToSpaces.Replace(n.First.Data))
		for _, top := range oneOrMany[thing](block) {
			for _, member := range append(oneOrMany[thing](top.Graph), top) {
				things = append(append(things, member), subjectsOf(member)...)
			}
		}
	}
	byID := map[jsonText]thing{}
	for _, t := range things {
		if t.ID != "" && t.isA("Offer", "AggregateOffer") {
			byID[t.ID] = t
		}
	}
	for _, t := range things {
		isOtherKind = isOtherKind || t.isA("ItemList", "CollectionPage", "SearchResultsPage", "Article", "NewsArticle", "BlogPosting")
		if !t.isA(productTypes...) {
			continue
		}
		p := Product{name: productFact(string(t.Name))}
		for _, variant := range append(oneOrMany[thing](t.Variants), t) {
			for _, o := range oneOrMany[thing](variant.Offers) {
				if full, found := byID[o.ID]; found {
					o = full
					delete(byID, o.ID)
				}
				p.addLinkedOffer(o)
			}
		}
		products = append(products, p)
	}
	return products, isOtherKind
}

// subjectsOf returns what a description of a web page says that the page is about, or offers.
func subjectsOf(page thing) []thing {
	entities := oneOrMany[thing](page.MainEntity)
	for _, entity := range entities {
		for _, o := range oneOrMany[thing](entity.Offers) {
			entities = append(entities, oneOrMany[thing](o.ItemOffered)...)
		}
	}
	return entities
}

func (p *Product) addLinkedOffer(o thing) {
	before := len(p.offers)
	p.addRange(string(o.Price), string(o.LowPrice), string(o.HighPrice), string(o.Currency), string(o.Availability))
	if len(p.offers) > before {
		return
	}
	for _, part := range slices.Concat(oneOrMany[thing](o.PriceSpecification), oneOrMany[thing](o.Offers)) {
		// Any other type of price is one that the buyer does not pay, such as the list price.
		isPaid := part.PriceType == "" || isSchemaType(string(part.PriceType), "SalePrice")
		if isPaid && !part.isA("DeliveryChargeSpecification", "PaymentChargeSpecification") {
			p.addOffer(string(part.Price), string(cmp.Or(part.Currency, o.Currency)), string(cmp.Or(part.Availability, o.Availability)))
		}
	}
}

// microdataProducts returns the outermost products that a page's attributes declare.
func microdataProducts(doc *dom.Page) []Product {
	var products []Product
	doc.Root.Walk(0, func(n *dom.Node) bool {
		if !n.Has("itemtype") || !isSchemaType(n.Attr("itemtype"), productTypes...) {
			return true
		}
		own, offers := itemProperties(n)
		p := Product{name: productFact(own["name"])}
		for _, item := range append(offers, n) {
			values, _ := itemProperties(item)
			p.addRange(values["price"], values["lowPrice"], values["highPrice"], values["priceCurrency"], values["availability"])
		}
		products = append(products, p)
		return false
	})
	return products
}

// itemProperties returns the first value of each of an item's own properties, and its offers.
func itemProperties(item *dom.Node) (values map[string]string, offers []*dom.Node) {
	values = map[string]string{}
	item.Walk(0, func(n *dom.Node) bool {
		property := n.Attr("itemprop")
		switch {
		case n == item, property == "priceSpecification":
		case n.Has("itemtype"):
			if property == "offers" || isSchemaType(n.Attr("itemtype"), "Offer", "AggregateOffer") {
				offers = append(offers, n)
			}
			return false
		case property != "" && values[property] == "":
			values[property] = n.Attr("content")
			if property == "availability" {
				values[property] = cmp.Or(n.Attr("content"), n.Attr("href"))
			}
			if values[property] == "" && n.Chars <= longestProductFact {
				values[property] = n.RawText(dom.Unreadable)
			}
		}
		return true
	})
	return values, offers
}
