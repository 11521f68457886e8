package toolerr

import "foura-mcp/shared/fetch"

// HintEveryRouteRefused is for a tool that has already escalated by itself.
const HintEveryRouteRefused = "The site refused every route that could be tried: it may need a login, or another country."

var hintsByReason = map[string]string{
	ReasonCheckFailed:          "The page did not meet your checks: look at the body, then correct them or try foura_proxy or foura_browser.",
	ReasonExitsRejected:        "The site rejected every exit tried: see attemptReport, then raise maxTries or try foura_browser.",
	ReasonTimeout:              "Try again, with a higher timeout_ms if the site is slow.",
	ReasonCancelled:            "Send the call again if you still need it.",
	ReasonTooLarge:             "Ask for less, for example with a Range header.",
	ReasonTooManyRedirects:     "The redirects may be a loop: check the URL, or try foura_browser if the site needs cookies.",
	ReasonSiteRule:             "Use another source, or ask the server's operator to allow this site; no other tool can reach it.",
	ReasonUntrustedCertificate: "The certificate is unknown, expired or for another name: check the host name; retrying will not help.",
	ReasonNoSuchHost:           "Check the spelling of the host name.",
}

var hintsByCode = map[Code]string{
	SSRFBlocked:            "Use a public address; only the operator can open a private network, with FOURA_MCP_ALLOWED_NETWORKS on the built-in engine.",
	BadRequest:             "Correct the arguments and call again.",
	AuthFailed:             "The operator must set a valid FourA API key; retrying will not help.",
	NotFound:               "Check the URL; retrying will not help.",
	RateLimited:            "Wait retryAfter seconds, or a few if none is given, then try again more slowly.",
	ServiceDisabled:        "This service is switched off: use another tool, or ask the operator.",
	AtCapacity:             "Wait retryAfter seconds, then try again with fewer calls at once.",
	ServiceUnavailable:     "Wait a few seconds and try again, three times at most.",
	UpstreamError:          "Wait a few seconds and try again, three times at most.",
	UpstreamClientError:    "The request was refused as sent: read the body, then change the method, headers or data.",
	UpstreamNonJSON:        "A gateway answered in FourA's place: try again later, and have the operator check FOURA_API_BASE if it lasts.",
	OutputValidationFailed: "Report this to the operator, with request_id if there is one.",
	UpstreamUnknown:        "Read the message; report it with request_id if it happens again.",
	NoEligibleProxy:        "No exit fits now: try later, and widen exitCountries only if the user agrees.",
}

var hintsWhenForbidden = map[fetch.Service]string{
	fetch.Single:  "The site refused this address: try foura_proxy, or foura_read, which escalates by itself.",
	fetch.Proxy:   "Try foura_browser, passing an exit id as proxy if you have one.",
	fetch.Browser: "Call foura_proxy for this URL, then pass the exit id it returns as proxy here.",
}

func usualHint(service fetch.Service, e *Error) string {
	switch {
	case e.Code.IsPlanLimit():
		return "The FourA plan does not allow this now: tell the user, and do not retry through another tool."
	case hintsByReason[e.Reason] != "":
		return hintsByReason[e.Reason]
	case e.Code != Forbidden:
		return hintsByCode[e.Code]
	case e.Source == FromAPI:
		return "FourA refused this call: ask the operator to check the account."
	case hintsWhenForbidden[service] != "":
		return hintsWhenForbidden[service]
	}
	return HintEveryRouteRefused
}
