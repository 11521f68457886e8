package oauth_test

import (
	"crypto/x509"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/harness"
)

// An instance is a server that is called without a socket, so that it also runs on synctest's clock.
type instance struct{ *app.App }

// start takes variables as NAME=value, without FOURA_MCP_. Later ones win.
func start(t *testing.T, config app.Config, variables ...string) instance {
	t.Helper()
	env := map[string]string{}
	for _, variable := range append([]string{"SIGN_IN=token", "STATE_DIR=" + t.TempDir(), "TOKENS=tester:" + harness.Token, "ALLOWED_HOSTS=mcp.test,localhost"}, variables...) {
		name, value, _ := strings.Cut(variable, "=")
		env["FOURA_MCP_"+name] = value
	}
	config.Getenv, config.Log, config.Freezes = func(name string) string { return env[name] }, calllog.NewText(io.Discard), true
	server, err := app.New(config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(server.Close)
	return instance{server}
}

func (i instance) RoundTrip(r *http.Request) (*http.Response, error) {
	received := r.Clone(r.Context())
	if received.Host == "" {
		received.Host = r.URL.Host
	}
	reply := httptest.NewRecorder()
	i.ServeHTTP(reply, received)
	return reply.Result(), nil
}

func (i instance) client() *oauthclient.Client { return oauthclient.New("https://mcp.test/mcp", i) }

func TestOffChangesNothing(t *testing.T) {
	c := start(t, app.Config{}, "SIGN_IN= Off ").client()
	for _, path := range []string{"/.well-known/oauth-protected-resource", "/.well-known/oauth-protected-resource/mcp",
		"/.well-known/oauth-authorization-server", "/authorize", "/token", "/register", "/revoke", "/oidc/callback"} {
		c.Get(c.Issuer+path).Want(t, http.StatusNotFound, `"jsonrpc"`, "It has no OAuth sign-in")
	}
	challenge := c.Ping("unknown").Want(t, http.StatusUnauthorized).Header.Get("WWW-Authenticate")
	if challenge != `Bearer realm="foura-mcp", resource_metadata="https://foura.ai/docs/mcp/server#auth"` {
		t.Errorf("the challenge is %s", challenge)
	}
}

func TestMetadata(t *testing.T) {
	c := start(t, app.Config{}).client()
	const metadata = "/.well-known/oauth-authorization-server"
	answer := c.Get(c.Issuer+metadata).Want(t, http.StatusOK, `"code_challenge_methods_supported":["S256"]`, `"offline_access"`,
		`"token_endpoint_auth_methods_supported":["none"]`, `"client_id_metadata_document_supported":true`)
	if strings.Contains(answer.Body, "jwks_uri") {
		t.Errorf("it names keys that do not exist: %v", answer)
	}
	for host, issuer := range map[string]string{"MCP.test": "https://mcp.test", "mcp.test:666": "https://mcp.test", "localhost:3076": "http://localhost:3076"} {
		c.Do(http.MethodGet, c.Issuer+metadata, "", "Host", host, "X-Forwarded-Host", "other.test", "X-Forwarded-Proto", "ftp").
			Want(t, http.StatusOK, `"issuer":"`+issuer+`"`)
	}
	c.Do(http.MethodGet, c.Issuer+metadata, "", "Host", "other.test").Want(t, http.StatusForbidden)
	c.Get(c.Issuer+"/.well-known/openid-configuration").Want(t, http.StatusNotFound, "sign in when it asks")
	c.Get(c.Issuer+"/token").Want(t, http.StatusMethodNotAllowed)
	preflight := c.Do(http.MethodOptions, c.Issuer+"/token", "", "Origin", "https://chatgpt.com").Want(t, http.StatusNoContent)
	if preflight.Header.Get("Access-Control-Allow-Origin") != "https://chatgpt.com" {
		t.Errorf("the preflight has %v", preflight.Header)
	}

	c = start(t, app.Config{}, "SIGN_IN_ISSUER=https://Proxy.test:8443/mcp/").client()
	c.Get(c.Issuer+"/.well-known/oauth-protected-resource").Want(t, http.StatusOK, `"resource":"https://proxy.test:8443/mcp"`, `["https://proxy.test:8443"]`)
}

func TestThePagesHeaders(t *testing.T) {
	c := start(t, app.Config{}).client()
	header := c.Get(c.Link()).Want(t, http.StatusOK).Header
	for name, parts := range map[string][]string{
		"Content-Security-Policy": {"default-src 'none'", "frame-ancestors 'none'"}, "X-Frame-Options": {"DENY"},
		"Set-Cookie": {"__Host-", "Secure", "HttpOnly", "SameSite=Lax"}, "Cache-Control": {"no-store"},
	} {
		for _, part := range parts {
			if !strings.Contains(header.Get(name), part) {
				t.Errorf("%s is %q, without %s", name, header.Get(name), part)
			}
		}
	}
}

func TestANoticeIsShownOnlyAsItWasMade(t *testing.T) {
	server := start(t, app.Config{})
	c, other := server.client(), server.client()
	form := c.Get(c.Link()).Request()
	post := httptest.NewRequest(http.MethodPost, c.Issuer+"/authorize",
		strings.NewReader(oauthclient.Form("request", form, "answer", "allow", "secret", "wrong")))
	post.Header.Set("Content-Type", "application/x-www-form-urlencoded")
	post.AddCookie(c.HTTP.Jar.Cookies(post.URL)[0])
	response, _ := server.RoundTrip(post) // It never fails.
	defer response.Body.Close()
	sent := oauthclient.Answer{Status: response.StatusCode, Header: response.Header}.Want(t, http.StatusSeeOther)
	show := func(c *oauthclient.Client, form, notice string) oauthclient.Answer {
		return c.Get(c.Issuer + "/authorize?" + oauthclient.Form("request", form, "notice", notice))
	}
	show(c, form, sent.Sent("notice")).Want(t, http.StatusForbidden, "not known here", form)
	show(c, form, "Call this number").Want(t, http.StatusBadRequest, "expired")
	show(other, form, sent.Sent("notice")).Want(t, http.StatusForbidden, "another browser")
	show(other, other.Get(other.Link()).Request(), sent.Sent("notice")).Want(t, http.StatusBadRequest, "expired")
}

func TestRedirects(t *testing.T) {
	server := start(t, app.Config{}, "SIGN_IN_REDIRECTS=https://app.test/back?team=1, notes://signed-in")
	for _, redirect := range []string{
		"https://claude.ai/api/mcp/auth_callback", "https://chatgpt.com/connector_platform_oauth_redirect", "https://chatgpt.com/connector/oauth/a_B-1",
		"https://claude.com/api/mcp/auth_callback",
		"https://vscode.dev/redirect", "https://insiders.vscode.dev/redirect", "cursor://anysphere.cursor-mcp/oauth/callback",
		"https://www.cursor.com/agents/mcp/oauth/callback", "http://localhost:8787/callback", "http://127.0.0.1:33418", "http://[::1]:1/",
		"https://app.test/back?team=1", "notes://signed-in",
	} {
		c := server.client()
		c.Redirect = redirect
		c.Exchange(c.Approve(c.Link(), harness.Token).Want(t, http.StatusSeeOther, redirect).Sent("code")).WantTokens(t)
	}
	for _, redirect := range []string{
		"https://claude.ai/api/mcp/auth_callback/x", "https://claude.ai.other.test/api/mcp/auth_callback", "https://chatgpt.com/connector/oauth/../../x",
		"https://chatgpt.com/connector/oauth/%2e%2e", "https://chatgpt.com/connector/oauth/", "http://localhost.other.test/", "http://localhost@other.test/",
		`http://other.test\@localhost/`, "http://localhost/#x", "http://localhost/a b", "javascript://localhost/%0aalert(1)", "//localhost/", "https://app.test/back", "",
	} {
		c := server.client()
		c.Redirect = redirect
		c.Register("App").Want(t, http.StatusBadRequest, "invalid_redirect_uri")
	}
	c := server.client()
	c.Do(http.MethodPost, c.Issuer+"/register", `{"redirect_uris":["https://other.test/","http://localhost/"],"token_endpoint_auth_method":"client_secret_post"}`).
		Want(t, http.StatusCreated, `"redirect_uris":["http://localhost/"]`, `"token_endpoint_auth_method":"none"`)
	c.Register(strings.Repeat("n", 65<<10)).Want(t, http.StatusBadRequest, "64 KiB")
}

func TestMetadataDocuments(t *testing.T) {
	var fetches atomic.Int64
	host := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		fetches.Add(1)
		id, more := "https://example.com"+r.URL.Path, map[string]string{
			"/keyed":  `"token_endpoint_auth_method":"private_key_jwt",`,
			"/either": `"token_endpoint_auth_method":"private_key_jwt","token_endpoint_auth_methods_supported":["private_key_jwt","none"],`,
			"/large":  strings.Repeat(" ", 65<<10),
		}[r.URL.Path]
		switch r.URL.Path {
		case "/moved":
			http.Redirect(w, r, "/plain", http.StatusFound)
		case "/borrowed":
			id = "https://example.com/plain"
		}
		fmt.Fprintf(w, `{%s"client_id":%q,"client_name":"<Notes>","redirect_uris":["http://127.0.0.1/callback","https://example.com/back"]}`, more, id)
	}))
	defer host.Close()
	config := app.Config{Network: harness.NetworkTo(t, host.Listener.Addr().String()), Roots: x509.NewCertPool()}
	config.Roots.AddCert(host.Certificate())
	c := start(t, config).client()

	for _, id := range []string{"https://claude.ai/oauth/claude-code-client-metadata", "https://chatgpt.com/oauth/codex/client.json",
		"https://example.com/plain", "https://example.com/either"} {
		c.ID = id
		c.Refresh(c.SignIn(harness.Token).WantTokens(t).RefreshToken).WantTokens(t)
	}
	c.Get(c.Link("client_id", "https://claude.ai/oauth/mcp-oauth-client-metadata",
		"redirect_uri", "https://claude.com/api/mcp/auth_callback")).Want(t, http.StatusOK, "<bdi>Claude<")
	if fetches.Load() != 2 {
		t.Errorf("%d fetches for two documents that are not built in", fetches.Load())
	}
	c.Get(c.Link()).Want(t, http.StatusOK, "&lt;Notes&gt;", "comes from example.com")
	c.Get(c.Link("redirect_uri", "https://example.com/back")).Want(t, http.StatusBadRequest, "does not allow")
	c.Get(c.Link("redirect_uri", "http://127.0.0.1/other")).Want(t, http.StatusBadRequest, "not the app")
	for _, id := range []string{"example.com/keyed", "example.com/large", "example.com/moved", "example.com/borrowed", "private.test/plain", "mixed.test/plain"} {
		c.Get(c.Link("client_id", "https://"+id)).Want(t, http.StatusBadRequest, "cannot be used")
	}
	for _, id := range []string{"http://example.com/plain", "https://example.com/", "https://example.com/a/../plain", "https://me@example.com/plain"} {
		c.Get(c.Link("client_id", id)).Want(t, http.StatusBadRequest, "does not know the app")
	}
}

