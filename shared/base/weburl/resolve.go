package weburl

import (
	"net/url"
	"strings"

	whatwg "github.com/nlnwa/whatwg-url/url"
)

// Resolve gives the address that a browser shows for a link, of any scheme and with its fragment.
// The base is a result of Parse, or nil. It returns "" for a link that is not valid or stays relative.
func Resolve(base *url.URL, reference string) string {
	if address, isPlain := resolvePlain(base, reference); isPlain {
		return address
	}
	return resolveAny(base, reference)
}

func resolveAny(base *url.URL, reference string) string {
	parsed, err := parseAgainst(linkParser, base, reference)
	if err != nil {
		return ""
	}
	return parsed.Href(false)
}

var linkParser = whatwg.NewParser()

// resolvePlain joins the references that need no repair, which are nearly all. A page has hundreds,
// and the full parser would take longer over them than all the rest of its conversion.
func resolvePlain(base *url.URL, reference string) (address string, isPlain bool) {
	for i := range len(reference) {
		if !plainBytes[reference[i]] {
			return "", false
		}
	}
	end := strings.IndexAny(reference, "?#")
	if end < 0 {
		end = len(reference)
	}
	path, suffix := reference[:end], reference[end:]
	if strings.Count(suffix, "#") > 1 {
		return "", false
	}
	scheme, rest, hasAuthority := strings.Cut(path, "//")
	if hasAuthority && (scheme == "https:" || scheme == "http:" || scheme == "" && base != nil) {
		host, _, hasPath := strings.Cut(rest, "/")
		if !isPlainHost(host) || hasDotSegment(rest) {
			return "", false
		}
		if scheme == "" {
			scheme = base.Scheme + ":"
		} else if hasPath {
			return reference, true
		}
		if !hasPath {
			rest += "/"
		}
		return scheme + "//" + rest + suffix, true
	}
	if base == nil || base.User != nil || reference == "" || strings.Contains(path, ":") || strings.HasPrefix(path, "//") {
		return "", false
	}
	folder := ""
	switch {
	case path == "":
		folder = base.EscapedPath()
		if suffix[0] == '#' && (base.RawQuery != "" || base.ForceQuery) {
			folder += "?" + base.RawQuery
		}
	case path[0] != '/':
		folder, path = climb(base.EscapedPath(), path)
	}
	if hasDotSegment(path) {
		return "", false
	}
	return base.Scheme + "://" + base.Host + folder + path + suffix, true
}

// climb finds the folder in which a relative path starts, after its leading "./" and "../".
func climb(basePath, path string) (folder, rest string) {
	folder = basePath[:max(strings.LastIndexByte(basePath, '/'), 0)]
	path = strings.TrimPrefix(path, "./")
	for strings.HasPrefix(path, "../") {
		folder, path = folder[:max(strings.LastIndexByte(folder, '/'), 0)], path[len("../"):]
	}
	return folder + "/", path
}

func hasDotSegment(path string) bool {
	return strings.HasPrefix(path, ".") || strings.Contains(path, "/.") || strings.Contains(path, "%2e") || strings.Contains(path, "%2E")
}

// isPlainHost accepts a name in lower-case ASCII with no port. One that ends in a number may be an IP address.
func isPlainHost(host string) bool {
	for _, c := range []byte(host) {
		if (c < 'a' || c > 'z') && (c < '0' || c > '9') && c != '.' && c != '-' {
			return false
		}
	}
	last := host[strings.LastIndexByte(host, '.')+1:]
	return last != "" && last[0] >= 'a' && !strings.Contains(host, "xn--")
}

// plainBytes are those that a browser leaves as they are in a path, a query and a fragment.
var plainBytes = func() (plain [256]bool) {
	for _, c := range []byte("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789-._~!$&()*+,;=:@/?#%[]") {
		plain[c] = true
	}
	return plain
}()
