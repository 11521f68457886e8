package direct

import (
	"bytes"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"foura-mcp/shared/fetch"
)

// A verdict is how an attempt went. The failures are named as in an attemptReport.
type verdict string

const (
	accepted        verdict = ""
	noResponse      verdict = "noResponse"
	defended        verdict = "defense"
	contentRejected verdict = "contentRejected"
	statusRejected  verdict = "statusRejected"
	otherFailure    verdict = "other"
)

// judge applies the caller's conditions. The failure is empty if they are met, even where another exit might do better.
func judge(request *fetch.Request, hops []*response) (verdict, failure) {
	answer := hops[len(hops)-1]
	judged, unmet := applyChecks(request, answer, hops)
	var failed failure
	if unmet != "" {
		failed = failure{fetch.CheckFailed, unmet}
	}
	_, isChallenged := botCheck(answer.header)
	switch status := answer.status; {
	case unmet == "" && (request.Accepts(status) ||
		request.Validate != nil && len(request.Validate.Data.Accept) > 0 && status < 400):
		return accepted, failed
	case isChallenged:
		return defended, failed
	case status == http.StatusForbidden || status == http.StatusTooManyRequests:
		return statusRejected, failed
	case status >= 500 && judged != statusRejected:
		return otherFailure, failed
	}
	return judged, failed
}

func applyChecks(request *fetch.Request, answer *response, hops []*response) (_ verdict, unmet string) {
	rules := request.Validate
	if rules == nil {
		rules = new(fetch.Validate)
	}
	inHeaders := func(wanted map[string]string) bool {
		return slices.ContainsFunc(hops, func(hop *response) bool { return anyHeaderMatches(hop.header, wanted) })
	}
	inBody := func(wanted string) bool {
		if text := answer.asText(); text != nil {
			return bytes.Contains(text, []byte(wanted))
		}
		return bytes.Contains(answer.body, []byte(wanted))
	}
	switch status := answer.status; {
	case request.CheckStatus != 0 && status != request.CheckStatus:
		return statusRejected, fmt.Sprintf("The status is %d, and checkStatus wants %d", status, request.CheckStatus)
	case len(rules.Status.Accept) > 0 && !slices.Contains(rules.Status.Accept, status):
		return statusRejected, fmt.Sprintf("The status %d is not in validate.status.accept", status)
	case slices.Contains(rules.Status.Fail, status):
		return statusRejected, fmt.Sprintf("The status %d is in validate.status.fail", status)
	case len(rules.Headers.Accept) > 0 && !inHeaders(rules.Headers.Accept):
		return otherFailure, "No header matches validate.headers.accept"
	case inHeaders(rules.Headers.Fail):
		return otherFailure, "A header matches validate.headers.fail"
	case request.CheckText != "" && !inBody(request.CheckText):
		return contentRejected, "The page does not contain checkText"
	case len(rules.Data.Accept) > 0 && !slices.ContainsFunc(rules.Data.Accept, inBody):
		return contentRejected, "The body contains nothing from validate.data.accept"
	case slices.ContainsFunc(rules.Data.Fail, inBody):
		return contentRejected, "The body contains text from validate.data.fail"
	}
	return accepted, ""
}

// anyHeaderMatches looks for a header whose name and value contain those of some entry, in any case.
func anyHeaderMatches(header http.Header, wanted map[string]string) bool {
	contains := func(text, part string) bool { return strings.Contains(strings.ToLower(text), strings.ToLower(part)) }
	for namePart, valuePart := range wanted {
		for name, values := range header {
			if contains(name, namePart) &&
				slices.ContainsFunc(values, func(value string) bool { return contains(value, valuePart) }) {
				return true
			}
		}
	}
	return false
}

// botCheck reports whether a response is one, and whose. It trusts only the headers that
// vendors document for the purpose, since healthy pages mention these vendors all the time.
func botCheck(header http.Header) (vendor string, is bool) {
	switch {
	case header.Get("Cf-Mitigated") == "challenge":
		return "cloudflare", true
	case header.Get("X-Amzn-Waf-Action") == "challenge" || header.Get("X-Amzn-Waf-Action") == "captcha":
		return "awswaf", true
	}
	return "", false
}
