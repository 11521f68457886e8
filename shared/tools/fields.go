package tools

import (
	"slices"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

// The arguments that several of the forwarding tools take.
var (
	urlField      = schema.Field{Name: "url", Type: schema.Word, Required: true, Doc: "http(s) URL. {ts} becomes the current time, to get past caches."}
	headersField  = schema.Field{Name: "headers", Type: headerPairs, Doc: "An object, or [name, value] pairs. Cookies go in a Cookie header."}
	dataField     = schema.Field{Name: "data", Type: requestBody, Doc: "Request body: a string is sent as it is, anything else as JSON."}
	proxyField    = schema.Field{Name: "proxy", Type: schema.Word, Doc: "An exit id from foura_proxy, or an http:// or socks5:// proxy URL."}
	validateField = schema.Field{Name: "validate", Type: validate,
		Doc: "Conditions on the response: each group needs one accept entry and no fail entry. " +
			"headers and data match substrings. status.accept makes a 4xx or 5xx a success."}
	ignoreProxiesField = schema.Field{Name: "ignoreProxies", Type: schema.ListOf(schema.Word), Doc: "Exit ids to avoid."}
)

// requestFields describe one request to a target.
var requestFields = slices.Clip([]schema.Field{
	urlField,
	{Name: "method", Type: method, Default: rawjson.String("GET"), Doc: "Default GET."},
	headersField,
	dataField,
	{Name: "followRedirects", Type: redirects, Doc: "Most redirects to follow. By default none, and the 3xx is returned."},
	{Name: "tryJsonData", Type: schema.Boolean, Doc: "Return a JSON body parsed."},
	{Name: "returnBuffer", Type: schema.Boolean, Doc: "Return the exact bytes. Needed for images and other binary files."},
	validateField,
	{Name: "timeout_ms", Type: milliseconds, Doc: "Default 15000."},
	{Name: "connect_timeout_ms", Type: milliseconds},
	{Name: "accept_timeout_ms", Type: milliseconds, Doc: "Wait for the first byte."},
	{Name: "server_response_timeout_ms", Type: milliseconds},
	{Name: "dns_cache_timeout_sec", Type: schema.Integer(0, 240)},
	{Name: "unblocker", Type: schema.Boolean, Doc: "Add the headers that a browser sends. Default true."},
	{Name: "browser", Type: schema.Word, Doc: "FourA only. Browser to imitate: Chrome, Edge, Safari, Firefox or Tor."},
	{Name: "os", Type: schema.Word, Doc: "FourA only. Windows, macOS, Android or iOS."},
	{Name: "version", Type: schema.Word, Doc: "FourA only. That browser's version."},
	{Name: "profile", Type: schema.Word, Doc: "FourA only. An id from api.foura.ai/api/profiles."},
})

// presentationFields shape the result, and never go to the backend.
var presentationFields = []schema.Field{
	{Name: "format", Type: schema.Enum(append([]string{string(document.Raw)}, pageFormats...)...), Doc: "Convert the body as foura_read does. Default raw."},
	{Name: "max_chars", Type: maxChars, Doc: "Return this much of the body, and store the rest."},
	{Name: "offload_large", Type: schema.Boolean, Doc: "Store a body of 50 KB or more and return a link."},
}

// forwardedInput is the input of a tool beside foura_single, which describes the presentation fields for all.
func forwardedInput(fields ...schema.Field) schema.Type {
	return requestObject(slices.Concat(fields, undocumented(presentationFields))...)
}

// undocumented spares a model reading the same descriptions twice.
func undocumented(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Doc = ""
	}
	return fields
}

func forwardedOutput(passedThrough string) toolkit.OutputSchema {
	return toolkit.OutputSchema{Doc: "Also has " + passedThrough + ".", Fields: undocumented(toolkit.CommonOutput)}
}
