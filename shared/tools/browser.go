package tools

import (
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

var browser = &toolkit.Tool{
	Name:  "foura_browser",
	Title: "Render a page in a browser",
	Description: "Load a URL in a real browser and get the HTML after its scripts ran, with the cookies it set. " +
		"Slow and dear. To read a page, prefer foura_read. " +
		"If the code is forbidden, call foura_proxy and pass its exit id here as proxy.",
	ReadOnly: true,
	Input: forwardedInput(
		schema.Field{Name: "url", Type: schema.Word, Required: true},
		schema.Field{Name: "headers", Type: headerObject},
		schema.Field{Name: "cookies", Type: cookies, Doc: "Set before loading. Takes those of an earlier result."},
		schema.Field{Name: "userAgent", Type: headerValue},
		proxyField,
		schema.Field{Name: "timeout_ms", Type: milliseconds, Doc: "Default 30000."},
		schema.Field{Name: "checkStatus", Type: status, Doc: "Fail on any other status."},
		schema.Field{Name: "checkText", Type: schema.Text,
			Doc: "Fail unless the rendered HTML has this text. Does not wait for it."},
		schema.Field{Name: "unblocker", Type: schema.Boolean, Needs: offer.FourA,
			Doc: "Let FourA try to solve bot checks, as it does by default."},
	),
	Output:  forwardedOutput("body (the rendered HTML), headers, cookies, userAgent"),
	Timeout: fetch.Browser.DefaultTimeout(),
	Run:     forwardTo(fetch.Browser),
}
