// Package oauth is a small OAuth authorization server, for the MCP clients that are given only a URL.
//
// Everything that it hands out is signed, and the signature is checked before the state is read.
// The state holds only hashes, so a copy of it admits nobody.
package oauth

import (
	"context"
	"net/http"
	"net/url"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/version"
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
		RegisterPath:                        {http.MethodPost: s.withJSONErrors(s.register)},
		TokenPath:                           {http.MethodPost: s.withJSONErrors(s.token)},
		RevokePath:                          {http.MethodPost: s.withJSONErrors(s.revoke)},
		AuthorizePath:                       {http.MethodGet: s.withErrorPage(s.authorize), http.MethodPost: s.withErrorPage(s.consent)},
	}
	if s.config.Mode == OIDC {
		routes[CallbackPath] = Route{http.MethodGet: s.withErrorPage(s.callback)}
	}
	return routes
}

// The values of OAuth's parameters that this server supports.
const (
	codeGrant    = "authorization_code"
	refreshGrant = "refresh_token"
	codeResponse = "code"
	pkceMethod   = "S256"
	publicClient = "none"
)

// issuer returns the server's origin. The request's host is an allowed one, and nothing else in a request is believed.
// Allowed hosts have no port, so a port counts only on loopback, where it cannot lead to another machine.
func (s *Server) issuer(r *Request) string {
	if s.config.Issuer != "" {
		return s.config.Issuer
	}
	origin := &url.URL{Scheme: "http", Host: strings.ToLower(r.Host)}
	if !isLoopback(origin) {
		origin.Scheme, origin.Host = "https", strings.TrimSuffix(origin.Host, ":"+origin.Port())
	}
	return origin.String()
}

// Challenge returns the WWW-Authenticate header of a 401.
func (s *Server) Challenge(r *Request) string {
	challenge := `Bearer realm="` + version.Name + `", resource_metadata="` + s.issuer(r) + ResourceMetadataPath + ResourcePath + `"`
	if r.Header.Get("Authorization") != "" {
		challenge += `, error="invalid_token"`
	}
	return challenge
}

func (s *Server) resourceMetadata(_ context.Context, r *Request) Reply {
	issuer := s.issuer(r)
	return jsonReply(http.StatusOK, oauthex.ProtectedResourceMetadata{
		Resource:               issuer + ResourcePath,
		ResourceName:           version.Name,
		AuthorizationServers:   []string{issuer},
		BearerMethodsSupported: []string{"header"},
	})
}

func (s *Server) serverMetadata(_ context.Context, r *Request) Reply {
	type withoutKeys struct {
		oauthex.AuthServerMeta
		// This hides the SDK's field, which would be written even when it is empty.
		JWKSURI string `json:"jwks_uri,omitempty"`
	}
	issuer := s.issuer(r)
	return jsonReply(http.StatusOK, withoutKeys{AuthServerMeta: oauthex.AuthServerMeta{
		Issuer:                issuer,
		AuthorizationEndpoint: issuer + AuthorizePath,
		TokenEndpoint:         issuer + TokenPath,
		RegistrationEndpoint:  issuer + RegisterPath,
		RevocationEndpoint:    issuer + RevokePath,
		// Some clients expect a refresh token only if they can ask for this scope.
		ScopesSupported:                            []string{"offline_access"},
		ResponseTypesSupported:                     []string{codeResponse},
		ResponseModesSupported:                     []string{"query"},
		GrantTypesSupported:                        []string{codeGrant, refreshGrant},
		CodeChallengeMethodsSupported:              []string{pkceMethod},
		TokenEndpointAuthMethodsSupported:          []string{publicClient},
		RevocationEndpointAuthMethodsSupported:     []string{publicClient},
		ClientIDMetadataDocumentSupported:          true,
		AuthorizationResponseIssParameterSupported: true,
	}})
}
