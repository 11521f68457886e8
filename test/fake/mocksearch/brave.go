package mocksearch

import (
	"cmp"
	"html"
	"net/http"
	"slices"
	"strconv"
	"testing"
)

type braveResult struct {
	URL         string  `json:"url"`
	Title       string  `json:"title"`
	Description string  `json:"description"`
	PageAge     *string `json:"page_age,omitempty"`
}

type braveReply struct {
	Type string `json:"type"`
	Web  struct {
		Results []braveResult `json:"results"`
	} `json:"web,omitzero"`
	Error struct {
		Code   string `json:"code"`
		Status int    `json:"status"`
	} `json:"error,omitzero"`
}

// Brave starts the web search API, until the test ends.
func Brave(t testing.TB, pages ...Page) *Mock {
	const mostResults = 20
	m := start(t, func(w http.ResponseWriter, r *http.Request) {
		count, err := strconv.Atoi(cmp.Or(r.FormValue("count"), strconv.Itoa(mostResults)))
		switch {
		case r.URL.Path != "/res/v1/web/search":
			http.NotFound(w, r)
		case r.Header.Get("X-Subscription-Token") != BraveKey:
			BraveBadKey(w, r)
		case err != nil || count < 1 || count > mostResults || r.FormValue("q") == "" ||
			!slices.Contains([]string{"", "pd", "pw", "pm", "py"}, r.FormValue("freshness")):
			braveError(w, http.StatusUnprocessableEntity, "VALIDATION")
		default:
			reply := braveReply{Type: "search"}
			for _, page := range pages[:min(count, len(pages))] {
				description := "<strong>" + html.EscapeString(page.Snippet) + "</strong>"
				reply.Web.Results = append(reply.Web.Results, braveResult{page.URL, html.EscapeString(page.Title), description, page.timestamp()})
			}
			writeJSON(w, http.StatusOK, reply)
		}
	})
	m.Setting = "brave:" + BraveKey
	return m
}

func braveError(w http.ResponseWriter, status int, code string) {
	reply := braveReply{Type: "ErrorResponse"}
	reply.Error.Code, reply.Error.Status = code, status
	writeJSON(w, status, reply)
}

// BraveBadKey is the answer to a key that Brave does not know.
func BraveBadKey(w http.ResponseWriter, _ *http.Request) {
	braveError(w, http.StatusUnprocessableEntity, "SUBSCRIPTION_TOKEN_INVALID")
}

// BraveRateLimited is the answer to a second search within a second.
func BraveRateLimited(w http.ResponseWriter, _ *http.Request) {
	braveLimit(w, "RATE_LIMITED", "0, 1000")
}

// BraveQuotaSpent is the answer once the month's searches are used up.
func BraveQuotaSpent(w http.ResponseWriter, _ *http.Request) { braveLimit(w, "QUOTA_LIMITED", "1, 0") }

func braveLimit(w http.ResponseWriter, code, remaining string) {
	w.Header().Set("X-RateLimit-Limit", "1, 15000")
	w.Header().Set("X-RateLimit-Remaining", remaining)
	w.Header().Set("X-RateLimit-Reset", "1, 1419704")
	braveError(w, http.StatusTooManyRequests, code)
}
