package tools

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch/exits"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit/schema"
)

// MostChars is the largest max_chars.
const MostChars = 200_000

var (
	milliseconds = schema.Integer(0, 120_000)
	redirects    = schema.Integer(0, 20)
	maxChars     = schema.Integer(1, MostChars)
	status       = schema.UnpublishedRange(0, 999)
)

var standardMethods = []string{http.MethodGet, http.MethodHead, http.MethodPost, http.MethodPut,
	http.MethodPatch, http.MethodDelete, http.MethodOptions, http.MethodTrace, http.MethodConnect}

var method = schema.Normalised(func(path, word string) (string, error) {
	if !httpguts.ValidHeaderFieldName(word) {
		return "", toolerr.Invalid("%s must be one word such as GET or POST, with no space or line break", path)
	}
	if upper := strings.ToUpper(word); slices.Contains(standardMethods, upper) {
		return upper, nil
	}
	return word, nil
})

var requestBody = schema.Literal(`{"anyOf":[{"type":"string"},{"type":"object"}]}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
	if value.Kind() == rawjson.KindObject || value.Kind() == rawjson.KindArray {
		return value, nil
	}
	return schema.Verbatim.Read(path, value)
})

// requestObject is an object that may describe a request, whose body depends on its other fields.
func requestObject(fields ...schema.Field) schema.Type {
	return schema.ObjectOf(fields...).Then(func(_ string, value rawjson.Value) (rawjson.Value, error) {
		if !bytes.Contains(value, []byte(`"data":`)) {
			return value, nil
		}
		request := value.Members()
		data, method := request.Get("data"), request.Get("method").Text()
		switch {
		case data.Kind() == rawjson.KindArray:
			// FourA takes only a string or an object.
			request.Set("data", rawjson.String(string(data)))
			request.Set("headers", withJSONType(request.Get("headers")))
		case string(data) == `""` && (method == "" || method == http.MethodGet || method == http.MethodHead):
			request.Set("data", nil)
		}
		return request.Value(), nil
	})
}

// withJSONType adds a Content-Type to header pairs that have none.
func withJSONType(pairs rawjson.Value) rawjson.Value {
	headers := pairs.Elements()
	if slices.ContainsFunc(headers, func(pair rawjson.Value) bool { return strings.EqualFold(pair.Elements()[0].Text(), "Content-Type") }) {
		return pairs
	}
	return rawjson.Array(append(headers, rawjson.Value(`["Content-Type","application/json"]`))...)
}

var validate = schema.ObjectOf(
	schema.Field{Name: "status", Type: rule(schema.ListOf(status))},
	schema.Field{Name: "headers", Type: rule(schema.MapOf(schema.Verbatim))},
	schema.Field{Name: "data", Type: rule(schema.ListOf(schema.Text))},
)

func rule(entries schema.Type) schema.Type {
	return schema.ObjectOf(schema.Field{Name: "accept", Type: entries}, schema.Field{Name: "fail", Type: entries})
}

var country = schema.Normalised(func(path, word string) (string, error) {
	if word = strings.ToUpper(word); !exits.IsCountry(word) {
		return "", toolerr.Invalid("%s must be a two-letter country code such as DE, not %q", path, chars.Clip(word, 24))
	}
	return word, nil
})

// An empty list is refused, because taking it for "anywhere" could fetch from the wrong country.
var countries = schema.ListOf(country).Then(schema.Distinct).Then(func(path string, list rawjson.Value) (rawjson.Value, error) {
	if len(list.Elements()) == 0 {
		return nil, toolerr.Invalid("%s needs at least one country; leave it out to allow any", path)
	}
	return list, nil
})

var headerValue = schema.Word.Then(oneLine)

func oneLine(path string, value rawjson.Value) (rawjson.Value, error) {
	if !httpguts.ValidHeaderFieldValue(value.Text()) {
		return nil, toolerr.Invalid("%s has a line break or another control character", path)
	}
	return value, nil
}
