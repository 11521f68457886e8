package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/modelcontextprotocol/go-sdk/oauthex"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/version"
)

const (
	longestName = 60
	// maxRedirectBytes bounds a client's redirects together, since its id carries them in every link.
	maxRedirectBytes = 1024
)

// A client is an app that asks for access.
type client struct {
	Name      string   `json:"n,omitempty"`
	Redirects []string `json:"r"`
}

// clientIDs carry the whole registration, so that registering stores nothing.
const clientIDs signed[client] = "client"

var loopbackCallbacks = []string{"http://localhost/callback", "http://127.0.0.1/callback"}

// knownClients stand in for metadata documents, since some of their hosts turn away requests from data centres.
var knownClients = map[string]client{
	"https://claude.ai/oauth/mcp-oauth-client-metadata":   {"Claude", []string{claudeRedirect, claudeComRedirect}},
	"https://claude.ai/oauth/claude-code-client-metadata": {"Claude Code", loopbackCallbacks},
	"https://chatgpt.com/oauth/codex/client.json":         {"Codex", loopbackCallbacks},
	"https://chatgpt.com/oauth/client.json":               {"ChatGPT", []string{chatGPTRedirect}},
	"https://vscode.dev/oauth/client-metadata.json":       {"Visual Studio Code", []string{"http://127.0.0.1/", vsCodeRedirect}},
}

func (c client) hasRedirect(redirect string) bool {
	return slices.ContainsFunc(c.Redirects, func(registered string) bool { return sameRedirect(registered, redirect) })
}

// register is dynamic client registration (RFC 7591). Every client is a public one, whatever it asks for.
func (s *Server) register(_ context.Context, r *Request, key signingKey) (Reply, error) {
	var asked oauthex.ClientRegistrationMetadata
	if err := json.NewDecoder(r.Body).Decode(&asked); err != nil {
		return Reply{}, refuse("invalid_client_metadata", "The registration must be a JSON object of at most 64 KiB, with a list of redirect_uris.")
	}
	if len(asked.RedirectURIs) == 0 {
		return Reply{}, refuse("invalid_redirect_uri", "The registration must list its redirect_uris.")
	}
	first := asked.RedirectURIs[0]
	// Editors register several addresses at once and use one, so an unknown one need not stop the others.
	redirects := slices.DeleteFunc(asked.RedirectURIs, func(address string) bool { return !s.allowsRedirect(address) })
	if len(redirects) == 0 {
		return Reply{}, refuseRedirect(first)
	}
	if len(strings.Join(redirects, "")) > maxRedirectBytes {
		return Reply{}, refuse("invalid_redirect_uri", fmt.Sprintf("The redirect_uris must be at most %d bytes together.", maxRedirectBytes))
	}
	registered := client{Name: plainName(asked.ClientName), Redirects: redirects}
	return jsonReply(http.StatusCreated, &oauthex.ClientRegistrationResponse{
		ClientID:         clientIDs.sign(key, registered, time.Time{}),
		ClientIDIssuedAt: time.Now(),
		ClientRegistrationMetadata: oauthex.ClientRegistrationMetadata{
			ClientName:              registered.Name,
			RedirectURIs:            redirects,
			TokenEndpointAuthMethod: publicClient,
			GrantTypes:              []string{codeGrant, refreshGrant},
			ResponseTypes:           []string{codeResponse},
		},
	}), nil
}

// plainName makes a name one short line, without the invisible characters that could reorder the text around it.
// It returns "" for one that shows nothing. A long one loses its middle, since a false name differs at its end.
func plainName(name string) string {
	const blankBraille = '\u2800'
	name = strings.Map(func(r rune) rune {
		switch {
		case unicode.IsSpace(r) || r == blankBraille:
			return ' '
		case isInvisible(r):
			return -1
		}
		return r
	}, name)
	if !strings.ContainsFunc(name, func(r rune) bool { return r != ' ' && !unicode.IsMark(r) }) {
		return ""
	}
	letters := []rune(strings.Join(strings.Fields(name), " "))
	if len(letters) > longestName {
		letters = slices.Replace(letters, longestName/2-1, len(letters)-longestName/2, '…')
	}
	return string(letters)
}

