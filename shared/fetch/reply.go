package fetch

import (
	"cmp"
	"iter"
	"net/http"
	"strings"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/convert/document"
)

// A Reply is an answer in the FourA API's shape. Any field may be missing or oddly typed.
type Reply struct {
	// APIStatus is FourA's own verdict. The target's is Status.
	APIStatus int
	APIHeader http.Header
	// Fields are the reply's members, less the body.
	Fields rawjson.Object
	// Body is nil if the reply had none.
	Body *Body
	// Malformed is why the reply could not be read as JSON, if so.
	Malformed error
	// URL is where the built-in engine ended up. The API does not say.
	URL string
	// Unsent is set when the built-in engine knows that the target saw nothing.
	Unsent bool
	// Notes are whole sentences on what the body lacks, which every tool passes on.
	Notes []string
	// Cause is why the built-in engine failed, if it did.
	Cause Cause
	// Browsed is what came of the request's Browse.
	Browsed Browsed
}

// NoteUnfinished goes with HTML whose end never came.
const NoteUnfinished = "The page never finished arriving, so this is only the part that did."

// NewReply returns an empty reply with FourA's verdict "answered".
func NewReply() *Reply { return &Reply{APIStatus: http.StatusOK} }

// Status is the target's HTTP status, or 0 if it never answered.
func (r *Reply) Status() int {
	status, _ := r.Fields.Get("status").Float()
	return int(max(0, min(status, 999)))
}

// Failure is the reply's error text, or empty.
func (r *Reply) Failure() string {
	switch failure := r.Fields.Get("error"); failure.Kind() {
	case rawjson.KindString:
		return failure.Text()
	case rawjson.KindObject:
		return failure.Get("message").Text()
	}
	return ""
}

// Credits is the work that FourA reports having done.
func (r *Reply) Credits() (float64, bool) {
	return rawjson.ParseFloat(r.APIHeader.Get("X-Foura-Credits"))
}

// RequestID is FourA's id for the call.
func (r *Reply) RequestID() string { return r.APIHeader.Get("X-Foura-Request-Id") }

// Exit is the id of the proxy that got the page.
func (r *Reply) Exit() string { return r.Fields.Get("proxy").Text() }

// Challenged reports whether the body may be a bot check and not the page.
func (r *Reply) Challenged() bool {
	return string(r.Fields.Get("defense").Get("solved")) == "false"
}

// hops returns the target's headers for each redirect, the final response last.
func (r *Reply) hops() []rawjson.Value {
	headers := r.Fields.Get("headers")
	if headers.Kind() == rawjson.KindObject {
		return []rawjson.Value{headers}
	}
	return headers.Elements()
}

// Redirects counts those that were followed.
func (r *Reply) Redirects() int { return max(0, len(r.hops())-1) }

// Headers returns those of the target's final response.
func (r *Reply) Headers() rawjson.Object {
	hops := r.hops()
	if len(hops) == 0 {
		return nil
	}
	return hops[len(hops)-1].Members()
}

// Header returns one of them.
func (r *Reply) Header(name string) string { return headerOf(r.Headers(), name) }

func headerOf(hop rawjson.Object, name string) string {
	for _, header := range hop {
		if !strings.EqualFold(header.Name, name) {
			continue
		}
		if repeated := header.Value.Elements(); len(repeated) > 0 {
			return repeated[len(repeated)-1].Text()
		}
		return header.Value.Text()
	}
	return ""
}

// RedirectedTo yields each address that FourA was sent on to from start. One that cannot be read is empty.
func (r *Reply) RedirectedTo(start string) iter.Seq[string] {
	const mostHops = 32 // FourA follows 20 at most.
	return func(yield func(string) bool) {
		hops := r.hops()
		if len(hops) <= 1 {
			return
		}
		address, _ := weburl.Parse(nil, start) // Without a base, only an absolute address can be read.
		for _, hop := range hops[:min(len(hops)-1, mostHops)] {
			location := headerOf(hop.Members(), "location")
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
