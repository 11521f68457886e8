package crawl

import (
	"cmp"
	"net/url"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/read/robots"
)

const (
	// mostTargets bounds the frontier's memory. The last quarter is kept for links that fit the query.
	mostTargets  = 40_000
	longestLabel = 120
)

// A target is a page that the crawl knows of.
type target struct {
	url, key string
	// path is the part of it whose words say what the page is about. It is emptied if they do not fit the query.
	path string
	// title is the page's own once it is read, and until then the label of a link to it.
	title      string
	isTitled   bool
	depth      int
	preference float64
	series     *series
	// isOnlyInSeries is set while only the pages of an endless series link to it.
	isOnlyInSeries bool
	evidence       *evidence
	// listed and inherited are the parts of its promise that do not depend on the query's words.
	listed, inherited float64
	// listing is nil if it has no parameters and is in no list. listPromise is set if it is a page of a list.
	listing     *listing
	listPromise float64
	// application is nil unless it is a hash route.
	application *application
	// isTaken is set once it has been asked for, and then isRead, or isGone if that failed or led elsewhere.
	isTaken, isRead, isGone bool
	// leadsTo is the target that this one redirects to, if any.
	leadsTo *target
	// isListed is set if llms.txt or a sitemap has it.
	isListed bool
	// refusal does not allow for robots.txt until isTested.
	isTested bool
	refusal  refusal
}

func (t *target) setTitle(title string) {
	if title != "" {
		t.title = chars.Clip(strings.Join(strings.Fields(title), " "), longestLabel)
	}
}

// takeOver gives a target the promise of one that redirects to it.
func (t *target) takeOver(from *target) {
	if !t.isTaken {
		t.evidence, t.title = cmp.Or(from.evidence, t.evidence), cmp.Or(t.title, from.title)
		t.depth, t.listed, t.isListed = min(t.depth, from.depth), max(t.listed, from.listed), t.isListed || from.isListed
	}
}

// A refusal is why a link is left out. Each completes the sentence "Links left out ...".
type refusal string

const (
	byRobots    refusal = "because robots.txt disallows them"
	byFilter    refusal = "by include and exclude"
	bySiteRules refusal = "by this server's site rules"
	asEndless   refusal = "because they continue a series, such as a calendar, that had stopped saying anything new"
	forRoom     refusal = "because the site has more pages than a crawl keeps track of"
	asActions   refusal = "because they may sign the user out or change something"
	asOnePage   refusal = "because they are #/ routes, and those that were read all gave one text"
	forBrowser  refusal = "because they are #/ routes, which need a browser, and this server has none"
	untested    refusal = "because the rules of robots.txt take too long to apply"
)

// isSkip is false if the site, the caller or the operator keeps the link out of the crawl.
func (r refusal) isSkip() bool {
	return r != "" && r != byRobots && r != byFilter && r != bySiteRules && r != asActions
}

// A frontier knows the pages of a site, and which to read next. It is not safe for concurrent use.
type frontier struct {
	scope  scope
	scorer *linkScorer
	// refuse says why an address must not be fetched whatever robots.txt says, or nothing.
	refuse       func(*url.URL) refusal
	robots       *robots.File
	robotsWork   int
	lacksBrowser bool

	targets      []*target
	byKey        map[string]*target
	series       map[string]*series
	listings     map[string]*listing
	applications map[string]*application
	// resolved has the targets of the current page's references, since an index leads to many parts of each page.
	resolved map[string]*target
	// overflow counts the links that there was no room for.
	overflow int
}

func newFrontier(s scope, query *passage.Query, rules *robots.File, refuse func(*url.URL) refusal) *frontier {
	return &frontier{scope: s, scorer: newLinkScorer(query), robots: rules, refuse: refuse,
		byKey: map[string]*target{}, series: map[string]*series{},
		listings: map[string]*listing{}, applications: map[string]*application{}}
}

// target returns the target for a clean address, which it adds if need be.
func (f *frontier) target(address *url.URL, depth int) *target {
	key := keyOf(address)
	if f.byKey[key] != nil {
		return f.byKey[key]
	}
	shape, mayBeEndless := shapeOf(address)
	if f.series[shape] == nil {
		f.series[shape] = &series{mayBeEndless: mayBeEndless}
	}
	t := &target{url: address.String(), key: key, depth: depth, preference: f.scope.preference(address), series: f.series[shape],
		isOnlyInSeries: mayBeEndless, refusal: f.refuse(address)}
	t.path = strings.TrimPrefix(key, "/"+strings.Join(f.scope.folder, "/"))
	if !strings.HasPrefix(key, address.Path) && !strings.HasSuffix(address.Path, ".md") {
		t.listed = folderPromise
	}
	if address.RawQuery != "" {
		t.listing = f.listingAt(address)
	}
	if document, _, isRoute := strings.Cut(key, "#"); isRoute && routeOf(address) != "" {
		f.applications[document] = cmp.Or(f.applications[document], new(application))
		t.application = f.applications[document]
	}
	f.byKey[key], f.targets = t, append(f.targets, t)
	return t
}