func isInvisible(r rune) bool {
	return !unicode.IsGraphic(r) || unicode.Is(unicode.Other_Default_Ignorable_Code_Point, r)
}

// refuseRedirect names the address, since the operator needs it in full to allow it.
func refuseRedirect(address string) *refusal {
	return refuse("invalid_redirect_uri", fmt.Sprintf("The app wants your access sent to %q, which this server does not allow. If you trust the app, "+
		"ask the person who runs this server to add that address to SignInRedirects (FOURA_MCP_SIGN_IN_REDIRECTS).", chars.Clip(address, longestURL)))
}

// findClient returns the client with an id, provided that the redirect is its own and is allowed.
func (s *Server) findClient(ctx context.Context, key signingKey, id, redirect string) (client, error) {
	if _, isURL := parseAbsolute(redirect); id == "" || !isURL {
		return client{}, refuse("invalid_request", "This link is incomplete or damaged. "+startAgain)
	}
	if !s.allowsRedirect(redirect) {
		return client{}, refuseRedirect(redirect)
	}
	// If a known client has changed its addresses, its document will say so.
	if knownClients[id].hasRedirect(redirect) {
		return knownClients[id], nil
	}
	found, ok := clientIDs.verify(key, id)
	if !ok && !isDocumentURL(id) {
		return client{}, refuse("invalid_client", "This server does not know the app. Remove this server from the app, and add it again.")
	}
	if !ok {
		var err error
		found, err = s.fetchDocument(ctx, id)
		if err != nil {
			// The cause would tell a stranger which names exist on the server's network.
			s.config.Log.Warn("a client's metadata document cannot be used", "host", hostOf(id), "error", err)
			return client{}, refuse("invalid_client", "The app's description at "+hostOf(id)+" cannot be used. "+
				"Try again in a minute. If this goes on, the person who runs this server can find the reason in its log.")
		}
	}
	if !found.hasRedirect(redirect) {
		return client{}, refuse("invalid_redirect_uri", "This link would send your access to an address that is not the app's own. "+startAgain)
	}
	return found, nil
}

const documentTimeout = 5 * time.Second

func isDocumentURL(id string) bool {
	u, ok := parseAbsolute(id)
	return ok && u.Scheme == "https" && u.Hostname() != "" && len(u.Path) > 1 && path.Clean(u.Path) == strings.TrimSuffix(u.Path, "/")
}

// fetchDocument reads a client ID metadata document. It follows no redirect.
func (s *Server) fetchDocument(ctx context.Context, address string) (client, error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return client{}, errors.New("its address is not valid")
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", version.Name+"/"+version.Number)
	response, err := s.config.Guarded.RoundTrip(request)
	if err != nil {
		return client{}, err
	}
	defer response.Body.Close()

	var document struct {
		ID        string   `json:"client_id"`
		Name      string   `json:"client_name"`
		Redirects []string `json:"redirect_uris"`
		// ChatGPT prefers a method that needs a key, but supports none too.
		PreferredMethod string   `json:"token_endpoint_auth_method"`
		Methods         []string `json:"token_endpoint_auth_methods_supported"`
	}
	switch {
	case response.StatusCode != http.StatusOK:
		return client{}, fmt.Errorf("its host answered with status %d", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxBodyBytes)).Decode(&document) != nil:
		return client{}, errors.New("it is not a JSON object of at most 64 KiB")
	case document.ID != address:
		return client{}, errors.New("its client_id is not its own address")
	case document.PreferredMethod != "" && !slices.Contains(append(document.Methods, document.PreferredMethod), publicClient):
		return client{}, errors.New("it does not offer the authentication method none")
	}
	return client{Name: plainName(document.Name), Redirects: document.Redirects}, nil
}
