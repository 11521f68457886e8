package tools

import (
	"slices"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolkit"
	"foura-mcp/shared/toolkit/schema"
)

var single = &toolkit.Tool{
	Name:  "foura_single",
	Title: "Send one HTTP request",
	Description: "Send one HTTP request with any method and get the raw status, headers and body. " +
		"The cheapest call, made for APIs and files. It runs no JavaScript and never retries. " +
		"To read a page, prefer foura_read. If the code is forbidden, try foura_proxy.",
	Input: requestObject(slices.Concat(requestFields, []schema.Field{proxyField}, presentationFields)...),
	Output: forwardedOutput("data (the body), headers (one object for each redirect hop), " +
		"total_time in seconds, defense (solved: false means data may be a bot check)"),
	Timeout: fetch.Single.DefaultTimeout(),
	Run:     forwardTo(fetch.Single),
}
