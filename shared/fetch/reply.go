package fetch

import (
	"cmp"
	"iter"
	"strings"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
)

// A Reply is what came of one upstream request. What the backend did not say is zero.
type Reply struct {
	API APIResponse
	// Status is the target's HTTP status, or 0 if it never answered. NoStatus is set if the backend did not even say 0.
	Status   int
	NoStatus bool
	// Hops are the target's responses: each redirect, and then the final one.
	Hops []Hop
	// URL is where the built-in engine ended up. The API does not say.
	URL string
	// Body is nil if the reply had none.
	Body *Body
	// Notes are whole sentences on what the body lacks, which every tool passes on.
	Notes []string
	// Browsed is what came of the request's Browse.
	Browsed Browsed
	// Challenged is set if the body may be a bot check and not the page. The built-in engine names its Vendor.
	Challenged bool
	Vendor     string

	// Failure is a sentence on what went wrong. Code and Cause name it, where the backend does.
	Failure, Code string
	Cause         Cause
	// RetryAfter is the wait in seconds that FourA's JSON asks for.
	RetryAfter *float64
	// Unsent is set when the built-in engine knows that the target saw nothing.
	Unsent bool
	// Report is for a rotation that failed, and WantedCountries for one that had no exit in them.
	Report          AttemptReport
	WantedCountries []string

	// Exit is the id of the proxy that got the page. Auto gives it as SessionExit.
	Exit, SessionExit, ExitCountry, ExitClass string
	// Rung is the step that auto ended on, after so many Attempts.
	Rung     string
	Attempts int
	// Seconds is the time of the one request, and RotationSeconds that of all of a rotation's.
	Seconds, RotationSeconds *float64
	// Cookies, as the backend lists them, and UserAgent are what it takes to repeat the visit.
	Cookies   rawjson.Value
	UserAgent string
}

// An APIResponse is what FourA says of its own part in a request. It is zero for the built-in engine.
type APIResponse struct {
	Status int
	// Credits is the work that it reports having done, if HasCredits is set.
	Credits    float64
	HasCredits bool
	// RequestID, ExitClass and RetryAfter come from its headers.
	RequestID, ExitClass string
	RetryAfter           *float64
	// ReportsLoad is set if it says how much it is running, as it does when at capacity.
	ReportsLoad bool
	// Fields are all of its JSON but the body, to be passed on unchanged. Malformed is why there are none, if so.
	Fields    rawjson.Object
	Malformed error
}

// A Hop is one response of the target's.
type Hop struct {
	Headers []Header
	// Line is nil from a browser. From FourA it has only the Code.
	Line *StatusLine
}

// A Header has a value for each time that it was sent.
type Header struct {
	Name   string
	Values []string
}

// Header returns the last value of that name, in any case.
func (h Hop) Header(name string) string {
	for _, header := range h.Headers {
		if strings.EqualFold(header.Name, name) && len(header.Values) > 0 {
			return header.Values[len(header.Values)-1]
		}
	}
	return ""
}

// NoteUnfinished goes with HTML whose end never came.
const NoteUnfinished = "The page never finished arriving, so this is only the part that did."

// Redirects counts those that were followed.
func (r *Reply) Redirects() int { return max(0, len(r.Hops)-1) }

// Final is the target's last response.
func (r *Reply) Final() Hop {
	if len(r.Hops) == 0 {
		return Hop{}
	}
	return r.Hops[len(r.Hops)-1]
}

// Header returns one of the last response's.
func (r *Reply) Header(name string) string { return r.Final().Header(name) }

// RedirectedTo yields each address that FourA was sent on to from start. One that cannot be read is empty.
func (r *Reply) RedirectedTo(start string) iter.Seq[string] {
	const mostHops = 32 // FourA follows 20 at most.
	return func(yield func(string) bool) {
		address, _ := weburl.Parse(nil, start) // Without a base, only an absolute address can be read.
		for _, hop := range r.Hops[:min(r.Redirects(), mostHops)] {
			location := hop.Header("location")
			if location == "" {
				continue
			}
			next := ""
			address, _ = weburl.Parse(address, location)
			if address != nil {
				next = address.String()
			}
			if !yield(next) {
				return
			}
		}
	}
}

// FinalURL is the address of the page that a request for start led to, or empty if that cannot be told.
// It has no password, which every link resolved against it would repeat, and no fragment
// but the hash route that the built-in browser ended on.
func (r *Reply) FinalURL(start string) string {
	final := cmp.Or(r.URL, start)
	if r.URL == "" {
		for next := range r.RedirectedTo(start) {
			final = next
		}
	}
	address, err := weburl.Parse(nil, final)
	if err != nil {
		return ""
	}
	address.User = nil
	return address.String() + weburl.HashRoute(r.URL)
}

// Document returns the body as something to read or store.
func (r *Reply) Document() *document.Source { return r.Body.Document(r.Header("content-type")) }

// A Cause is why a fetch failed. The built-in engine states it. FourA gives only a sentence, from which toolerr works it out.
type Cause int

// The causes. The zero value means that none is stated.
const (
	// NoAnswer is any failure to get a response that has no cause of its own here.
	NoAnswer Cause = iota + 1
	TimedOut
	NoSuchHost
	// UntrustedSite and UntrustedProxy are certificates that are unknown, expired or for another name.
	UntrustedSite
	UntrustedProxy
	TooManyRedirects
	// CheckFailed is a response that the caller's own conditions rejected.
	CheckFailed
	// ExitsRejected is a rotation that reached the site and was turned away.
	ExitsRejected
	UnsolvedBotCheck
	ImpossibleProfile
)
