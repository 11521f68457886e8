package mockapi

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

type rule[T any] struct{ Accept, Fail T }

type cookie struct {
	Name   string `json:"name"`
	Value  string `json:"value"`
	Domain string `json:"domain,omitempty"`
}

// call has every request field of every endpoint, so an unknown one is refused.
type call struct {
	Method, URL, Proxy, Profile, Browser, OS, Version, ExitClass, UserAgent, CheckText string

	Headers, Data                        json.RawMessage
	Unblocker, ReturnSession, ForceProxy *bool
	TryJSONData, ReturnBuffer            bool
	FollowRedirects                      *int
	MaxTries, CheckStatus                int
	IgnoreProxies, ExitCountries         []string
	Cookies                              []cookie
	Request                              *call
	Validate                             *struct {
		Status  rule[[]int]
		Headers rule[map[string]string]
		Data    rule[[]string]
	}
	Timeout         int `json:"timeout_ms"`
	ConnectTimeout  int `json:"connect_timeout_ms"`
	AcceptTimeout   int `json:"accept_timeout_ms"`
	ResponseTimeout int `json:"server_response_timeout_ms"`
	DNSCache        int `json:"dns_cache_timeout_sec"`

	pairs [][2]string
}

func (c *call) decode(body []byte, path string) bool {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	if decoder.Decode(c) != nil {
		return false
	}
	target := c
	if path == "/api/proxy/" {
		target = cmp.Or(c.Request, new(call))
	}
	if path != "/api/browser/" {
		hasMethod := target.Method != "" || path == "/api/auto"
		return hasMethod && target.URL != "" && (target.Headers == nil || json.Unmarshal(target.Headers, &target.pairs) == nil)
	}
	var headers map[string]string
	ok := c.Headers == nil || json.Unmarshal(c.Headers, &headers) == nil
	for name, value := range headers {
		c.pairs = append(c.pairs, [2]string{name, value})
	}
	return ok && c.URL != "" && c.Method == "" && c.Validate == nil && !c.ReturnBuffer
}

type session struct {
	Proxy     string   `json:"proxy,omitempty"`
	Cookies   []cookie `json:"cookies,omitempty"`
	UserAgent string   `json:"userAgent,omitempty"`
}

type meta struct {
	Rung     string `json:"rung"`
	Solved   bool   `json:"solved"`
	Attempts int    `json:"attempts"`
	Credits  int    `json:"credits"`
}

type report struct {
	Total           int    `json:"total"`
	NoResponse      int    `json:"noResponse"`
	ContentRejected int    `json:"contentRejected"`
	StatusRejected  int    `json:"statusRejected"`
	Summary         string `json:"summary"`
}

type reply struct {
	Status      *int            `json:"status,omitempty"`
	Headers     json.RawMessage `json:"headers,omitempty"`
	Data        json.RawMessage `json:"data,omitempty"`
	Body        json.RawMessage `json:"body,omitempty"`
	TotalTime   float64         `json:"total_time,omitempty"`
	Total       float64         `json:"total,omitempty"`
	ExitCountry string          `json:"exitCountry,omitempty"`
	Error       string          `json:"error,omitempty"`
	Code        string          `json:"code,omitempty"`
	Report      *report         `json:"attemptReport,omitempty"`
	Meta        *meta           `json:"meta,omitempty"`
	Session     *session        `json:"session,omitempty"`
	session
}

func (a *API) single(r *http.Request, c *call) *reply {
	if c.Profile != "" && c.Profile != "chrome147" {
		return &reply{Status: new(0), Error: "no profile matches browser=* os=* version=*; available for that browser: chrome147"}
	}
	return a.visit(r, c, c.Proxy, false).asSingle(c)
}

func (a *API) proxy(r *http.Request, c *call) *reply {
	tried := new(report)
	for _, exit := range Exits {
		if slices.Contains(c.IgnoreProxies, exit.ID) || c.ExitCountries != nil && !slices.Contains(c.ExitCountries, exit.Country) ||
			tried.Total == cmp.Or(c.MaxTries, 5) {
			continue
		}
		tried.Total++
		got := a.visit(r, c.Request, exit.ID, false)
		switch out := got.asSingle(c.Request); {
		case got.status == 0:
			tried.NoResponse++
		case got.isRefusal(c.Request), out.Error == statusRejected:
			tried.StatusRejected++
		case out.Error != "":
			tried.ContentRejected++
		default:
			if out.Proxy, out.Total = exit.ID, 0.05; c.ExitCountries != nil {
				out.ExitCountry = exit.Country
			}
			return out
		}
	}
	if tried.Total == 0 {
		return &reply{Error: "No eligible proxy matches the requested exit countries", Code: "no_eligible_proxy", Total: 0.001}
	}
	tried.Summary = fmt.Sprintf("%d attempt(s): none accepted", tried.Total)
	return &reply{Error: "Download maxTry limit reached", Total: 0.05, Report: tried}
}

func (a *API) browser(r *http.Request, c *call) *reply {
	visit := *c
	visit.FollowRedirects, visit.UserAgent = new(20), cmp.Or(c.UserAgent, "Mozilla/5.0 Mock")
	got := a.visit(r, &visit, c.Proxy, true)
	if got.status == 0 {
		return &reply{Status: new(0), Error: fmt.Sprintf("Navigation timeout of %d ms exceeded", c.Timeout)}
	}
	out := &reply{Status: &got.status, Headers: encode(got.hops[len(got.hops)-1].fields(false)), Body: encode(got.text()),
		session: session{Cookies: got.cookies, UserAgent: visit.UserAgent}}
	if c.CheckStatus != 0 && c.CheckStatus != got.status || !strings.Contains(got.text(), c.CheckText) {
		out.Error = "Check failed"
	}
	return out
}

func (a *API) auto(r *http.Request, c *call) *reply {
	c.FollowRedirects = cmp.Or(c.FollowRedirects, new(5))
	steps := []struct{ rung, exit string }{{"probe", ""}, {"proxy", Exits[0].ID}, {"browser", Exits[0].ID}}
	if c.ForceProxy == nil || *c.ForceProxy {
		steps = steps[1:]
	}
	var out *reply
	for i, step := range steps {
		got := a.visit(r, c, step.exit, step.rung == "browser")
		out = got.asSingle(c)
		out.TotalTime, out.Meta = 0, &meta{Rung: step.rung, Attempts: i + 1, Credits: 6}
		if out.Error == "" && !got.isRefusal(c) {
			if c.ReturnSession == nil || *c.ReturnSession {
				out.Session = &session{Proxy: step.exit, Cookies: got.cookies, UserAgent: "Mozilla/5.0 Mock"}
			}
			return out
		}
	}
	out.Meta.Rung, out.Error, out.Data = "fail", "Every step failed", nil
	return out
}

func encode[T any](value T) json.RawMessage {
	var text bytes.Buffer
	encoder := json.NewEncoder(&text)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(value)
	return text.Bytes()
}
