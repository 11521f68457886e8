package oauth

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"net/http"
	"net/url"
	"strings"
	"time"
	"unicode/utf8"
)

const (
	// formLife leaves time to go and find a token, or to sign in at a provider.
	formLife     = 30 * time.Minute
	longestState = 2048

	startAgain = "Go back to the app and connect again."
)

var errPageExpired = refuse("invalid_request", "This page has expired. "+startAgain)

// An authorization is a client's request that has been checked, and waits for a person's answer.
type authorization struct {
	// Client is the digest of the client's id.
	Client string `json:"c"`
	Name   string `json:"n,omitempty"`
	// Publisher is the host of the client's metadata document. It is empty for a client that registered itself.
	Publisher string `json:"p,omitempty"`
	Redirect  string `json:"r"`
	State     string `json:"s,omitempty"`
	Challenge string `json:"k"`
	// Browser is the digest of the cookie of the browser that was asked. No other may answer.
	Browser string `json:"b"`
}

const consentForms signed[authorization] = "form"

// authorize shows the consent page. It does so every time, whoever asks.
func (s *Server) authorize(ctx context.Context, r *Request, key signingKey) (Reply, error) {
	query := r.URL.Query()
	if err := checkNotRepeated(query); err != nil {
		return Reply{}, err
	}
	if query.Has(noticeField) {
		return s.showNotice(r, key, query)
	}
	if s.config.Mode == OIDC {
		if _, err := s.findProvider(ctx, r); err != nil {
			return Reply{}, err
		}
	}
	id, redirect := query.Get("client_id"), query.Get("redirect_uri")
	asking, err := s.findClient(ctx, key, id, redirect)
	if err != nil {
		return Reply{}, err
	}
	asked := authorization{Client: digest(id), Name: asking.Name, Publisher: hostOf(id), Redirect: redirect,
		State: query.Get("state"), Challenge: query.Get("code_challenge")}
	if len(asked.State) > longestState || !utf8.ValidString(asked.State) {
		return Reply{}, refuse("invalid_request", fmt.Sprintf("The app's state parameter must be text of at most %d bytes. Tell its makers.", longestState))
	}
	// From here on the redirect is trusted, so the client hears of its own mistakes.
	if refused := s.checkParameters(r, query); refused != nil {
		return s.sendBackError(ctx, r, asked, refused), nil
	}
	cookie := s.browserCookie(r)
	asked.Browser = digest(cookie.Value)
	reply := s.consentPage(r, asked, consentForms.sign(key, asked, time.Now().Add(formLife)), nil)
	reply.Header.Set("Set-Cookie", cookie.String())
	return reply, nil
}

// browserCookie returns the cookie that ties forms to a browser. It keeps the browser's value, so that two tabs both work.
func (s *Server) browserCookie(r *Request) *http.Cookie {
	cookie := &http.Cookie{Name: "foura-mcp-browser", Value: rand.Text(), Path: "/", HttpOnly: true, SameSite: http.SameSiteLaxMode}
	if strings.HasPrefix(s.issuer(r), "https:") {
		// The prefix keeps a neighbouring host from setting it, and Function URLs are all neighbours.
		cookie.Name, cookie.Secure = "__Host-"+cookie.Name, true
	}
	sent, err := r.Cookie(cookie.Name)
	if err == nil && len(sent.Value) == len(cookie.Value) {
		cookie.Value = sent.Value
	}
	return cookie
}

// resume returns the authorization in a signed text, if this is the browser that it was given to.
func (s *Server) resume(r *Request, key signingKey, kind signed[authorization], text string) (authorization, error) {
	asked, ok := kind.verify(key, text)
	if !ok {
		return asked, errPageExpired
	}
	if asked.Browser != digest(s.browserCookie(r).Value) {
		return asked, forbid("This sign-in was started in another browser, or this browser blocks cookies. Allow cookies for this site. " + startAgain)
	}
	return asked, nil
}

// consent takes the person's answer, and redirects. Only a failure of the state is answered with a page,
// since reloading that one is the way to try again.
func (s *Server) consent(ctx context.Context, r *Request, key signingKey) (Reply, error) {
	reply, err := s.takeAnswer(ctx, r, key)
	if refused, ok := errors.AsType[*refusal](err); ok {
		return s.sendToNotice(ctx, key, refused, ""), nil
	}
	return reply, err
}

func (s *Server) takeAnswer(ctx context.Context, r *Request, key signingKey) (Reply, error) {
	origin := r.Header.Get("Origin")
	if origin != "" && origin != s.issuer(r) {
		return Reply{}, forbid("This form was not sent from " + s.issuer(r) + ", so it was ignored. " + startAgain)
	}
	form, err := readForm(r)
	if err != nil {
		return Reply{}, err
	}
	request := form.Get(requestField)
	asked, err := s.resume(r, key, consentForms, request)
	if err != nil {
		return Reply{}, err
	}
	switch answer := form.Get(answerField); {
	case answer != allowAnswer && answer != switchAnswer:
		return s.sendBackError(ctx, r, asked, forbid("The person did not allow access.")), nil
	case s.config.Mode == OIDC:
		return s.sendToProvider(ctx, r, key, asked, answer == switchAnswer)
	}
	person, invitation, err := s.identify(ctx, r, key, form.Get(secretField))
	if mistake, ok := errors.AsType[*refusal](err); ok {
		return s.sendToNotice(ctx, key, mistake, request), nil
	}
	if err != nil {
		return Reply{}, err
	}
	return s.sendBackCode(ctx, r, key, asked, person, pendingGrant{Invitation: invitation})
}

func (s *Server) sendBackError(ctx context.Context, r *Request, asked authorization, refused *refusal) Reply {
	s.logRefusal(ctx, refused)
	return s.sendBack(r, asked, url.Values{"error": {refused.code}, "error_description": {refused.text}})
}

// sendBack redirects to the client. The issuer goes with every answer, since clients compare it (RFC 9207).
func (s *Server) sendBack(r *Request, asked authorization, answer url.Values) Reply {
	answer.Set("iss", s.issuer(r))
	if asked.State != "" {
		answer.Set("state", asked.State)
	}
	separator := "?"
	if strings.Contains(asked.Redirect, "?") {
		separator = "&"
	}
	return seeOther(asked.Redirect + separator + answer.Encode())
}