// add notes a link on the page from, whose address is base. It returns the link's target, if it has one.
func (f *frontier) add(from *target, base *url.URL, link passage.Link) *target {
	reference, fragment, _ := strings.Cut(strings.TrimSpace(link.Address), "#")
	if route := weburl.HashRoute(link.Address); route != "" {
		reference, fragment = reference+strings.TrimSpace(route), ""
	}
	fragment, err := url.PathUnescape(fragment)
	if err != nil {
		return nil
	}
	t := f.resolved[reference]
	if t == nil {
		if t = f.resolve(base, reference, link.Label, from.depth+1); t == nil {
			return nil
		}
		f.resolved[reference] = t
	}
	if t.isTaken || t.refusal != "" {
		return t
	}
	t.depth = min(t.depth, from.depth+1)
	t.isOnlyInSeries = t.isOnlyInSeries && from.series.mayBeEndless
	t.inherited = max(t.inherited, from.inherited)
	t.listed = max(t.listed, f.scorer.listPromise(link.Label, fragment != ""))
	// The label of a link to a part of a page serves until there is a better one.
	isTitle := fragment == "" && !isListed(" next prev previous up home back here more ", strings.ToLower(link.Label))
	if link.Label != "" && link.Label != link.Address && !t.isTitled && (isTitle || t.title == "") {
		t.setTitle(link.Label)
		t.isTitled = isTitle
	}
	f.scorer.addMention(t, link, fragment)
	return t
}

// resolve returns the target of a reference, or nil if that is no page of the site or there is no room for it.
func (f *frontier) resolve(base *url.URL, reference, label string, depth int) *target {
	address, err := base.Parse(reference)
	if err != nil {
		return nil
	}
	if address = f.scope.clean(address); address == nil {
		return nil
	}
	if f.byKey[keyOf(address)] == nil && !f.hasRoomFor(address, label) {
		f.overflow++
		return nil
	}
	return f.target(address, depth)
}

func (f *frontier) hasRoomFor(address *url.URL, label string) bool {
	if len(f.targets) < mostTargets*3/4 {
		return true
	}
	clear(f.scorer.strengths)
	f.scorer.read(address.Path+" "+label, 1)
	return len(f.targets) < mostTargets && f.scorer.share(f.scorer.strengths) > 0
}

// next takes the most promising target. It returns nil if none is left, or if better ones are on their way.
func (f *frontier) next() *target {
	f.scorer.reweigh(len(f.targets))
	var best *target
	most := f.leastPromise()
	for _, t := range f.targets {
		if t.isTaken || f.refusalOf(t) != "" || f.waitsForList(t) {
			continue
		}
		if promise := f.promise(t); promise > most && f.isAllowed(t) {
			best, most = t, promise
		}
	}
	if best != nil {
		f.take(best)
	}
	return best
}

func (f *frontier) promise(t *target) float64 {
	promise := f.scorer.relevance(t) + t.listed + t.inherited + basePromise/float64(1+t.depth)
	return max(t.listPromise, promise*t.preference/(1+seriesPenalty*float64(t.series.taken)))
}

// markRead takes the address that was asked for and the one that answered, and returns the latter's target.
func (f *frontier) markRead(asked string, answered *url.URL) *target {
	address := cmp.Or(f.scope.clean(answered), answered)
	t := f.target(address, 0)
	t.url = address.String()
	if first, err := url.Parse(asked); err == nil && f.scope.hasHost(first) && keyOf(first) != t.key {
		alias := f.target(first, t.depth)
		t.takeOver(alias)
		alias.isTaken, alias.isGone = true, true
	}
	f.take(t)
	return t
}

// take marks a target as asked for. From then on, inherited is what it passes on to its links.
func (f *frontier) take(t *target) {
	if !t.isTaken {
		t.isTaken, t.inherited = true, inherited*f.scorer.relevance(t)
		t.series.taken++
	}
}

func (f *frontier) refusalOf(t *target) refusal {
	switch {
	case t.refusal != "":
	case t.application != nil && f.lacksBrowser:
		return forBrowser
	case t.application != nil && t.application.isOnePage():
		return asOnePage
	case t.isOnlyInSeries && t.series.isExhausted():
		return asEndless
	}
	return t.refusal
}

// unread counts the targets that could still be read, those that were skipped, and those left out for each reason.
func (f *frontier) unread() (open, skipped int, refused map[refusal]int) {
	refused = map[refusal]int{forRoom: f.overflow}
	for _, t := range f.targets {
		if !t.isTaken && !f.isAllowed(t) {
			refused[f.refusalOf(t)]++
		} else if !t.isTaken {
			open++
		}
	}
	for reason, count := range refused {
		if reason.isSkip() {
			skipped += count
		}
	}
	return open, skipped, refused
}

// isMostlyListed reports whether the site's lists have most of the known pages in the start's folder and language.
func (f *frontier) isMostlyListed() bool {
	const leastListed = 2
	listed, all := 0, 0
	for _, t := range f.targets {
		if t.preference == 1 && (t.isTaken || f.isAllowed(t)) {
			all++
			if t.isListed {
				listed++
			}
		}
	}
	return listed >= leastListed && 2*listed >= all
}
