package tools

import (
	"bytes"
	"net/http"
	"slices"
	"strings"

	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch/exits"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

// MostChars is the largest max_chars.
const MostChars = 200_000

// anyInteger is the brief schema of a number whose limit is far from what a model would choose.
const anyInteger = `{"type":"integer"}`

var (
	milliseconds = schema.Integer(0, 120_000).Briefly(anyInteger)
	redirects    = schema.Integer(0, 20)
	maxChars     = schema.Integer(1, MostChars).Briefly(anyInteger)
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

var requestBody = schema.Literal(`{"anyOf":[{"type":"string"},{"type":"object"}]}`,
	func(path string, value rawjson.Value) (rawjson.Value, error) {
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
	isType := func(pair rawjson.Value) bool { return strings.EqualFold(pair.Elements()[0].Text(), "Content-Type") }
	if slices.ContainsFunc(headers, isType) {
		return pairs
	}
	return rawjson.Array(append(headers, rawjson.Value(`["Content-Type","application/json"]`))...)
}

var validateFields = []schema.Field{
	{Name: "status", Type: rule(schema.ListOf(status))},
	{Name: "headers", Type: rule(schema.MapOf(schema.Verbatim))},
	{Name: "data", Type: rule(schema.ListOf(schema.Text))},
}

func rule(entries schema.Type) schema.Type {
	return schema.ObjectOf(schema.Field{Name: "accept", Type: entries}, schema.Field{Name: "fail", Type: entries})
}

var country = schema.Normalised(func(path, word string) (string, error) {
	if word = strings.ToUpper(word); !exits.IsCountry(word) {
		return "", toolerr.Invalid("%s must be a two-letter country code such as DE, not %q",
			path, chars.Clip(word, 24))
	}
	return word, nil
})

// An empty list is refused, because taking it for "anywhere" could fetch from the wrong country.
var countries = schema.ListOf(country).Then(schema.Distinct).
	Then(func(path string, list rawjson.Value) (rawjson.Value, error) {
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

const proxyDoc = "An exit id from foura_proxy, or an http:// or socks5:// proxy URL." +
	offer.Else + "An http:// or socks5:// proxy URL."

// The arguments that several of the forwarding tools take.
var (
	urlField = schema.Field{Name: "url", Type: schema.Word, Required: true,
		Doc: "http(s) URL. {ts} becomes the current time, to get past caches."}
	headersField = schema.Field{Name: "headers", Type: headerPairs, Doc: "Cookies go in a Cookie header."}
	dataField    = schema.Field{Name: "data", Type: requestBody,
		Doc: "Request body: a string is sent as it is, anything else as JSON."}
	proxyField    = schema.Field{Name: "proxy", Type: schema.Word, Doc: proxyDoc}
	validateField = schema.Field{Name: "validate", Type: schema.ObjectOf(validateFields...),
		Doc: "Conditions on the response: each group needs one accept entry and no fail entry. " +
			"headers and data match substrings. status.accept makes a 4xx or 5xx a success."}
	ignoreProxiesField = schema.Field{Name: "ignoreProxies",
		Type: schema.ListOf(schema.Word), Doc: "Exit ids to avoid."}
)

// requestFields describe one request to a target.
var requestFields = slices.Clip([]schema.Field{
	urlField,
	{Name: "method", Type: method, Default: rawjson.String("GET"), Doc: "Default GET."},
	headersField,
	dataField,
	{Name: "followRedirects", Type: redirects,
		Doc: "Most redirects to follow. By default none, and the 3xx is returned."},
	{Name: "tryJsonData", Type: schema.Boolean, Doc: "Return a JSON body parsed."},
	{Name: "returnBuffer", Type: schema.Boolean,
		Doc: "Return the exact bytes. Needed for images and other binary files."},
	validateField,
	{Name: "timeout_ms", Type: milliseconds, Doc: "Default 15000."},
	{Name: "connect_timeout_ms", Type: milliseconds},
	{Name: "accept_timeout_ms", Type: milliseconds, Doc: "Wait for the first byte."},
	{Name: "server_response_timeout_ms", Type: milliseconds},
	{Name: "dns_cache_timeout_sec", Type: schema.Integer(0, 240)},
	{Name: "unblocker", Type: schema.Boolean, Doc: "Add the headers that a browser sends. Default true."},
	{Name: "browser", Type: schema.Word, Needs: offer.FourA,
		Doc: "Browser to imitate: Chrome, Edge, Safari, Firefox or Tor."},
	{Name: "os", Type: schema.Word, Needs: offer.FourA, Doc: "Windows, macOS, Android or iOS."},
	{Name: "version", Type: schema.Word, Needs: offer.FourA, Doc: "That browser's version."},
	{Name: "profile", Type: schema.Word, Needs: offer.FourA, Doc: "An id from api.foura.ai/api/profiles."},
})

// presentationFields shape the result, and never go to the backend.
var presentationFields = []schema.Field{
	{Name: "format", Type: schema.Enum(append([]string{string(document.Raw)}, pageFormats...)...),
		Doc: "Convert the body. Default raw."},
	{Name: jqField.Name, Type: jqField.Type, Doc: "As in foura_read." + offer.Else + jqField.Doc},
	{Name: "max_chars", Type: maxChars, Doc: "Return this much of the body, and store the rest."},
	{Name: "offload_large", Type: schema.Boolean, Doc: "Store a body of 50 KB or more and return a link."},
}

// forwardedInput is the input of a tool beside foura_single, which describes the presentation fields for all.
func forwardedInput(fields ...schema.Field) schema.Type {
	return requestObject(slices.Concat(fields, undocumented(presentationFields))...)
}

// bare returns a field without its description, which spares a model reading it twice.
func bare(field schema.Field) schema.Field {
	field.Doc = ""
	return field
}

// undocumented is bare for each field.
func undocumented(fields []schema.Field) (bared []schema.Field) {
	for _, field := range fields {
		bared = append(bared, bare(field))
	}
	return bared
}

// brief is undocumented, with all but the chief fields published only with offer.Whole.
func brief(fields []schema.Field, chief ...string) []schema.Field {
	fields = undocumented(fields)
	for i := range fields {
		if !slices.Contains(chief, fields[i].Name) {
			fields[i].Needs |= offer.Whole
		}
	}
	return fields
}

func forwardedOutput(passedThrough string) toolkit.OutputSchema {
	return toolkit.OutputSchema{
		Doc: "Also has " + passedThrough + ".", Fields: brief(toolkit.CommonOutput, "code", "error"),
	}
}
