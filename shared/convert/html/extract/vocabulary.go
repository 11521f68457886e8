package extract

import "strings"

// This file has the words that pages use in their classes and ids. Nothing changes them once the program runs.

// These give an element its purpose. Each word has a real name that needs it in TestEveryWordHasAName.
var (
	boilerplateWords = strings.Fields(`actions ad ads advertisement announcement badges breadcrumb breadcrumbs compare
		consent controls cookie cookies copyright dropdown facets feedback filter
		filters footer gdpr login megamenu menu minicart modal nav navbar navfooter
		navheader navigation newsletter offcanvas pager pagination popular popup printfooter promo
		reactions recent recommendations recommended related relatedposts share sharing
		sidebar signup skip social sort sponsored sr subscribe swatch swatches toc
		toolbar tooltip trending visually wishlist`)
	discussionWords = strings.Fields("comment commentlist comments respond reviews")
	asideWords      = strings.Fields(`author btn button byline caption credit cta date gallery meta print tags`)
	// negationWords end a name, since "has-sidebar" is not the sidebar.
	negationWords = strings.Fields("has no with without is not")
	// contentWords clear a name, since a "deprecation-comment" is no reader's.
	contentWords = strings.Fields("embed price rating availability deprecation")
	// labelWords do so at its start, since blogs put a post's topics among its classes.
	labelWords = strings.Fields("tag category")
)

// These name what stands around the content.
var (
	consentWords  = strings.Fields("cookie cookies consent gdpr")
	filterWords   = strings.Fields("filter filters facet facets")
	contentsWords = strings.Fields("toc contents")
	// topicWords say what a box is about, and placeWords that it stands around the content.
	topicWords = strings.Fields("actions announcement compare controls feedback filter filters promo")
	placeWords = strings.Fields("bar footer sidebar menu modal")
	// controlWords name what acts on a list. Pages give those names to the list itself too.
	controlWords   = strings.Fields("actions compare controls pager pagination sort toolbar")
	siteFrameWords = strings.Fields("footer nav navbar navigation")
	carouselWords  = strings.Fields("carousel slider")
	arrowWords     = strings.Fields("nav navigation pager pagination")
	popupWords     = strings.Fields("alert error notice success toast modal dialog popup tooltip dropdown")
	spinnerWords   = strings.Fields("spinner skeleton loading loader preloader splash")
	// variantWords name the copies for one size of screen, and the clones of a carousel.
	variantWords = strings.Fields("mobile desktop tablet phone hidden hide visible clone cloned duplicate")
)

// These name parts of the content.
var (
	sectionWords  = strings.Fields("section sect refsect refentry chapter")
	calloutWords  = strings.Fields("note notes warning caution tip admonition callout")
	footnoteWords = strings.Fields("footnote footnotes endnote endnotes references bibliography")
	tabStripWords = strings.Fields("tab tabs tabbed tablist")
	tabPanelWords = strings.Fields("tab tabbed tabcontent tabpanel pane panel")
	// toggleWords name what opens a panel, and moreWords are in the name or the label of what shows the rest of a text.
	toggleWords = strings.Fields("toggle toggler trigger accordion question collapse collapsible expander faq")
	toggleSigns = strings.Fields("toggle toggler arrow chevron caret angle plus expand")
	moreWords   = strings.Fields(`more expand expander unfold full details answer mehr plus suite más mais più meer mer
		więcej ещё еще далее подробнее 更多 展开 もっと 続き 더보기 … ...`)
	// panelWords name whatever a click opens.
	panelWords = strings.Fields(`tab tabs tabcontent tabpanel pane accordion collapse collapsible answer faq spoiler
		slide slider slideshow carousel swiper splide footnote footnotes`)
)

// These would name clutter, but on a list or in an app they also name facts.
var (
	statusWords  = strings.Fields("badges popular recommended sponsored trending")
	rankingWords = strings.Fields("popular recent related trending")
	// matterWords may name what a few plain words are about.
	matterWords  = strings.Fields("announcement compare controls recommendations related")
	figureWords  = strings.Fields("login reactions share social")
	messageWords = strings.Fields("feedback filter filters")
	// trackerWords tell the sidebar of an issue from that of a forum.
	trackerWords = strings.Fields("issue issuable discussion ticket")
	// tipKeys hold the text of a tip, on the words that show it.
	tipKeys    = strings.Fields("title data-content data-tip data-tooltip")
	badgeWords = strings.Fields("badge chip label pill status")
	// stepWords are on the buttons that move through a list or a gallery.
	stepWords  = strings.Fields("slide page image next previous prev more all")
	pagerWords = strings.Fields("pager pagination")
	// ofWords and the stems in resultWords are in the line that says how long a list is.
	ofWords     = strings.Fields("of von sur de di van av af из")
	resultWords = strings.Fields(`result item product entries record match ergebnis treffer artikel produkt résultat produit
		risultat prodott результат товар 件 条`)
)

// These name the parts of a post. forumWords are in the address of a thread.
var (
	otherThreadWords = strings.Fields("related similar suggested")
	commandWords     = strings.Fields("icons buttons")
	statisticsWords  = strings.Fields("extra extras stats statistics userstats")
	memberWords      = strings.Fields("user userinfo userstats author member")
	reactionWords    = strings.Fields("reactions likes")
	// profileWords are in the address of a member's page.
	profileWords   = strings.Fields("user users member members profile")
	authorBoxWords = strings.Fields("author username user")
	authorWords    = strings.Fields("author username")
	dateWords      = strings.Fields("date time datetime timestamp relativetime timeago")
	forumWords     = strings.Fields(`forum forums thread threads showthread viewtopic discussion discussions comments
		questions issues pull pulls merge_requests`)
)
