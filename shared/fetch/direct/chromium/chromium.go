// Package chromium renders pages in a headless Chromium that has no network of its own:
// all of a page's traffic leaves through the Route that the caller supplies.
package chromium

import (
	"errors"
	"net/http"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/direct/relay"
)

// Errors that Render wraps.
var (
	ErrNotInstalled     = errors.New("no Chromium is installed")
	ErrNoSandbox        = errors.New("the browser cannot set up its sandbox")
	ErrCannotStart      = errors.New("the browser could not be started")
	ErrBusy             = errors.New("every browser page is in use")
	ErrTooLarge         = errors.New("the document is too large")
	ErrTooManyRedirects = errors.New("too many redirects")
	ErrOutOfMemory      = errors.New("the page used too much memory")
	ErrCertificate      = errors.New("the site's certificate is not trusted")
	ErrBadCookie        = errors.New("invalid cookie")
)

var (
	errClosed  = errors.New("the browser is closed")
	errCrashed = errors.New("the browser crashed or closed the page")
)

// DefaultMaxMemory is the usual limit on a page's memory, in bytes.
const DefaultMaxMemory = 768 << 20

// An ActedError is a failure that came after a step had given the page input. The site may have acted on that.
type ActedError struct {
	error
	// Saved is what is left of the session, if there is one. Its page has closed.
	Saved *fetch.SavedPage
}

func (e ActedError) Unwrap() error { return e.error }

// certificateError is ErrCertificate, with Chromium's name for the fault.
type certificateError string

func (e certificateError) Error() string        { return ErrCertificate.Error() + " (" + string(e) + ")" }
func (e certificateError) Is(target error) bool { return target == ErrCertificate }

// Config sets up a Browser.
type Config struct {
	Path      string // zero: search PATH and the usual install places
	MaxPages  int    // pages open at once; zero: 5, of which one caller gets 4
	MaxBytes  int    // limit on the document, as received and as rendered; zero: 32 MiB
	MaxMemory int64  // limit on a page's memory, in bytes; zero: DefaultMaxMemory
	// NoSandbox is only for a process that has nothing to lose.
	NoSandbox bool
	// Freezes says that the process is stopped between calls, so a call leaves no work behind.
	Freezes bool
}

// An Order names a page to render. It is plain data.
type Order struct {
	URL string
	// Headers go only to URL's own origin. Those that frame a message, such as Host, are left out.
	Headers   [][2]string
	Cookies   []Cookie
	UserAgent string // zero: the User-Agent in Headers, or else the browser's own
	Session   *fetch.Session
	fetch.Browse
}

// A Request is an Order with the means to carry it out.
type Request struct {
	Order
	Route relay.Route
	// RouteName differs between Routes that may reach different sites, or by different ways.
	// A page that was loaded under one is never used under another.
	RouteName string
	// IsBotCheck judges a short page, which is then given time to replace itself. It may be nil.
	IsBotCheck func(html []byte) bool
}

// Page is what a Request came to.
type Page struct {
	URL    string // after redirects
	Status int
	Header http.Header
	Body   []byte
	// Rendered says that Body is the serialised DOM in UTF-8. Otherwise it is the response's
	// own bytes, with any Content-Encoding undone.
	Rendered  bool
	Cookies   []Cookie
	UserAgent string
	// Notes are whole sentences on what Body may lack, and on the dialogs that the page showed.
	Notes []string
	fetch.Browsed
	// Acted says that a step gave the page input.
	Acted bool
}