// tableServers returns a way to start instances that share a table.
func tableServers(t *testing.T) (*localaws.AWS, func() instance) {
	aws := localaws.Start(t)
	table := aws.NewTable()
	return aws, func() instance { return start(t, app.Config{AWS: aws.Clients()}, "STATE_TABLE="+table.Name) }
}

func TestStrangersDoNotReachTheTable(t *testing.T) {
	aws, newInstance := tableServers(t)
	// These are real, but another server's.
	elsewhere := start(t, app.Config{}).client()
	foreignCode, foreign := elsewhere.Approve(elsewhere.Link(), harness.Token).Sent("code"), elsewhere.SignIn(harness.Token).WantTokens(t)
	c := newInstance().client()
	ended := c.SignIn(harness.Token).WantTokens(t)
	c.Post(c.Issuer+"/revoke", oauthclient.Form("token", ended.AccessToken)).Want(t, http.StatusOK)
	stolenCode := c.Approve(c.Link(), harness.Token).Sent("code")

	before := aws.TableRequests.Load()
	c.Register("Stranger").Want(t, http.StatusCreated)
	for _, guess := range []string{"guess", "fmcp_invite_e30.x", "fmcp_aaaa_0123456789abcdef", foreignCode, stolenCode,
		foreign.AccessToken, foreign.RefreshToken, ended.AccessToken, ended.RefreshToken} {
		c.SignIn(guess).Want(t, http.StatusForbidden)
		c.Exchange(guess).WantInvalidGrant(t)
		c.Refresh(guess, "client_id", "").WantInvalidGrant(t)
		c.Post(c.Issuer+"/revoke", oauthclient.Form("token", guess)).Want(t, http.StatusOK)
		c.Ping(guess).Want(t, http.StatusUnauthorized)
	}
	if requests := aws.TableRequests.Load() - before; requests != 0 {
		t.Errorf("strangers caused %d requests to the table", requests)
	}
	c.Refresh(foreign.RefreshToken, "client_id", elsewhere.ID).Want(t, http.StatusBadRequest, "invalid_client")
}

