package doctor

import (
	"context"
	"encoding/json"
	"fmt"
	"html"
	"net/http"
	"net/url"
	"regexp"
	"slices"
	"strings"

	"github.com/modelcontextprotocol/go-sdk/oauthex"
	"golang.org/x/oauth2"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/server"
)

const (
	renamedChallenge = "x-amzn-Remapped-www-authenticate"
	resourceMetadata = oauth.ResourceMetadataPath + oauth.ResourcePath
)

// challenge also finds out whether sign-in is on, for the checks after it.
func (d *doctor) challenge(ctx context.Context) (string, error) {
	return d.expect(ctx, request{}, "the challenge in WWW-Authenticate or "+renamedChallenge, func(got *reply) (string, bool) {
		detail, challenge := "WWW-Authenticate", got.header.Get("WWW-Authenticate")
		if challenge == "" {
			detail, challenge = "renamed to "+renamedChallenge+", as Function URLs do", got.header.Get(renamedChallenge)
		}
		d.hasSignIn = strings.HasPrefix(challenge, "Bearer ") && strings.HasSuffix(challenge, resourceMetadata+`"`)
		return detail, d.hasSignIn || challenge == server.Challenge
	})
}

// wrongPath asks for what OAuth-minded clients ask for, and this server does not have.
func (d *doctor) wrongPath(ctx context.Context) (string, error) {
	path := oauth.RegisterPath
	if d.hasSignIn {
		path = "/.well-known/openid-configuration"
	}
	return d.refusal(request{path: path}, http.StatusNotFound, "")(ctx)
}

// signIn goes as far as the consent page, the way a client does that never saw the 401's header. It stores nothing on the server.
func (d *doctor) signIn(ctx context.Context) (string, error) {
	if !d.hasSignIn {
		_, err := d.refusal(request{method: http.MethodGet, path: resourceMetadata}, http.StatusNotFound, "")(ctx)
		return "off, so claude.ai and ChatGPT cannot connect", err
	}
	if err := d.discovery(ctx); err != nil {
		return "", err
	}
	const redirect = "http://127.0.0.1/callback"
	var client oauthex.ClientRegistrationResponse
	registration := request{method: http.MethodPost, path: oauth.RegisterPath, body: `{"client_name":"doctor","redirect_uris":["` + redirect + `"]}`}
	if err := d.readJSON(ctx, registration, http.StatusCreated, &client); err != nil {
		return "", err
	}
	query := url.Values{"response_type": {"code"}, "client_id": {client.ClientID}, "redirect_uri": {redirect}, "resource": {d.URL.String()},
		"code_challenge": {oauth2.S256ChallengeFromVerifier(oauth2.GenerateVerifier())}, "code_challenge_method": {"S256"}}
	got, err := d.send(ctx, request{method: http.MethodGet, path: oauth.AuthorizePath + "?" + query.Encode()})
	if err != nil {
		return "", err
	}
	alert := regexp.MustCompile(`role="alert">([^<]+)`).FindSubmatch(got.body)
	switch {
	case alert != nil:
		return "", &problem{"the consent page says: " + html.UnescapeString(string(alert[1])), "Mend what the page names."}
	case got.status != http.StatusOK || got.header.Get("Set-Cookie") == "":
		return "", got.unexpected("the consent page and its cookie")
	}
	return "on; discovery, registration and the consent page work", nil
}

func (d *doctor) discovery(ctx context.Context) error {
	issuer := strings.TrimSuffix(d.URL.String(), oauth.ResourcePath)
	mismatch := func(named string) error {
		return &problem{fmt.Sprintf("the server calls itself %s, and clients refuse that for %s", named, d.URL),
			"Give clients that address, or set SignInIssuer (FOURA_MCP_SIGN_IN_ISSUER) to the origin that they use."}
	}
	for _, path := range []string{resourceMetadata, oauth.ResourceMetadataPath} {
		var resource oauthex.ProtectedResourceMetadata
		if err := d.readJSON(ctx, request{method: http.MethodGet, path: path}, http.StatusOK, &resource); err != nil {
			return err
		}
		if resource.Resource != d.URL.String() || !slices.Equal(resource.AuthorizationServers, []string{issuer}) {
			return mismatch(resource.Resource)
		}
	}
	var metadata oauthex.AuthServerMeta
	if err := d.readJSON(ctx, request{method: http.MethodGet, path: oauth.ServerMetadataPath}, http.StatusOK, &metadata); err != nil {
		return err
	}
	if metadata.Issuer != issuer {
		return mismatch(metadata.Issuer)
	}
	return nil
}

func (d *doctor) readJSON(ctx context.Context, r request, status int, into any) error {
	got, err := d.send(ctx, r)
	if err != nil {
		return err
	}
	if got.status != status || json.Unmarshal(got.body, into) != nil {
		return got.unexpected("JSON from " + r.path)
	}
	return nil
}
