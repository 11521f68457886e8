package tools

import (
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

var proxy = &toolkit.Tool{
	Name:  "foura_proxy",
	Title: "Fetch through rotating proxies",
	Description: "Send an HTTP request through one proxy exit after another until one is accepted: " +
		"for a site that refuses, or to appear from a country. It may be delivered more than once. " +
		"The result's proxy is an exit id to reuse. To read a page, prefer foura_read.",
	Input: forwardedInput(
		schema.Field{Name: "request", Required: true,
			Type: requestObject(brief(requestFields, "url", "method", "headers", "data", "followRedirects")...),
			Doc:  "Takes all of foura_single's request arguments. Its timeout_ms and validate apply to each attempt."},
		schema.Field{Name: "maxTries", Type: schema.Integer(1, 90),
			Doc: "Exits to try. Default 5; about 25 for a hard site."},
		schema.Field{Name: "timeout_ms", Type: schema.Integer(1, 120_000),
			Doc: "For all attempts together. Default 45000."},
		ignoreProxiesField,
		schema.Field{Name: "exitCountries", Type: countries,
			Doc: "Two-letter codes, such as DE. Strict: no other country is ever used."},
		schema.Field{Name: "exitClass", Type: schema.Enum("standard", "premium"), Needs: offer.FourA,
			Doc: "premium allows FourA's premium exits, if the plan has them."},
	),
	Output: forwardedOutput("data (the body), headers, proxy (the exit id), exitCountry, total in seconds, " +
		"defense, and on failure attemptReport"),
	Timeout: fetch.Proxy.DefaultTimeout(),
	Run:     forwardTo(fetch.Proxy),
}
