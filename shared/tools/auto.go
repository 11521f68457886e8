package tools

import (
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

var auto = &toolkit.Tool{
	Name:  "foura_auto",
	Title: "Fetch by whichever route works",
	Description: "Get the raw response from a hard site: tries proxies and a browser until one is accepted, " +
		"and returns a session to replay. " +
		"Set validate.data.accept to text that only the real page has. It can take minutes and cost the most. " +
		"To read a page, prefer foura_read.",
	Input: forwardedInput(
		bare(urlField),
		schema.Field{Name: "method", Type: method, Doc: "Default GET."},
		bare(headersField),
		bare(dataField),
		schema.Field{Name: "validate", Type: schema.ObjectOf(brief(validateFields, "data")...),
			Doc: "As for foura_single."},
		schema.Field{Name: "returnSession", Type: schema.Boolean, Doc: "Default true."},
		schema.Field{Name: "forceProxy", Type: schema.Boolean,
			Doc: "false tries a cheap direct request first. Default true."},
		schema.Field{Name: "timeout_ms", Type: schema.Integer(5000, 180_000),
			Doc: "For all attempts together. Default 120000."},
		ignoreProxiesField,
		schema.Field{Name: "followRedirects", Type: redirects, Doc: "Default 5."},
	),
	Output: forwardedOutput("data (the body), headers, meta (rung, attempts, credits), " +
		"session (proxy, cookies, userAgent)"),
	Timeout: fetch.Auto.DefaultTimeout(),
	Run:     forwardTo(fetch.Auto),
}
