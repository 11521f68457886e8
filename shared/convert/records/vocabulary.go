package records

import (
	"slices"
	"strings"
)

// This file has the words that pages use in their classes and labels. Nothing changes them once the program runs.

// These say where a list stands.
var (
	frameWords = strings.Fields(`nav navbar navigation menu megamenu submenu dropdown breadcrumb breadcrumbs
		footer cookie cookies consent modal drawer offcanvas minicart facet facets toc navheader navfooter`)
	besideWords = strings.Fields(`sidebar related recommended recommendations recently upsell crosssell similar
		filters refinement refinements testimonial testimonials faq faqs accordion share social references`)
	// otherItemWords are in the heading of a strip of other items.
	otherItemWords = strings.Fields("related similar also recommended recommendations recently viewed together")
	// listWords name the holder of a list, and pageWords are in the address of its later pages.
	listWords  = strings.Fields("list listing results items grid products posts")
	pageWords  = strings.Fields("page paged offset start")
	frameRoles = strings.Fields("navigation menu menubar banner contentinfo dialog listbox tablist")
	// negationWords undo a name, since "has-sidebar" is not the sidebar.
	negationWords = strings.Fields("has no with without is not")
)

// A term is a key, with the words that ask for it.
type term struct {
	key   string
	words []string
}

// vocabulary names fields by their classes. The first term that fits wins.
var vocabulary = []term{
	{"author", strings.Fields("author authors byline username userlink poster")},
	{"brand", strings.Fields("brand vendor manufacturer")},
	{"company", strings.Fields("company employer")},
	{"location", strings.Fields("location venue address")},
	{"salary", strings.Fields("salary")},
	{"signature", strings.Fields("signature")},
	{"sku", strings.Fields("sku")},
	{"availability", strings.Fields("stock availability")},
	{"rating", strings.Fields("rating stars")},
	{"reviews", strings.Fields("reviews review")},
	{"category", strings.Fields("category categories eyebrow kicker rubric")},
	{"subtitle", strings.Fields("subtitle subheading subhead tagline")},
	{"description", strings.Fields("description desc excerpt summary snippet abstract dek blurb")},
	{"title", strings.Fields("title headline heading name hed")},
	{"labels", strings.Fields("labels")},
	{"tags", strings.Fields("tags tag chip chips")},
	{"badge", strings.Fields("badge badges flag ribbon")},
	{"updated", strings.Fields("updated modified")},
	{"date", strings.Fields("date published timestamp age")},
}

func isKnown(key string) bool {
	return slices.ContainsFunc(vocabulary, func(t term) bool { return t.key == key })
}

// synonyms turns the names of schema.org into ours.
var synonyms = map[string]string{
	"name": "title", "headline": "title", "url": "title", "date_published": "date", "date_modified": "updated",
	"rating_value": "rating", "aggregate_rating": "rating", "review_count": "reviews",
}

var (
	// ownKeys are given record by record, so that no slot may have one.
	ownKeys = strings.Fields("title url price old_price image_url section")
	// namedThings have a name that is not the record's title.
	namedThings = strings.Fields("author brand company location category tags labels")
	// seriesKeys gather all their values in a record, whatever the markup of each.
	seriesKeys = strings.Fields("tags labels category badge")
	units      = strings.Fields("comment review point vote view star fork like answer download color colour")
	// seriesWords name elements of which several make one value.
	seriesWords  = strings.Fields("tag tags label labels chip badge pill topic category")
	controlWords = strings.Fields("btn button cta sr visually")
	// profileWords are in the address of a person's page.
	profileWords = strings.Fields("u user users member members profile author authors")
	stockWords   = strings.Fields("out sold unavailable")
	fillers      = strings.Fields(`read_more learn_more more more_info continue_reading view_details quick_view shop_now
		add_to_cart add_to_basket add_to_bag add_to_wishlist buy_now compare share reply hide by
		cur prev diff hist talk contribs undo`)
	// sideLinkWords name a card's links that lead elsewhere than to its subject.
	sideLinkWords = strings.Fields("wishlist compare cart share author brand")
	purchases     = []string{"add to cart", "add to basket", "add to bag", "buy now", "buy it now"}
)

// These name the parts of a post.
var (
	// postWords lack "post", which a blog calls its cards too.
	postWords      = strings.Fields("comment message reply answer")
	writtenWords   = strings.Fields("rich richtext cooked prose")
	bodyWords      = strings.Fields("body content text message post")
	bylineWords    = strings.Fields("author username date meta signature footer")
	otherDateWords = strings.Fields("joined registered since edited")
)

var (
	priceWords    = strings.Fields("price from now sale only")
	oldPriceWords = strings.Fields("was old original regular compare compared msrp rrp previous")
	savingWords   = strings.Fields("save saving savings off shipping delivery discount")
)

var (
	// styleWords start the classes that are only about looks or layout.
	styleWords = strings.Fields(`text font flex grid col row d m mt mb ml mr mx my p pt pb pl pr px py w h bg border
		rounded items justify align self gap space leading tracking line inline block relative absolute static
		overflow truncate whitespace break uppercase capitalize lowercase italic underline no hover group transition
		cursor opacity shadow min max order float pull tw ui css sc js jsx fw fs u sr visually muted small large
		bold light dark left right center top bottom hidden visible mui chakra svelte astro ng has is fa icon btn
		transform color size h1 h2 h3 h4 h5 h6`)
	// emptyWords say nothing of what a field is.
	emptyWords = strings.Fields(`text item items link value content wrapper wrap container inner outer body card list
		element span box block field module root component label button product post entry main primary secondary
		small large medium left right top bottom row col column mobile desktop typography paragraph
		offscreen visuallyhidden base size icon color ellipsis truncate clamp nowrap serif sans black white gray grey
		normal weight padding space inline bold dib opposite reset mini word`)
)
