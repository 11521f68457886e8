package signin

import (
	"encoding/base64"
	"encoding/json"
	"log/slog"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/oauth2"

	"foura-mcp/shared/auth"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

// wantOnBoth uses each access token twice, which reaches both instances of the function.
func wantOnBoth(t *testing.T, app *oauthclient.Client, status int, grants ...oauthclient.Answer) {
	t.Helper()
	for _, tokens := range grants {
		app.Ping(tokens.AccessToken).Want(t, status)
		app.Ping(tokens.AccessToken).Want(t, status)
	}
}

func newCode(t *testing.T, app *oauthclient.Client) string {
	t.Helper()
	return app.Approve(app.Link(), harness.Token).Want(t, http.StatusSeeOther, "code=").Sent("code")
}

// race sends the same request several times at once.
func race(send func() oauthclient.Answer) []oauthclient.Answer {
	answers := make([]oauthclient.Answer, 8)
	var group sync.WaitGroup
	for i := range answers {
		group.Go(func() { answers[i] = send() })
	}
	group.Wait()
	return answers
}

func TestCodes(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		app, other := d.app(), d.app()
		other.Register("Another app")
		code := newCode(t, app)
		app.Exchange(code, "code_verifier", oauth2.GenerateVerifier()).WantInvalidGrant(t, "code_verifier")
		app.Exchange(code, "code_verifier", "").WantInvalidGrant(t, "code_verifier")
		app.Exchange(code, "code_verifier", oauth2.S256ChallengeFromVerifier(app.Verifier)).WantInvalidGrant(t, "code_verifier")
		app.Exchange(code, "client_id", other.ID).WantInvalidGrant(t, "another client_id")
		app.Exchange(code, "redirect_uri", "http://127.0.0.1:2/callback").WantInvalidGrant(t, "another redirect_uri")
		app.Exchange(code, "resource", "https://other.test/mcp").Want(t, http.StatusBadRequest, "invalid_target")
		app.Exchange(code, "grant_type", "password").Want(t, http.StatusBadRequest, "unsupported_grant_type")
		app.Ping(code).Want(t, http.StatusUnauthorized)

		tokens := app.Exchange(code, "resource", "").WantTokens(t)
		app.Exchange(code).WantInvalidGrant(t, "used before")
		app.Refresh(tokens.RefreshToken).WantInvalidGrant(t, "has ended")
		wantOnBoth(t, app, http.StatusUnauthorized, tokens)

		code = newCode(t, app)
		winners := 0
		for _, answer := range race(func() oauthclient.Answer { return app.Exchange(code) }) {
			if answer.Status == http.StatusOK {
				winners++
			} else {
				answer.WantInvalidGrant(t)
			}
		}
		if winners != 1 {
			t.Errorf("%d racing requests got tokens for one code", winners)
		}
	})
}

func TestAuthorizationRequests(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		app := d.app()
		// The client hears of these mistakes.
		for wantedError, changes := range map[string][][]string{
			"invalid_target":            {{"resource", "https://other.test/mcp"}, {"resource", app.Issuer + "/other"}},
			"invalid_request":           {{"code_challenge", ""}, {"code_challenge_method", "plain"}, {"code_challenge_method", ""}},
			"unsupported_response_type": {{"response_type", "token"}},
		} {
			for _, change := range changes {
				answer := app.Get(app.Link(change...)).Want(t, http.StatusSeeOther, app.Redirect+"?")
				if answer.Sent("error") != wantedError || answer.Sent("iss") != app.Issuer || answer.Sent("state") != oauthclient.State {
					t.Errorf("%q gave %v, want %s with iss and state", change, answer, wantedError)
				}
			}
		}
		// After these, there is nowhere safe to redirect to.
		app.Get(app.Link("redirect_uri", "https://other.test/callback")).Want(t, http.StatusBadRequest, "does not allow")
		app.Get(app.Link("redirect_uri", "http://127.0.0.1:1/elsewhere")).Want(t, http.StatusBadRequest, "not the app&#39;s own")
		app.Get(app.Link("redirect_uri", "https://claude.ai/api/mcp/auth_callback")).Want(t, http.StatusBadRequest, "not the app&#39;s own")
		app.Get(app.Link("client_id", app.ID+"x")).Want(t, http.StatusBadRequest, "does not know the app")
		app.Get(app.Link()+"&redirect_uri=https://other.test/").Want(t, http.StatusBadRequest, "twice")
		app.Get(app.Link("redirect_uri", "http://127.0.0.1:2/callback", "resource", "")).Want(t, http.StatusOK)

		// The operator learns which address to allow.
		app.Redirect = "https://foreign.test/callback"
		app.Register("Foreign").Want(t, http.StatusBadRequest, "invalid_redirect_uri", app.Redirect, "FOURA_MCP_SIGN_IN_REDIRECTS")
		d.waitForLog(app.Redirect)
	})
}

