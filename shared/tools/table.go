package tools

import (
	"slices"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/tool/schema"
)

var singleTool = &Tool{
	Service: fetch.Single,
	Title:   "Send one HTTP request",
	Description: "Send one HTTP request with any method and get the raw status, headers and body. " +
		"The cheapest call, made for APIs and files. It runs no JavaScript and never retries. " +
		"To read a page, prefer foura_read. If the code is forbidden, try foura_proxy.",
	Input:  fetchInput(append(requestFields, proxyField)...),
	Output: fetchOutput("data (the body), headers (one object for each redirect hop), total_time in seconds, defense (solved: false means data may be a bot check)"),
	run:    (*call).fetch,
}

var proxyTool = &Tool{
	Service: fetch.Proxy,
	Title:   "Fetch through rotating proxies",
	Description: "Send an HTTP request through one proxy exit after another until one is accepted. " +
		"Use it when foura_single is forbidden, or to appear from a country. " +
		"The result's proxy is an exit id to reuse on foura_single or foura_browser. " +
		"FourA may deliver the request more than once. To read a page, prefer foura_read.",
	Input: fetchInput(
		schema.Field{Name: "request", Type: requestObject(undocumented(requestFields)...), Required: true,
			Doc: "The request, as for foura_single. Its timeout_ms and validate apply to each attempt."},
		schema.Field{Name: "maxTries", Type: schema.Integer(1, 90), Doc: "Exits to try. Default 5; about 25 for a hard site."},
		schema.Field{Name: "timeout_ms", Type: schema.Integer(1, 120_000), Doc: "For all attempts together. Default 45000."},
		ignoreProxiesField,
		schema.Field{Name: "exitCountries", Type: countries, Doc: "Two-letter codes, such as DE. Strict: no other country is ever used."},
		schema.Field{Name: "exitClass", Type: schema.Enum("standard", "premium"), Doc: "premium allows FourA's premium exits, if the plan has them."},
	),
	Output: fetchOutput("data (the body), headers, proxy (the exit id), exitCountry, total in seconds, defense, and on failure attemptReport"),
	run:    (*call).fetch,
}

var browserTool = &Tool{
	Service: fetch.Browser,
	Title:   "Render a page in a browser",
	Description: "Load a URL in a real browser and get the HTML after its scripts ran, with the cookies it set. " +
		"Slower and dearer than foura_single. If the code is forbidden, call foura_proxy and pass its exit id here as proxy. " +
		"To read a page, prefer foura_read.",
	ReadOnly: true,
	Input: fetchInput(
		schema.Field{Name: "url", Type: schema.Word, Required: true, Doc: "http(s) URL. Redirects are followed."},
		schema.Field{Name: "headers", Type: headerObject, Doc: "Extra request headers."},
		schema.Field{Name: "cookies", Type: cookies, Doc: "Set before loading. Takes those of an earlier result."},
		schema.Field{Name: "userAgent", Type: headerValue},
		proxyField,
		schema.Field{Name: "timeout_ms", Type: milliseconds, Doc: "Default 30000."},
		schema.Field{Name: "checkStatus", Type: status, Doc: "Fail on any other status."},
		schema.Field{Name: "checkText", Type: schema.Text, Doc: "Fail unless the rendered HTML has this text. Does not wait for it."},
		schema.Field{Name: "unblocker", Type: schema.Boolean, Doc: "Let FourA try to solve bot checks, as it does by default."},
	),
	Output: fetchOutput("body (the rendered HTML), headers, cookies, userAgent"),
	run:    (*call).fetch,
}

var autoTool = &Tool{
	Service: fetch.Auto,
	Title:   "Fetch by whichever route works",
	Description: "Get the raw response from a hard site: tries proxies and a browser until one is accepted, " +
		"and returns a session to replay on foura_single or foura_browser. " +
		"Set validate.data.accept to text that only the real page has. It can take minutes and cost the most. " +
		"To read a page, prefer foura_read.",
	Input: fetchInput(
		urlField,
		schema.Field{Name: "method", Type: method, Doc: "Default GET."},
		headersField, dataField, validateField,
		schema.Field{Name: "returnSession", Type: schema.Boolean, Doc: "Default true."},
		schema.Field{Name: "forceProxy", Type: schema.Boolean, Doc: "false tries a cheap direct request first. Default true where there are proxies."},
		schema.Field{Name: "timeout_ms", Type: schema.Integer(5000, 180_000), Doc: "For all attempts together. Default 120000."},
		ignoreProxiesField,
		schema.Field{Name: "followRedirects", Type: redirects, Doc: "Most redirects to follow. Default 5."},
	),
	Output: fetchOutput("data (the body), headers, meta (rung, attempts, credits), session (proxy, cookies, userAgent)"),
	run:    (*call).fetch,
}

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
	{Name: "profile", Type: schema.Word, Doc: "FourA only. An id from its catalogue of browser profiles."},
})

// presentationFields shape the result, and never go to the backend.
var presentationFields = []schema.Field{
	{Name: "format", Type: schema.Enum(append([]string{formatRaw}, pageFormats...)...), Doc: "Convert the body as foura_read does. Default raw."},
	{Name: "max_chars", Type: maxChars, Doc: "Return this much of the body, and store the rest."},
	{Name: "offload_large", Type: schema.Boolean, Doc: "Store a body of 50 KB or more and return a link."},
}

func fetchInput(fields ...schema.Field) schema.Type {
	return requestObject(slices.Concat(fields, presentationFields)...)
}

// undocumented spares a model reading the same descriptions twice.
func undocumented(fields []schema.Field) []schema.Field {
	fields = slices.Clone(fields)
	for i := range fields {
		fields[i].Doc = ""
	}
	return fields
}
