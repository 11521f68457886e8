// Package cookie reads and writes Cookie headers. Unlike net/http, it keeps every value as it was written.
package cookie

import (
	"slices"
	"strings"
)

// A Cookie is a name and a value, with the host that it belongs to if that is known.
type Cookie struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	// Domain takes in its subdomains if it starts with a dot.
	Domain string `json:"domain,omitempty"`
}

// IsFor reports whether a browser would send the cookie to a host, which has no port.
func (c Cookie) IsFor(host string) bool {
	domain := strings.Trim(c.Domain, "[]")
	return domain == "" || domain == host || strings.HasPrefix(domain, ".") && strings.HasSuffix("."+host, domain)
}

// A List is the cookies of one request.
type List []Cookie

// Parse reads the values of Cookie headers.
func Parse(headers ...string) List {
	list := List{}
	for pair := range strings.SplitSeq(strings.Join(headers, ";"), ";") {
		name, value, hasName := strings.Cut(strings.TrimSpace(pair), "=")
		if !hasName {
			name, value = "", name // As browsers read it.
		}
		if name != "" || value != "" {
			list = append(list, Cookie{Name: name, Value: value})
		}
	}
	return list
}

// Over returns the list, and then those of older that it has no namesake for.
func (l List) Over(older List) List {
	isReplaced := func(old Cookie) bool {
		return slices.ContainsFunc(l, func(c Cookie) bool { return c.Name == old.Name })
	}
	return append(slices.Clip(l), slices.DeleteFunc(slices.Clone(older), isReplaced)...)
}

// String is the value of a Cookie header.
func (l List) String() string {
	pairs := make([]string, len(l))
	for i, c := range l {
		if pairs[i] = c.Value; c.Name != "" {
			pairs[i] = c.Name + "=" + c.Value
		}
	}
	return strings.Join(pairs, "; ")
}
