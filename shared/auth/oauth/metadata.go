package oauth

import (
	"context"
	"net/http"
	"net/url"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"foura-mcp/shared/base/version"
)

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