func TestForgedForms(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		app, forger := d.app(), d.app()
		request, forgers := app.Get(app.Link()).Request(), forger.Get(forger.Link()).Request()
		form := oauthclient.Form("request", request, "secret", harness.Token, "answer", "allow")

		app.Allow(forgers, harness.Token).Want(t, http.StatusForbidden, "another browser")
		d.app().Allow(request, harness.Token).Want(t, http.StatusForbidden, "blocks cookies")
		payload, _, _ := strings.Cut(request, ".")
		_, signature, _ := strings.Cut(forgers, ".")
		for _, forged := range []string{"", payload, payload + "." + signature, app.ID} {
			app.Allow(forged, harness.Token).Want(t, http.StatusBadRequest, "expired")
		}
		for _, origin := range []string{"https://claude.ai", "http://127.0.0.1:1", "null"} {
			app.Post(app.Issuer+"/authorize", form, "Origin", origin).Want(t, http.StatusForbidden, "not sent from")
		}
		app.Allow(request, "guess").Want(t, http.StatusForbidden, "not known here", request)
		app.Post(app.Issuer+"/authorize", oauthclient.Form("request", request, "secret", harness.Token, "answer", "cancel")).
			Want(t, http.StatusSeeOther, "error=access_denied", "iss=")

		// A second tab does not spoil the first.
		app.Get(app.Link())
		app.Allow(request, " Bearer "+harness.Token+"\r\n").Want(t, http.StatusSeeOther, "code=")
	})
}

// carried returns the grant's ID and secret, which a token's holder can read.
func carried(t *testing.T, token string) (id, secret string) {
	t.Helper()
	payload, _, _ := strings.Cut(strings.TrimPrefix(token, "fmcp_refresh_"), ".")
	var contents struct{ V struct{ G, S string } }
	text, err := base64.RawURLEncoding.DecodeString(payload)
	if err != nil || json.Unmarshal(text, &contents) != nil || contents.V.G == "" || contents.V.S == "" {
		t.Fatalf("cannot read the token %q", token)
	}
	return contents.V.G, contents.V.S
}

func TestRefreshTokens(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		app := d.app()
		first := app.SignIn(harness.Token).WantTokens(t)
		app.Refresh(first.RefreshToken, "client_id", "another").WantInvalidGrant(t)
		app.Refresh(first.RefreshToken, "resource", "https://other.test/mcp").Want(t, http.StatusBadRequest, "invalid_target")
		app.Refresh(first.AccessToken).WantInvalidGrant(t)
		app.Ping(first.RefreshToken).Want(t, http.StatusUnauthorized)
		app.SignIn(first.AccessToken).Want(t, http.StatusForbidden, "not known here")

		answers := race(func() oauthclient.Answer { return app.Refresh(first.RefreshToken) })
		second := answers[0]
		for _, answer := range answers {
			if answer.WantTokens(t).RefreshToken != second.RefreshToken || answer.RefreshToken == first.RefreshToken {
				t.Fatal("racing refreshes must all get the same, new refresh token")
			}
		}
		wantOnBoth(t, app, http.StatusOK, second)

		// The ten minutes are moved, not waited for.
		id, secret := carried(t, first.RefreshToken)
		_, err := auth.NewDirectory(d.store, slog.Default()).UpdateGrant(t.Context(), id, func(grant *auth.Grant) error {
			grant.Rotations[0] = grant.Rotations[0].Add(-10 * time.Minute)
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		app.Refresh(first.RefreshToken).WantInvalidGrant(t, "used before")
		app.Refresh(second.RefreshToken).WantInvalidGrant(t, "has ended")
		wantOnBoth(t, app, http.StatusUnauthorized, second)

		d.waitForLog("used again")
		_, signature, _ := strings.Cut(second.AccessToken, ".")
		d.wantNowhere(secret, signature, app.Verifier)
		if !strings.Contains(d.written(), id) {
			t.Error("the test does not see what the state is given")
		}
	})
}

