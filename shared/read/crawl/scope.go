package crawl

import (
	"cmp"
	"net/url"
	"path"
	"regexp"
	"slices"
	"strings"
)

const (
	longestURL  = 2000
	deepestPath = 16
	// mostRepeats is how often a path may have one segment. More comes from a relative link that leads ever deeper.
	mostRepeats = 2
)

// How much a link is worth for where it leads, against 1 inside the start's folder.
const (
	outsideFolder = 0.45
	// sharedFolder is added to outsideFolder, in proportion to how much of the start's folder the path shares.
	sharedFolder  = 0.35
	otherVersion  = 0.2
	otherLanguage = 0.1
	utilityPath   = 0.3
	otherOrder    = 0.3
)

// Word lists, with a space on each side of every word.
const (
	notDocuments = " 7z apk avi avif bin bmp bz2 css deb dmg eot exe flac gif gz ico iso jar jpeg jpg js map mjs mkv mov mp3 mp4 msi ogg otf" +
		" png rar rpm svg tar tgz tif tiff ttf wasm wav webm webp whl woff woff2 xz zip zst "
	trackingParameters = " fbclid gclid msclkid mc_cid mc_eid _ga ref sid sessionid session_id phpsessid jsessionid replytocom "
	languages          = " ar bg bn ca cs da de el en es et fa fi fr he hi hr hu id it ja ko lt lv nb nl no pl pt ro ru sk sl sr sv th tr uk vi zh "
	// utilityPaths are the parts of a site that are for doing things, or that repeat its pages in another form.
	utilityPaths = " login signin sign-in logout signup sign-up register cart checkout search edit print share feed rss _sources "
)

func isListed(list, word string) bool {
	// Most words are in no list, which shows soonest without the spaces.
	return word != "" && strings.Contains(list, word) && !strings.Contains(word, " ") &&
		strings.Contains(list, " "+word+" ")
}

// A scope says which addresses belong to a crawl, and which of them it prefers.
type scope struct {
	origin   *url.URL
	folder   []string
	language string
}

func newScope(start *url.URL) scope {
	folder := segments(start.Path)
	if len(folder) > 0 && !strings.HasSuffix(start.Path, "/") && path.Ext(start.Path) != "" {
		folder = folder[:len(folder)-1]
	}
	return scope{&url.URL{Scheme: start.Scheme, Host: start.Host}, folder, cmp.Or(languageOf(start), "en")}
}

func segments(urlPath string) []string {
	return strings.FieldsFunc(urlPath, func(r rune) bool { return r == '/' })
}

// hasHost reports whether an address is on the crawl's host. Sites mix http with https, and write "www." or not.
func (s scope) hasHost(address *url.URL) bool {
	bare := func(u *url.URL) string {
		host := strings.TrimPrefix(strings.ToLower(u.Host), "www.")
		return strings.TrimSuffix(strings.TrimSuffix(host, ":80"), ":443")
	}
	return (address.Scheme == "http" || address.Scheme == "https") && bare(address) == bare(s.origin)
}

// clean returns an address on the crawl's origin without anchor or tracking, or nil if it is no page of the site.
func (s scope) clean(address *url.URL) *url.URL {
	parts := segments(address.Path)
	if !s.hasHost(address) || len(address.Path)+len(address.RawQuery)+len(address.Fragment) > longestURL ||
		len(parts) > deepestPath ||
		isListed(notDocuments, strings.ToLower(strings.TrimPrefix(path.Ext(address.Path), "."))) {
		return nil
	}
	slices.Sort(parts)
	for i := mostRepeats; i < len(parts); i++ {
		if parts[i] == parts[i-mostRepeats] && strings.Trim(parts[i], "0123456789") != "" {
			return nil
		}
	}
	parameters := slices.DeleteFunc(strings.Split(address.RawQuery, "&"), func(parameter string) bool {
		name, _, _ := strings.Cut(strings.ToLower(parameter), "=")
		return name == "" || strings.HasPrefix(name, "utm_") || isListed(trackingParameters, name)
	})
	query := strings.ReplaceAll(strings.Join(parameters, "&"), " ", "%20")
	cleaned := &url.URL{Scheme: s.origin.Scheme, Host: s.origin.Host, Path: cmp.Or(address.Path, "/"), RawPath: address.RawPath, RawQuery: query}
	setRoute(cleaned, routeOf(address))
	return cleaned
}