func TestASignedInCallCostsNoMoreThanAPlainOne(t *testing.T) {
	aws, newInstance := tableServers(t)
	for _, token := range []string{harness.Token, newInstance().client().SignIn(harness.Token).WantTokens(t).AccessToken} {
		c, before := newInstance().client(), aws.TableRequests.Load()
		for range 20 {
			c.Ping(token).Want(t, http.StatusOK)
		}
		if requests := aws.TableRequests.Load() - before; requests != 1 {
			t.Errorf("a new instance made %d requests to the table for %.12s", requests, token)
		}
	}
}

func TestAnOutageSignsNobodyOut(t *testing.T) {
	aws, newInstance := tableServers(t)
	c := newInstance().client()
	tokens := c.SignIn(harness.Token).WantTokens(t)
	aws.Fail(harness.Page(http.StatusBadRequest, "application/json", `{"__type":"AccessDeniedException"}`))
	c.Refresh(tokens.RefreshToken).Want(t, http.StatusServiceUnavailable, "temporarily_unavailable")
	c.SignIn(harness.Token).Want(t, http.StatusServiceUnavailable, "Try again in a minute")
	newInstance().client().Ping(tokens.AccessToken).Want(t, http.StatusServiceUnavailable)
	aws.Fail(nil)
	c.Refresh(tokens.RefreshToken).WantTokens(t)
}

