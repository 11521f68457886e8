package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"errors"
	"log/slog"
	"net/http"
	"net/url"
	"slices"
	"strings"
)

// A refusal is an error for the caller and the log. It never quotes a code or a token.
type refusal struct {
	status int
	// code is OAuth's name for the error.
	code string
	// text is a few sentences that say what to do.
	text string
}

func (r *refusal) Error() string { return r.text }

func refuse(code, text string) *refusal { return &refusal{http.StatusBadRequest, code, text} }

func forbid(text string) *refusal { return &refusal{http.StatusForbidden, "access_denied", text} }

func unavailable(text string) *refusal {
	return &refusal{http.StatusServiceUnavailable, "temporarily_unavailable", text}
}

// An endpoint's error is a *refusal, or a failure whose cause is for the log only.
type endpoint func(ctx context.Context, r *Request, key signingKey) (Reply, error)

// withJSONErrors answers an endpoint's errors in JSON.
func (s *Server) withJSONErrors(handle endpoint) func(context.Context, *Request) Reply {
	return s.withErrors(handle, func(_ *Request, refused *refusal) Reply {
		return jsonReply(refused.status, map[string]string{"error": refused.code, "error_description": refused.text})
	})
}

// withErrorPage answers an endpoint's errors with a page.
func (s *Server) withErrorPage(handle endpoint) func(context.Context, *Request) Reply {
	return s.withErrors(handle, s.errorPage)
}

func (s *Server) withErrors(handle endpoint,
	show func(*Request, *refusal) Reply) func(context.Context, *Request) Reply {
	return func(ctx context.Context, r *Request) Reply {
		ctx, cancel := context.WithTimeout(ctx, requestTimeout)
		defer cancel()
		r.Body = http.MaxBytesReader(nil, r.Body, maxBodyBytes)
		var reply Reply
		key, err := loadKey(ctx, s.config.Directory)
		if err == nil {
			reply, err = handle(ctx, r, key)
		}
		if err == nil {
			return reply
		}
		refused, isRefusal := errors.AsType[*refusal](err)
		if !isRefusal {
			s.config.Log.Error("sign-in failed", "path", r.URL.Path, "error", err)
			refused = unavailable("The server cannot sign anyone in just now. Try again in a minute, and tell the person who runs it if this goes on.")
		}
		s.logRefusal(ctx, refused)
		return show(r, refused)
	}
}

func (s *Server) logRefusal(ctx context.Context, refused *refusal) {
	s.config.Log.Refusal(ctx, refused.status, "sign-in: "+refused.code, slog.String("detail", refused.text))
}

func jsonReply[T any](status int, value T) Reply {
	body, _ := json.Marshal(value) // These values hold only text and numbers.
	return Reply{Status: status, Header: http.Header{"Content-Type": {"application/json"}}, Body: body}
}

// seeOther redirects with 303, since after a 307 the browser would post the form, token and all, to the new address.
func seeOther(address string) Reply {
	return Reply{Status: http.StatusSeeOther, Header: http.Header{"Location": {address}, "Referrer-Policy": {"no-referrer"}}}
}

// readForm returns the parameters of a request's body.
func readForm(r *Request) (url.Values, error) {
	if err := r.ParseForm(); err != nil || len(r.PostForm) == 0 {
		return nil, refuse("invalid_request", "The request must be a form (application/x-www-form-urlencoded) of at most 64 KiB.")
	}
	return r.PostForm, checkNotRepeated(r.PostForm)
}

func checkNotRepeated(parameters url.Values) error {
	for name, values := range parameters {
		if len(values) > 1 && name != "resource" {
			return refuse("invalid_request", "The app sent one of its parameters twice. Tell its makers.")
		}
	}
	return nil
}

// checkResource refuses a request for another server's tokens. One that names no resource means this server.
func (s *Server) checkResource(r *Request, parameters url.Values) *refusal {
	issuer := s.issuer(r)
	isForeign := func(resource string) bool {
		origin := strings.TrimSuffix(strings.TrimSuffix(resource, "/"), ResourcePath)
		return resource != "" && !strings.EqualFold(origin, issuer)
	}
	if slices.ContainsFunc(parameters["resource"], isForeign) {
		return refuse("invalid_target", "The only resource here is "+issuer+ResourcePath+".")
	}
	return nil
}

func (s *Server) checkParameters(r *Request, query url.Values) *refusal {
	if query.Get("response_type") != codeResponse {
		return refuse("unsupported_response_type", "The response_type must be code.")
	}
	challenge, err := base64.RawURLEncoding.DecodeString(query.Get("code_challenge"))
	if err != nil || len(challenge) != sha256.Size || query.Get("code_challenge_method") != pkceMethod {
		return refuse("invalid_request", "PKCE is required: send a code_challenge, with the code_challenge_method S256.")
	}
	return s.checkResource(r, query)
}
