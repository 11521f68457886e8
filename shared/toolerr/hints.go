package toolerr

import (
	"cmp"

	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/fetch"
)

// HintEveryRouteRefused is for a tool that has already escalated by itself.
const HintEveryRouteRefused = "The site refused every route that could be tried: it may need a login, " +
	"or another country."

const (
	hintChecks = "The page did not meet your checks: look at the body, then correct them"
	hintExits  = "The site rejected every exit tried: see attemptReport, then raise maxTries"
	hintLoop   = "The redirects may be a loop: check the URL"
	// hintNoOtherTool replaces a hint that had only tools to advise, and none that is offered.
	hintNoOtherTool = "Change the arguments or tell the user: this server offers no other tool for it."
)

var hintsByReason = map[string]string{
	ReasonCheckFailed:   hintChecks + ", or try foura_read, which escalates by itself." + offer.Else + hintChecks + ".",
	ReasonExitsRejected: hintExits + " or try foura_read, which also uses a browser." + offer.Else + hintExits + ".",
	ReasonTooManyRedirects: hintLoop + ", or if the site needs cookies, try " + offer.Rendering + "." +
		offer.Else + hintLoop + ", or if the site needs cookies, try foura_browser." + offer.Else + hintLoop + ".",

	ReasonTimeout:   "Try again, with a higher timeout_ms if the site is slow.",
	ReasonCancelled: "Send the call again if you still need it.",
	ReasonTooLarge:  "Ask for less, for example with a Range header.",
	ReasonSiteRule: "Use another source, or ask the server's operator to allow this site; " +
		"no other tool can reach it.",
	ReasonUntrustedCertificate: "The certificate is unknown, expired or for another name: check the host name; " +
		"retrying will not help.",
	ReasonNoSuchHost: "Check the spelling of the host name.",
}

var hintsByCode = map[Code]string{
	SSRFBlocked: "Use a public address; only the operator can open a private network, " +
		"with FOURA_MCP_ALLOWED_NETWORKS on the built-in engine.",
	BadRequest:          "Correct the arguments and call again.",
	AuthFailed:          "The operator must set a valid FourA API key; retrying will not help.",
	NotFound:            "Check the URL; retrying will not help.",
	RateLimited:         "Wait retryAfter seconds, or a few if none is given, then try again more slowly.",
	ServiceDisabled:     "This service is switched off: use another tool, or ask the operator.",
	AtCapacity:          "Wait retryAfter seconds, then try again with fewer calls at once.",
	ServiceUnavailable:  "Wait a few seconds and try again, three times at most.",
	UpstreamError:       "Wait a few seconds and try again, three times at most.",
	UpstreamClientError: "The request was refused as sent: read the body, then change the method, headers or data.",
	UpstreamNonJSON: "A gateway answered in FourA's place: try again later, " +
		"and have the operator check FOURA_API_BASE if it lasts.",
	OutputValidationFailed: "Report this to the operator, with request_id if there is one.",
	UpstreamUnknown:        "Read the message; report it with request_id if it happens again.",
	NoEligibleProxy:        "No exit fits now: try later, and widen exitCountries only if the user agrees.",
}

var hintsWhenForbidden = map[fetch.Service]string{
	fetch.Single: "The site refused this address: try foura_proxy, or foura_read, which escalates by itself." +
		offer.Else + "The site refused this request: try foura_read, which escalates by itself." +
		offer.Else + "The site refused this address: try foura_proxy.",
	fetch.Proxy: "Try foura_read, which goes on to a browser by itself." +
		offer.Else + "Try foura_browser, passing an exit id as proxy if you have one.",
	fetch.Browser: "Call foura_proxy for this URL, then pass the exit id it returns as proxy here.",
}

// hintInCountry is for a caller who chose the exit's country, which foura_read cannot.
const hintInCountry = "To stay in that country, raise maxTries, or pass an exit id of it to foura_browser as proxy." +
	offer.Else + "To stay in that country, raise maxTries."

// For returns the error with a hint that names only what is offered. It is nil for nil.
func (e *Error) For(offered offer.Set) *Error {
	if e == nil {
		return nil
	}
	return new(*e).Then(cmp.Or(offered.Tailor(e.Hint), hintNoOtherTool))
}

func usualHint(call *fetch.Call, e *Error) string {
	isTurnedAway := e.Source == FromTarget && (e.Code == Forbidden || e.Reason == ReasonExitsRejected)
	switch {
	case e.Code.IsPlanLimit():
		return "The FourA plan does not allow this now: tell the user, and do not retry through another tool."
	case isTurnedAway && len(call.Request.ExitCountries) > 0 && e.Reason == ReasonCheckFailed:
		return hintChecks + "."
	case isTurnedAway && len(call.Request.ExitCountries) > 0:
		return hintInCountry
	case hintsByReason[e.Reason] != "":
		return hintsByReason[e.Reason]
	case e.Code != Forbidden:
		return hintsByCode[e.Code]
	case e.Source == FromAPI:
		return "FourA refused this call: ask the operator to check the account."
	// The tools that browse take no proxy.
	case hintsWhenForbidden[call.Service] != "" && call.Request.Browse == nil:
		return hintsWhenForbidden[call.Service] + offer.Else + HintEveryRouteRefused
	}
	return HintEveryRouteRefused
}