// keyOf is the same for the addresses that usually give one page, such as /a, /a/, /a/index.html and /a.md.
func keyOf(address *url.URL) string {
	key := strings.TrimSuffix(address.Path, ".md")
	for _, index := range []string{"/index.html", "/index.htm", "/index.php", "/"} {
		key = strings.TrimSuffix(key, index)
	}
	parameters := strings.Split(address.RawQuery, "&")
	slices.Sort(parameters)
	key += "?" + strings.Join(slices.Compact(parameters), "&")
	if route := routeOf(address); route != "" {
		key += "#" + strings.TrimSuffix(route, "/")
	}
	return key
}

// preference is 1 for an address in the start's folder and language, and less for others.
func (s scope) preference(address *url.URL) float64 {
	parts := segments(address.Path)
	shared := 0
	for shared < min(len(parts), len(s.folder)) && parts[shared] == s.folder[shared] {
		shared++
	}
	preference := 1.0
	if shared < len(s.folder) {
		preference = outsideFolder + sharedFolder*float64(shared)/float64(len(s.folder))
		if shared < len(parts) && isVersion(parts[shared]) && isVersion(s.folder[shared]) {
			preference = otherVersion
		}
	}
	if language := languageOf(address); language != "" && language != s.language {
		preference *= otherLanguage
	}
	if slices.ContainsFunc(parts[shared:], func(part string) bool { return isListed(utilityPaths, strings.TrimSuffix(part, path.Ext(part))) }) {
		preference *= utilityPath
	}
	if isSorted(address) {
		preference *= otherOrder
	}
	return preference
}

// isSorted reports whether an address asks for a list in some order, and so for items that are elsewhere too.
func isSorted(address *url.URL) bool {
	for parameter := range strings.SplitSeq(address.RawQuery, "&") {
		name, value, _ := strings.Cut(parameter, "=")
		if value != "" && isListed(" sort sortby sort_by order orderby order_by ", strings.ToLower(name)) {
			return true
		}
	}
	return false
}

func isVersion(segment string) bool {
	return strings.Trim(segment, "v0123456789.x") == "" || isListed(" current latest stable dev devel next main master ", segment)
}

// languageOf returns the language that an address names as a folder, before its extension or as a parameter, if any.
func languageOf(address *url.URL) string {
	folder, file := path.Split(address.Path)
	names := segments(folder)
	if dotted := strings.Split(file, "."); len(dotted) > 2 || folder == "/" && len(dotted) == 1 {
		names = append(names, dotted[min(1, len(dotted)-1):]...)
	}
	if address.RawQuery != "" {
		query := address.Query()
		names = append(names, query.Get("lang"), query.Get("hl"), query.Get("locale"))
	}
	for _, name := range names {
		language, region, _ := strings.Cut(strings.ToLower(strings.ReplaceAll(name, "_", "-")), "-")
		if isListed(languages, language) && (len(region) <= len("br") || strings.HasPrefix(region, "han")) {
			return language
		}
	}
	return ""
}

// A Filter limits a crawl to some paths. Its patterns are as in robots.txt: each matches the start of a path,
// "*" stands for anything and a final "$" for the end. One that does not start with "/" may match anywhere.
type Filter struct {
	Include []string `json:"include,omitempty"`
	Exclude []string `json:"exclude,omitempty"`
}

// compile returns a function that reports whether the filter lets an address through.
func (f Filter) compile() func(*url.URL) bool {
	include, exclude := compilePatterns(f.Include), compilePatterns(f.Exclude)
	return func(address *url.URL) bool {
		written := address.RequestURI()
		route := routeOf(address)
		if route != "" {
			written += "#" + route
		}
		decoded, _ := url.PathUnescape(written)
		matches := func(pattern *regexp.Regexp) bool {
			return pattern.MatchString(written) || pattern.MatchString(decoded) || route != "" && pattern.MatchString(route)
		}
		return (len(include) == 0 || slices.ContainsFunc(include, matches)) && !slices.ContainsFunc(exclude, matches)
	}
}

func compilePatterns(patterns []string) []*regexp.Regexp {
	var compiled []*regexp.Regexp
	for _, pattern := range patterns {
		pattern = strings.ToValidUTF8(strings.TrimSpace(pattern), "")
		if _, rest, isURL := strings.Cut(pattern, "://"); isURL {
			_, rest, _ = strings.Cut(rest, "/")
			pattern = "/" + rest
		}
		if pattern == "" {
			continue
		}
		pattern, isWhole := strings.CutSuffix(strings.TrimPrefix(pattern, "^"), "$")
		// People write ".*" for "*" too.
		expression := strings.NewReplacer(`\.\*`, ".*", `\*`, ".*").Replace(regexp.QuoteMeta(pattern))
		if strings.HasPrefix(pattern, "/") {
			expression = "^" + expression
		}
		if isWhole {
			expression += "$"
		}
		compiled = append(compiled, regexp.MustCompile("(?i)"+expression))
	}
	return compiled
}