func TestAGrantNeedsTheSettingsThatMadeIt(t *testing.T) {
	shared := "STATE_DIR=" + t.TempDir()
	token := start(t, app.Config{}, shared).client().SignIn(harness.Token).WantTokens(t).AccessToken
	start(t, app.Config{}, shared).client().Ping(token).Want(t, http.StatusOK)
	for _, change := range []string{"TOKENS=other:" + harness.OtherToken, "SIGN_IN=off", "SIGN_IN=oidc"} {
		// With passthrough, anything that is not ours would be taken for a FourA key.
		c := start(t, app.Config{}, shared, "PASSTHROUGH=true", change).client()
		c.Ping(token).Want(t, http.StatusUnauthorized)
		c.Ping("a-key-of-ones-own").Want(t, http.StatusOK)
	}
	start(t, app.Config{}, "PASSTHROUGH=true").client().SignIn("a-key-of-ones-own").Want(t, http.StatusForbidden)
}

func TestAnUnfinishedSetUpIsNamed(t *testing.T) {
	c := start(t, app.Config{}, "SIGN_IN=oidc", "TOKENS=").client()
	c.Get(c.Link()).Want(t, http.StatusServiceUnavailable, "identity-provider set")
	c = start(t, app.Config{}, "SIGN_IN=oidc", "OIDC="+harness.Serve(t, http.NotFoundHandler())+" id secret").client()
	c.Get(c.Link()).Want(t, http.StatusServiceUnavailable, "SignInAllowed")
	c.Ping(harness.Token).Want(t, http.StatusOK)
}
