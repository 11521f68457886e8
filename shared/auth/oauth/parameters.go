package oauth

import (
	"crypto/sha256"
	"encoding/base64"
	"net/url"
	"slices"
	"strings"
)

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
