package crawl

import (
	"net/url"
	"path"
	"slices"
	"strings"
)

const (
	// startListPromise is for the pages of the list that the crawl starts on, which is what the caller pointed at.
	startListPromise = indexPromise
	// leastNewItems are the words or numbers that a page adds to its list, if it is more than an empty frame.
	leastNewItems = 2
)

// A listing is one path with all its parameters, such as the pages, filters and sort orders of a list of issues.
type listing struct {
	// isScript is set for a path such as /index.php, whose parameters may choose any page of the site.
	isScript bool
	// next is the latest page that continues a list here, or nil.
	next  *target
	items vocabulary
}

func (f *frontier) listingAt(address *url.URL) *listing {
	key := strings.TrimSuffix(address.Path, "/")
	if f.listings[key] == nil {
		f.listings[key] = &listing{isScript: key == "" || isListed(" .php .cgi .pl .asp .aspx .jsp .do ", path.Ext(key))}
	}
	return f.listings[key]
}

// followList makes the page that continues a list as promising as the list, for as long as its pages have new items.
// The targets in items are those that this page was the first to link to.
func (f *frontier) followList(from *target, base *url.URL, r *record, items []*target) {
	nextAddress, err := url.Parse(r.NextPage)
	if r.NextPage == "" || err != nil || !isListPaging(base, nextAddress) {
		return
	}
	next := f.add(from, base, linkTo(r.NextPage))
	if from.listing == nil {
		from.listing = f.listingAt(base)
	}
	if from.listing.items.add(r.Text, isWordOrNumber) < leastNewItems || next == nil || next.isTaken {
		return
	}
	if from.listPromise == 0 {
		from.listPromise = min(indexPromise, f.promise(from))
		// A site's front page often has a list of news, which is not what the caller pointed at.
		if from == f.targets[0] && base.RequestURI() != "/" {
			from.listPromise = startListPromise
		}
	}
	// Where one page of a list has what the query asks for, the others may too.
	for _, item := range items {
		if item != from {
			from.listPromise = max(from.listPromise, min(indexPromise, f.scorer.relevance(item)/2))
		}
	}
	if f.isAllowed(next) {
		next.listing, next.depth, next.isOnlyInSeries, next.listPromise = from.listing, from.depth, false, from.listPromise
		from.listing.next = next
	}
}

// isListPaging tells a list's next page from a manual's next chapter and a calendar's next month.
func isListPaging(from, next *url.URL) bool {
	if from.Path != next.Path {
		lower := strings.ToLower(next.Path)
		_, hasDate := shapeOf(&url.URL{Path: next.Path})
		word := strings.LastIndex(lower, "page")
		isCounted := word >= 0 && strings.ContainsAny(lower[word:], "123456789")
		number, isBelow := strings.CutPrefix(next.Path, strings.TrimRight(from.Path, "/0123456789")+"/")
		return isCounted || !hasDate && isBelow && strings.Trim(number, "/0123456789") == ""
	}
	before, periods := from.Query(), []string{"date", "year", "month", "week", "day"}
	for name, values := range next.Query() {
		isIn := func(word string) bool { return strings.Contains(strings.ToLower(name), word) }
		if !slices.Equal(values, before[name]) && slices.ContainsFunc(periods, isIn) {
			return false
		}
	}
	return true
}

// goesOn reports whether a page of the list is still to come.
func (f *frontier) goesOn(l *listing) bool {
	return l.next != nil && !l.next.isRead && !l.next.isGone && f.refusalOf(l.next) == ""
}

// waitsForList reports whether a target is a filter or a sort order of a list whose own pages are not all read.
func (f *frontier) waitsForList(t *target) bool {
	return t.listPromise == 0 && t.listing != nil && f.goesOn(t.listing) && (!t.listing.isScript || t.evidence == nil)
}

// leastPromise is what a link must have to be read now. A list comes page by page, and while a promising one is on
// its way, the crawl's other requests would use up its pages on links that promise far less.
func (f *frontier) leastPromise() (least float64) {
	for _, l := range f.listings {
		if f.goesOn(l) && l.next.isTaken && l.next.listPromise >= sectionPromise {
			least = max(least, l.next.listPromise/2)
		}
	}
	return least
}

// unfinishedList returns the next page of the most promising list that was not read to its end, or nil.
func (f *frontier) unfinishedList() (best *target) {
	for _, t := range f.targets {
		if t.listPromise >= sectionPromise && !t.isTaken && (best == nil || t.listPromise > best.listPromise) {
			best = t
		}
	}
	return best
}
