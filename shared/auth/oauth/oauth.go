// Package oauth is a small OAuth authorization server, for the MCP clients that are given only a URL.
//
// Everything that it hands out is signed, and the signature is checked before the state is read.
// The state holds only hashes, so a copy of it admits nobody.
package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
)

// The paths. Some clients guess the first three.
const (
	AuthorizePath = "/authorize"
	TokenPath     = "/token"
	RegisterPath  = "/register"
	RevokePath    = "/revoke"
	// CallbackPath is where an identity provider sends people back to.
	CallbackPath = "/oidc/callback"

	ResourcePath         = "/mcp"
	ResourceMetadataPath = "/.well-known/oauth-protected-resource"
	ServerMetadataPath   = "/.well-known/oauth-authorization-server"
)

const (
	// maxBodyBytes bounds a form, a registration and a client's metadata document.
	maxBodyBytes = 64 << 10
	// requestTimeout bounds one request's work with the state and with other servers.
	requestTimeout = 20 * time.Second
)

// Config sets up a Server.
type Config struct {
	Settings
	Directory *auth.Directory
	Log       *calllog.Log
	// Guarded fetches the documents that strangers name, and Trusted reaches the identity provider.
	Guarded, Trusted http.RoundTripper
}

// A Server answers the OAuth endpoints and checks access tokens. It is safe for concurrent use.
type Server struct {
	config    Config
	discovery discoveryCache
}

// New reads nothing yet.
func New(config Config) *Server { return &Server{config: config} }

// Mode returns how people sign in.
func (s *Server) Mode() Mode { return s.config.Mode }

// A Request is an HTTP request to an allowed host, with the settings that are current.
type Request struct {
	*http.Request
	Policy *auth.Policy
	// Provider is nil if none is set.
	Provider *Provider
}

// A Reply is an HTTP reply. Its Body is nil if there is none.
type Reply struct {
	Status int
	Header http.Header
	Body   []byte
}

// A Route is an endpoint's handlers, by method.
type Route map[string]func(context.Context, *Request) Reply

// Routes returns the endpoints, by path.
func (s *Server) Routes() map[string]Route {
	routes := map[string]Route{
		ResourceMetadataPath:                {http.MethodGet: s.resourceMetadata},
		ResourceMetadataPath + ResourcePath: {http.MethodGet: s.resourceMetadata},
		ServerMetadataPath:                  {http.MethodGet: s.serverMetadata},
		RegisterPath:                        {http.MethodPost: s.forProgram(s.register)},
		TokenPath:                           {http.MethodPost: s.forProgram(s.token)},
		RevokePath:                          {http.MethodPost: s.forProgram(s.revoke)},
		AuthorizePath:                       {http.MethodGet: s.forPerson(s.authorize), http.MethodPost: s.forPerson(s.consent)},
	}
	if s.config.Mode == OIDC {
		routes[CallbackPath] = Route{http.MethodGet: s.forPerson(s.callback)}
	}
	return routes
}

// A refusal is an error for the caller to see. It never quotes a code or a token.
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

// forProgram answers an endpoint's errors in JSON.
func (s *Server) forProgram(handle endpoint) func(context.Context, *Request) Reply {
	return s.answering(handle, func(refused *refusal) Reply {
		return jsonReply(refused.status, map[string]string{"error": refused.code, "error_description": refused.text})
	})
}

// forPerson answers an endpoint's errors with a page.
func (s *Server) forPerson(handle endpoint) func(context.Context, *Request) Reply {
	return s.answering(handle, errorPage)
}

func (s *Server) answering(handle endpoint, show func(*refusal) Reply) func(context.Context, *Request) Reply {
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
			refused = unavailable("The server cannot sign anyone in just now. Try again in a minute, and tell its operator if this goes on.")
		}
		s.logRefusal(ctx, refused)
		return show(refused)
	}
}

func (s *Server) logRefusal(ctx context.Context, refused *refusal) {
	s.config.Log.Refusal(ctx, refused.status, "sign-in: "+refused.code)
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