func TestADocumentAtAPrivateAddressIsNotFetched(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		var connections atomic.Int64
		host := httptest.NewUnstartedServer(http.NotFoundHandler())
		host.Config.ConnState = func(net.Conn, http.ConnState) { connections.Add(1) }
		host.StartTLS()
		defer host.Close()
		// What the built-in engine may reach is still closed to strangers.
		d := deploy("FOURA_MCP_BACKEND=direct", "FOURA_MCP_ALLOWED_NETWORKS=127.0.0.1")
		app := d.app()
		for _, origin := range []string{host.URL, strings.Replace(host.URL, "127.0.0.1", "localhost", 1)} {
			app.ID = origin + "/client.json"
			app.Get(app.Link()).Want(t, http.StatusBadRequest, "cannot be used")
		}
		d.waitForLog("private or reserved address")
		if connections.Load() != 0 {
			t.Error("the server connected to the private address")
		}
	})
}

func TestInvitations(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		invitation, app := d.invite("ana", "--block-sites", harness.PublicIP), d.app()
		app.Ping(invitation).Want(t, http.StatusUnauthorized)
		app.SignIn(invitation[:len(invitation)-1]).Want(t, http.StatusForbidden, "incomplete")

		request := app.Get(app.Link()).Request()
		app.Allow(request, invitation[:40]+"\n "+invitation[40:]).Want(t, http.StatusSeeOther, "code=")
		secondClick := app.Allow(request, invitation).Want(t, http.StatusSeeOther, "code=")
		d.As(app.Exchange(secondClick.Sent("code")).WantTokens(t).AccessToken).Call("foura_single", storing).Fails("ssrf_blocked")
		d.app().SignIn(invitation).Want(t, http.StatusForbidden, "has been used")

		invitation = d.invite("tester")
		var winners []oauthclient.Answer
		for _, answer := range race(func() oauthclient.Answer { return d.app().SignIn(invitation) }) {
			if !strings.Contains(answer.Body, "has been used") {
				winners = append(winners, answer.WantTokens(t))
			}
		}
		if len(winners) != 1 {
			t.Fatalf("%d browsers used one invitation", len(winners))
		}
		// The grant is the token's person, and nobody else.
		read := `{"uri":"` + d.Call("foura_single", storing).OK().Get("offloaded_resource_uri") + `"}`
		if answer := d.As(winners[0].AccessToken).Request("resources/read", read); !strings.Contains(answer.Body, pageText) {
			t.Errorf("the person cannot read their token's page: %.300s", answer.Body)
		}
		if answer := d.As(app.SignIn(harness.OtherToken).WantTokens(t).AccessToken).Request("resources/read", read); answer.Error == nil {
			t.Error("someone else can read it")
		}
	})
}

func TestDiscovery(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deploy()
		app := d.app()
		name, other := "WWW-Authenticate", "x-amzn-Remapped-www-authenticate"
		if len(d.servers) > 1 {
			name, other = other, name
		}
		header := app.Ping("unknown").Want(t, http.StatusUnauthorized, "Sign in with OAuth").Header
		wanted := `Bearer realm="foura-mcp", resource_metadata="` + app.Issuer + `/.well-known/oauth-protected-resource/mcp", error="invalid_token"`
		if header.Get(name) != wanted || header.Get(other) != "" {
			t.Errorf("the 401 has %v", header)
		}
		if output := d.run("doctor", d.URL); !strings.Contains(output, "on; discovery") {
			t.Errorf("doctor said:\n%s", output)
		}
	})
}
