package crawl

import (
	"net/url"
	"strings"
	"unicode"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
)

// isSignedIn reports whether the site may take the crawl for one of its users.
func (c *crawl) isSignedIn() bool { return len(c.Headers) > 0 || c.HasSession }

// headersFor returns the caller's headers if an address is on the origin that they were given for.
func (c *crawl) headersFor(address string) fetch.Headers {
	if len(c.Headers) == 0 || !read.SameOrigin(c.givenOrigin, address) {
		return nil
	}
	return c.Headers
}

// Word lists, with a space on each side of every word.
const (
	actions = " logout logoff signout signoff userlogout abmelden edit delete remove destroy purge revert" +
		" rollback revoke unsubscribe subscribe watch unwatch "
	// formTokens are parameters that only a link that changes something needs.
	formTokens = " csrf csrftoken xsrf token sectok sesskey nonce wpnonce atltoken authenticitytoken "
)

// mayAct reports whether a GET of an address, by a user, may end their session or change something.
func mayAct(address *url.URL) bool {
	letters := func(text string) string {
		runs := strings.FieldsFunc(text, func(r rune) bool { return !unicode.IsLetter(r) })
		return strings.ToLower(strings.Join(runs, ""))
	}
	words := strings.Split(address.Path+"/"+address.Fragment, "/")
	for name, values := range address.Query() {
		if isListed(formTokens, letters(name)) {
			return true
		}
		words = append(append(words, name), values...)
	}
	for _, word := range words {
		// A wiki writes Special:UserLogout, and a script logout.php.
		word, _, _ = strings.Cut(word[strings.LastIndexByte(word, ':')+1:], ".")
		if isListed(actions, letters(word)) {
			return true
		}
	}
	return false
}
