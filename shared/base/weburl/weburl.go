// Package weburl reads URLs and redirects as browsers do.
package weburl

import (
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// maxLength is twice what common servers take. The parser needs time by the square of some URLs' length.
const maxLength = 16 << 10

// The option leaves nothing that net/url would refuse.
var parser = whatwg.NewParser(whatwg.WithPercentEncodeSinglePercentSign())

// Parse reads an http or https URL, relative to base unless that is nil, and drops its fragment.
// Its errors complete the sentence "The URL ...", and do not quote it.
func Parse(base *url.URL, reference string) (*url.URL, error) {
	var address *url.URL
	parsed, err := parseAgainst(parser, base, reference)
	if errors.Is(err, errTooLong) {
		return nil, err
	}
	if err == nil {
		address, err = url.Parse(parsed.Href(true))
	}
	if err != nil || address.Scheme != "http" && address.Scheme != "https" {
		return nil, errors.New("is not a valid http:// or https:// one")
	}
	return address, nil
}

var errTooLong = fmt.Errorf("is over the limit of %d bytes", maxLength)

func parseAgainst(p whatwg.Parser, base *url.URL, reference string) (*whatwg.Url, error) {
	against := ""
	if base != nil {
		against = base.String()
	}
	if max(len(reference), len(against)) > maxLength {
		return nil, errTooLong
	}
	return p.ParseRef(against, reference)
}

// IsRedirect reports whether a response leads on to another URL.
func IsRedirect(status int, header http.Header) bool {
	switch status {
	case http.StatusMovedPermanently, http.StatusFound, http.StatusSeeOther, http.StatusTemporaryRedirect, http.StatusPermanentRedirect:
		return header.Get("Location") != ""
	}
	return false
}

// StaysOnOrigin reports whether going from one address to another keeps to the origin, or only upgrades it to https.
func StaysOnOrigin(from, to *url.URL) bool {
	isUpgrade := to.Scheme == "https" && from.Port() == ""
	return to.Host == from.Host && (to.Scheme == from.Scheme || isUpgrade)
}

// HashRoute returns the fragment of an address, with its "#", if it names a page of a script application.
func HashRoute(address string) string {
	_, fragment, _ := strings.Cut(address, "#")
	if strings.HasPrefix(fragment, "/") || strings.HasPrefix(fragment, "!") {
		return "#" + fragment
	}
	return ""
}
