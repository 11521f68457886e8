package crawl

import (
	"bytes"
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/read/passage"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// A Stop is why a crawl ended. It is one of these, or the code with which the plan or the key was refused.
type Stop string

// The reasons to stop. Done means that no link was left to follow, Skipped that only skipped ones were, and Mapped that
// more pages would add little to the map.
const (
	Done        Stop = "done"
	Skipped     Stop = "skipped"
	Mapped      Stop = "mapped"
	MaxPages    Stop = "max_pages"
	MaxCredits  Stop = "max_credits"
	Deadline    Stop = "deadline"
	RateLimited Stop = "rate_limited"
	TooLarge    Stop = "too_large"
)

// A Failure is a page that could not be read.
type Failure struct {
	URL  string       `json:"url"`
	Code toolerr.Code `json:"code"`
}

// A Result is what a crawl found, and how it fell short.
type Result struct {
	// URL is the start, after redirects.
	URL string `json:"url"`
	// PagesRead counts this call's, PagesStored those of earlier calls too, and PagesUnread the links that were not followed.
	PagesRead   int       `json:"pages_read"`
	PagesStored int       `json:"pages_stored"`
	PagesUnread int       `json:"pages_unread"`
	Failed      []Failure `json:"failed"`
	Stopped     Stop      `json:"stopped"`
	Credits     float64   `json:"credits"`
	// PagesCached counts those of PagesRead that were copies, and Age is the oldest one's.
	PagesCached int  `json:"pages_cached,omitempty"`
	Age         *int `json:"age,omitempty"`
	// Passages is nil for a map.
	Passages []passage.Passage `json:"-"`

	// NextOffset is where the stored map goes on, if Text is a part of it.
	NextOffset int `json:"next_offset,omitempty"`

	// Text has the passages, or else the site's map: a line with the URL and title of each known page.
	Text  []byte   `json:"-"`
	Notes []string `json:"-"`

	siteMap, archive []byte
	payloads         payload.Store
}

// mapForNoAnswer is how much of the map stands in when no passage fits, in characters.
const mapForNoAnswer = 2000

func (c *crawl) result(stop Stop) Result {
	open, skipped, refused := c.frontier.unread()
	r := Result{
		URL: c.start, PagesRead: c.pagesRead, PagesStored: c.pages, PagesUnread: open + skipped,
		PagesCached: c.pagesCached, Failed: append([]Failure{}, c.failed...),
		Stopped: stop, Credits: c.gate.credits(), siteMap: c.frontier.siteMap(), archive: c.archive.finish(), payloads: c.Payloads,
	}
	if _, refusal := c.gate.stopped(); refusal != nil {
		r.Notes = append(r.Notes, strings.TrimSuffix(refusal.Message, ".")+". "+refusal.Hint)
	} else if open == 0 && stop != RateLimited {
		if r.Stopped = Done; skipped > 0 {
			r.Stopped = Skipped
		}
	}
	if c.pagesCached > 0 {
		r.Age = &c.oldest
	}

	room := c.MaxChars
	if c.ranking != nil {
		answer := c.ranking.Best(c.MaxChars)
		r.Text, r.Passages, r.Notes = answer.Text, answer.Passages, slices.Concat(r.Notes, answer.Notes, c.unreadLead(answer))
		room = min(room, mapForNoAnswer)
	}
	if len(r.Text) == 0 {
		r.Text = wholeLines(r.siteMap, room)
		if len(r.Text) < len(r.siteMap) {
			r.NextOffset = chars.Count(r.Text)
		}
		if c.ranking != nil {
			r.Notes = slices.Insert(r.Notes, 0, "Nothing on the pages read fits the query, so here are the site's pages instead.")
		}
	}
	r.Notes = slices.Concat(r.Notes, c.leftOut(refused), c.warningsFor(r.Passages))
	return r
}

// siteMap lists the known pages, those nearest to the start first.
func (f *frontier) siteMap() []byte {
	targets := slices.DeleteFunc(slices.Clone(f.targets), func(t *target) bool {
		return t.isGone || !t.isTaken && !f.isAllowed(t) && f.refusalOf(t) != forBrowser
	})
	slices.SortStableFunc(targets, func(a, b *target) int {
		return cmp.Or(cmp.Compare(b.preference, a.preference), cmp.Compare(a.depth, b.depth))
	})
	var lines []byte
	for _, t := range targets {
		lines = append(lines, strings.TrimSpace(t.url+" "+t.title)+"\n"...)
	}
	return lines
}

func wholeLines(text []byte, maxChars int) []byte {
	start := chars.Slice(text, 0, maxChars)
	if end := bytes.LastIndexByte(start, '\n'); end >= 0 {
		return start[:end+1]
	}
	return start
}

func (c *crawl) leftOut(refused map[refusal]int) []string {
	var notes []string
	for _, reason := range slices.Sorted(maps.Keys(refused)) {
		if refused[reason] > 0 {
			notes = append(notes, fmt.Sprintf("Links left out %s: %d.", reason, refused[reason]))
		}
	}
	if c.redirectedAway > 0 {
		notes = append(notes, fmt.Sprintf("Links that redirect off the site or to a download, and were not followed: %d.", c.redirectedAway))
	}
	if next := c.frontier.unfinishedList(); next != nil {
		notes = append(notes, fmt.Sprintf("A list was not read to its end. It goes on at %s.", next.url))
	}
	if len(c.listsMissed) > 0 {
		const mostNamed = 3
		named := strings.Join(c.listsMissed[:min(len(c.listsMissed), mostNamed)], ", ")
		if more := len(c.listsMissed) - mostNamed; more > 0 {
			named += fmt.Sprintf(" and %d more", more)
		}
		notes = append(notes, fmt.Sprintf("Sitemaps and llms.txt files that were not read: %s.", named))
	}
	if len(c.Headers) > 0 && c.headersFor(c.start) == nil {
		notes = append(notes, fmt.Sprintf("headers were not sent, because the site is not on %s.", c.givenOrigin))
	}
	if delay := c.robots.Delay; delay > 0 {
		notes = append(notes, fmt.Sprintf("robots.txt asks for %v between requests.", delay))
	}
	return notes
}

// warningsFor passes on the notes of the best passage's page, or else of the start, and counts the other pages that have any.
func (c *crawl) warningsFor(passages []passage.Passage) []string {
	var notes []string
	shown := c.start
	if len(passages) > 0 {
		if shown = passages[0].URL; weburl.HashRoute(shown) == "" {
			shown, _, _ = strings.Cut(shown, "#")
		}
	}
	others := len(c.warnings)
	if warnings := c.warnings[shown]; warnings != nil {
		notes, others = []string{fmt.Sprintf("On %s: %s", shown, strings.Join(warnings, " "))}, others-1
	}
	if others > 0 {
		notes = append(notes, fmt.Sprintf("Other pages that may not have been read in full: %d.", others))
	}
	return notes
}
