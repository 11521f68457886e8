package tools

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/weburl"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/cookie"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

// cookieFields are all that FourA takes of a cookie.
var cookieFields = []schema.Field{
	{Name: "name", Type: schema.Verbatim.Then(oneLine), Required: true},
	{Name: "value", Type: schema.Verbatim.Then(oneLine), Required: true},
	{Name: "domain", Type: schema.Word},
}

var (
	cookies = cookieList()
	// wholeCookies also keeps the attributes that say where a cookie may go. They come from an earlier result, and so are not published.
	wholeCookies = cookieList(
		schema.Field{Name: "path", Type: schema.Word},
		schema.Field{Name: "secure", Type: schema.Boolean},
		schema.Field{Name: "httpOnly", Type: schema.Boolean},
		schema.Field{Name: "sameSite", Type: sameSite},
	)
)

// sameSite is spelt as the browser wants it. Exports have other words too, such as "unspecified", which mean the default.
var sameSite = schema.Word.Then(func(_ string, value rawjson.Value) (rawjson.Value, error) {
	for _, policy := range []string{"Strict", "Lax", "None"} {
		if strings.EqualFold(value.Text(), policy) {
			return rawjson.String(policy), nil
		}
	}
	return nil, nil
})

// cookieList also takes "a=1; b=2", which is all that a model sees of them in a result's text.
func cookieList(attributes ...schema.Field) schema.Type {
	whole := schema.ListOf(schema.ObjectIgnoring(isCookieAttribute, slices.Concat(cookieFields, attributes)...))
	published := schema.ListOf(schema.ObjectOf(cookieFields...))
	published.Read = func(path string, value rawjson.Value) (rawjson.Value, error) {
		if schema.Unwrap(value).Kind() == rawjson.KindString {
			list := cookie.Parse(value.Text())
			if !slices.ContainsFunc(list, func(c cookie.Cookie) bool { return c.Name == "" }) && len(list) > 0 {
				value = rawjson.Of(list)
			}
		}
		return whole.Read(path, value)
	}
	return published
}

// isCookieAttribute accepts whatever a browser may report about a cookie, but no misspelling of what counts.
func isCookieAttribute(name string) bool {
	return !slices.ContainsFunc(cookieFields, func(known schema.Field) bool { return schema.Distance(name, known.Name) <= 2 })
}

// describeSession gives what it takes to replay a browser's visit.
// The text names no domains, so a model would send all of its cookies to the page. If the page's address is known,
// the cookies of other sites are therefore only counted.
func describeSession(out *present.Output, reply *fetch.Reply, userAgent string) {
	var list cookie.List
	_ = json.Unmarshal(reply.Cookies, &list) // What is no cookie is not shown.
	all := len(list)
	if page, err := weburl.Parse(nil, reply.URL); err == nil {
		list = slices.DeleteFunc(list, func(c cookie.Cookie) bool { return !c.IsFor(page.Hostname()) })
	}
	header := list.String()
	// Half a cookie is of no use.
	if len(header) > present.LongestMessage {
		header = "too long to show here; see structuredContent"
	}
	if header != "" {
		out.Session.Add("user agent: ", userAgent)
		out.Session.AddLong("cookies: ", header)
	}
	if others := all - len(list); others > 0 {
		out.Session.Add("", fmt.Sprintf("cookies of other sites: %d, in structuredContent", others))
	}
}
