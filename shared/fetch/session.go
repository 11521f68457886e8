package fetch

// A Session is a page of the built-in browser that outlasts a call. It is plain data.
type Session struct {
	// ID names the session among those of its Owner. If it is empty, the request only borrows Saved's cookies and
	// storage, and no page is kept.
	ID    string `json:"id,omitempty"`
	Owner string `json:"owner,omitempty"`
	// Stay goes on where the page is. The request's URL is then Saved's, and is loaded only if the page has closed.
	Stay  bool      `json:"stay,omitempty"`
	Saved SavedPage `json:"saved"`
}

// KeepsPage reports whether the page is to stay open after the call. The Session may be nil.
func (s *Session) KeepsPage() bool { return s != nil && s.ID != "" }

// A SavedPage is what it takes to open a session's page again. It is zero for a new session.
// It is stored, so fields are only added.
type SavedPage struct {
	// PageID names the open page that this was saved from. Any other page of the session is out of date.
	PageID  string   `json:"page_id,omitempty"`
	URL     string   `json:"url,omitempty"`
	Cookies []Cookie `json:"cookies,omitempty"`
	// Storage is by origin.
	Storage map[string]Storage `json:"storage,omitempty"`
	// LastRef is the number of the last ref that was given out. No later page of the session uses it again.
	LastRef int `json:"last_ref,omitempty"`
}

// Storage is an origin's localStorage and sessionStorage, as pairs of key and value.
type Storage struct {
	Local   [][2]string `json:"local,omitempty"`
	Session [][2]string `json:"session,omitempty"`
}

// Cookie is a browser cookie. One that a caller gives needs only Name and Value.
type Cookie struct {
	Name     string  `json:"name"`
	Value    string  `json:"value"`
	Domain   string  `json:"domain,omitempty"` // zero: the URL's host; a leading dot takes in subdomains
	Path     string  `json:"path,omitempty"`
	Expires  float64 `json:"expires,omitempty"` // Unix seconds; zero or less: a session cookie
	Size     int     `json:"size,omitempty"`
	HTTPOnly bool    `json:"httpOnly"`
	Secure   bool    `json:"secure"`
	Session  bool    `json:"session"`
	SameSite string  `json:"sameSite,omitempty"`
}

// SiteRules are a caller's lists of sites as plain data, for a browser in another process. Package policy reads them.
type SiteRules struct{ Server, Own SiteList }

// A SiteList has the fields of policy.Sites.
type SiteList struct{ Allow, Block []string }
