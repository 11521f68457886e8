package html

import (
	"strings"
	"testing"

	"foura-mcp/shared/convert/document"
)

func TestProductCase(t *testing.T) {
	for _, opts := range []document.Options{{}, {Format: document.Text}, {FullPage: true}} {
		if got := convert(t, contentCase(t, "product"), opts).Text; !strings.HasPrefix(got, "Quern 9\nPrice: 1646.00 USD (declared, but not shown on the page)\n\n") {
			t.Errorf("%+v gave %.100q", opts, got)
		}
	}
	checkEqual(t, convert(t, contentCase(t, "product"), document.Options{Selector: "h2"}).Text, "## About")
}

func TestProductPageLosesOtherProducts(t *testing.T) {
	shelf := `<ul>` + strings.Repeat(`<li><a href="/sieve"><img src="s.png">A fine sieve</a> <b>$5</b>`, 4) + `</ul>`
	sizes := `<ul><li>Small <b>$9</b><li>Medium <b>$12</b><li>Large <b>$15</b></ul>`
	const declaration = `<script type="application/ld+json">{"@type":"Product","name":"Quern","offers":{"price":9}}</script>`
	content := `<main><h1>Quern</h1>` + sizes + paragraphs("Feature", 3) + shelf + `</main>`
	checkParts(t, convert(t, site(declaration, content), document.Options{}).Text, []string{"$15", "Feature 3"}, []string{"sieve"})
	checkParts(t, convert(t, site("", content), document.Options{}).Text, []string{"sieve"}, nil)
}

func TestProductSummary(t *testing.T) {
	linked := func(data string) string { return `<script type="application/ld+json">` + data + `</script>` }
	offering := func(offers string) string {
		return linked(`{"@type":"Product","name":"Quern","offers":` + offers + `}`)
	}
	const sieve = `{"@type":"Product","name":"Sieve","offers":{"price":5,"priceCurrency":"EUR"}}`
	const quern = `{"@type":"Product","name":"Quern","offers":{"price":9,"priceCurrency":"EUR"}}`
	tests := []struct{ name, declaration, want string }{
		{"availability", offering(`{"price":9.50,"priceCurrency":"GBP","availability":"https://schema.org/OutOfStock"}`), "Quern\nPrice: 9.50 GBP\nAvailability: out of stock"},
		{"a range", offering(`{"@type":"AggregateOffer","lowPrice":"9","highPrice":"1,200.00","priceCurrency":"USD"}`), "Quern\nPrice: 9 to 1,200.00 USD"},
		{"only a lowest price", offering(`{"@type":"AggregateOffer","lowPrice":"9","priceCurrency":"USD"}`), "Quern\nPrice: from 9 USD"},
		{"two currencies", offering(`[{"price":9,"priceCurrency":"USD"},{"price":"8,50","priceCurrency":"EUR"}]`), "Quern\nPrice: 9 USD, 8,50 EUR"},
		{"a sale", offering(`{"priceSpecification":[{"price":20,"priceCurrency":"USD","priceType":"https://schema.org/ListPrice"},{"price":15,"priceCurrency":"USD"}]}`), "Quern\nPrice: 15 USD"},
		{"a delivery charge", offering(`{"priceCurrency":"USD","priceSpecification":[{"@type":"DeliveryChargeSpecification","price":2},{"price":15}]}`), "Quern\nPrice: 15 USD"},
		{"variants", linked(`{"@type":"ProductGroup","name":"Quern","hasVariant":[{"offers":{"price":30,"priceCurrency":"USD","availability":"InStock"}},
			{"offers":{"price":100,"priceCurrency":"USD","availability":"SoldOut"}}]}`), "Quern\nPrice: 30 to 100 USD\nAvailability: varies (in stock, sold out)"},
		{"a graph with references", linked(`{"@graph":[{"@type":["Product"],"name":"Quern &amp; stand","description":"two
			lines","offers":{"@id":"#o"}},{"@type":"Offer","@id":"#o","price":"7","priceCurrency":"CHF"}]}`), "Quern & stand\nPrice: 7 CHF"},
		{"a page's main entity", linked(`{"@type":"ItemPage","mainEntity":` + sieve + `}`), "Sieve\nPrice: 5 EUR"},
		{"the one that the headline names", linked(`[` + sieve + `,` + quern + `]`), "Quern\nPrice: 9 EUR"},
		{"microdata", `<div itemscope itemtype="https://schema.org/Product"><div itemprop="brand" itemscope itemtype="https://schema.org/Brand"><meta itemprop="name" content="Acme"></div>
			<meta itemprop="name" content="Quern"><div itemprop="offers" itemscope itemtype="https://schema.org/Offer"><span itemprop="price" content="12.00">twelve</span>
			<meta itemprop="priceCurrency" content="CAD"><link itemprop="availability" href="https://schema.org/PreOrder"></div></div>`, "Quern\nPrice: 12.00 CAD\nAvailability: pre order"},

		{"no price", offering(`{"price":0,"priceCurrency":"USD"}`), ""},
		{"a list", linked(`{"@type":"ItemList","itemListElement":[{"item":` + sieve + `}]}`), ""},
		{"several products", linked(sieve) + linked(strings.Replace(sieve, "Sieve", "Scoop", 1)), ""},
		{"an advertisement in an article", linked(`{"@type":"NewsArticle"}`) + linked(sieve), ""},
		{"broken JSON", linked(`{"@type":"Product","offers":{"price":`), ""},
	}
	for _, test := range tests {
		t.Run(test.name, func(t *testing.T) {
			got := convert(t, site("", `<main><h1>The Quern</h1>`+test.declaration+`</main>`), document.Options{Format: document.Text}).Text
			summary, _, _ := strings.Cut(got, "The Quern")
			checkEqual(t, strings.Replace(strings.TrimSpace(summary), " (declared, but not shown on the page)", "", 1), test.want)
		})
	}
}
