package pager

import (
	"net/url"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"foura-mcp/shared/convert/html/dom"
)

// longestAddress bounds the comparing of two addresses, part by part.
const longestAddress = 2000

var (
	// visitParameters say who is looking or where they came from, and not which page it is.
	visitParameters = []string{"srsltid", "gclid", "fbclid", "msclkid", "ref", "sid", "phpsessid", "jsessionid"}
	// cursorParameters say where in a list a page starts.
	cursorParameters = []string{
		"start", "startat", "startindex", "offset", "skip", "from", "limitstart", "after", "before", "cursor",
		"marker", "pagetoken", "page_token", "max_id",
	}
)

// addressParts splits an address into its words and numbers.
func addressParts(address string) []string {
	address, query, _ := strings.Cut(strings.ToLower(dom.WithoutFragment(address)), "?")
	kept := slices.DeleteFunc(strings.Split(query, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(parameter, "=")
		return slices.Contains(visitParameters, name) || strings.HasPrefix(name, "utm_")
	})
	return strings.FieldsFunc(address+"?"+strings.Join(kept, "&"), isSeparator)
}

func isSeparator(c rune) bool { return !unicode.IsLetter(c) && !unicode.IsDigit(c) }

// changedParts returns the parts that only the page's address has, and those that only the target has.
func changedParts(target, pageURL string) (dropped, added []string) {
	dropped = addressParts(pageURL)
	for _, part := range addressParts(target) {
		if i := slices.Index(dropped, part); i >= 0 {
			dropped = slices.Delete(dropped, i, i+1)
		} else {
			added = append(added, part)
		}
	}
	return dropped, added
}

// isNumberedAfter reports whether target is the page's own address with a page number added or changed.
func isNumberedAfter(target, pageURL string) bool {
	const mostAdded = 4
	if len(target) > longestAddress || len(pageURL) > longestAddress {
		return false
	}
	dropped, added := changedParts(target, pageURL)
	if len(added) > mostAdded || !slices.ContainsFunc(added, isPageCount) ||
		slices.ContainsFunc(dropped, isAddressWord) {
		return false
	}
	if strings.Contains(strings.ToLower(target), "page") || strings.Contains(target, "?") {
		return true
	}
	// With no word for it, a number is a page's only if it is new or takes the place of a small one.
	// A folder's first page has no file name, and its second is one such as index_2.html or list_70_2.html.
	added = slices.DeleteFunc(added, func(part string) bool { return isFiller(part) || part == "list" })
	isSecond := len(dropped) == 0 && len(added) == 2 && isPageCount(added[0]) && added[1] == "2" &&
		strings.Contains(target, "_2.")
	return isSecond || len(added) == 1 && (len(dropped) == 0 || len(dropped) == 1 && len(dropped[0]) <= 2)
}

// movesCursor reports whether target is the page's own path, starting elsewhere in its list.
func movesCursor(target, pageURL string) bool {
	to, toErr := url.Parse(target)
	from, fromErr := url.Parse(pageURL)
	if toErr != nil || fromErr != nil || to.Host != from.Host ||
		strings.TrimSuffix(to.Path, "/") != strings.TrimSuffix(from.Path, "/") {
		return false
	}
	earlier := from.Query()
	for name, values := range to.Query() {
		if slices.Contains(cursorParameters, strings.ToLower(name)) && values[0] != earlier.Get(name) &&
			values[0] != "0" {
			return true
		}
	}
	return false
}

// skipsPages reports whether a target that isNumberedAfter has any number but the one after the page's own.
// An offset may grow by any amount.
func skipsPages(target, pageURL string) bool {
	dropped, added := changedParts(target, pageURL)
	from, to := lastCount(dropped), lastCount(added)
	if movesCursor(target, pageURL) {
		return to < from
	}
	// A first page has no number, and may count as 0 or 1.
	return to != from+1 && (from != 0 || to != 2)
}

func lastCount(parts []string) (count int) {
	for _, part := range parts {
		if isPageCount(part) {
			count, _ = strconv.Atoi(strings.TrimLeft(part, "page"))
		}
	}
	return count
}

func endsInPageCount(address string) bool {
	parts := addressParts(strings.TrimSuffix(dom.WithoutFragment(address), ".html"))
	const longestCount = 2
	last := parts[len(parts)-1]
	return isPageCount(last) && len(strings.TrimLeft(last, "page")) <= longestCount &&
		strings.Contains(strings.ToLower(address), "page")
}

// isPageCount knows parts of an address such as "2", "p2" and "page2". A longer number is an id.
func isPageCount(part string) bool {
	const mostDigits = 4
	digits := strings.TrimLeft(part, "page")
	return digits != "" && len(digits) <= mostDigits && strings.Trim(digits, "0123456789") == ""
}

// isAddressWord reports whether a part of an address says which page it is, so that the next must have it too.
func isAddressWord(part string) bool { return !isPageCount(part) && !isFiller(part) }

func isFiller(part string) bool {
	return slices.Contains([]string{"http", "www", "index", "html", "htm", "shtml", "php"}, part)
}
