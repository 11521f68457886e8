package signin

import (
	"net/http"
	"net/url"
	"strings"
	"testing"

	"foura-mcp/test/e2e/clients/launch"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

const providerSecret = "the-provider's+secret"

// deployWithProvider starts oidc-provider, which gives the address in "userinfo" or in the "id_token", and a server that uses it.
func deployWithProvider(t *testing.T, deploy func(...string) *deployment, addressIn string) *deployment {
	provider := startNode(t, "provider.mjs", "foura", providerSecret, addressIn)
	d := deploy("FOURA_MCP_SIGN_IN=oidc", "FOURA_MCP_SIGN_IN_ALLOWED=Team.test, guest@other.test", "FOURA_MCP_BUDGET=100/day",
		"FOURA_MCP_OIDC="+provider.line("http://")+" foura "+providerSecret)
	provider.say(d.app().Issuer + "/oidc/callback")
	provider.line("ready")
	return d
}

// logIn consents, signs in at the provider, and returns the link by which that sends the browser back.
func logIn(t *testing.T, app *oauthclient.Client, login string) string {
	t.Helper()
	answer := app.Approve(app.Link(), "").Want(t, http.StatusSeeOther, "code_challenge=", "nonce=")
	if answer.Sent("resource") != "" {
		t.Error("the provider was sent a resource")
	}
	at := new(url.URL)
	for prompts := []string{"login", "consent"}; answer.Status == http.StatusSeeOther; {
		at, _ = at.Parse(answer.Header.Get("Location")) // The provider's links are well formed.
		switch {
		case strings.HasPrefix(at.String(), app.Issuer+"/"):
			return at.String()
		case strings.HasPrefix(at.Path, "/interaction/"):
			answer = app.Post(at.String(), oauthclient.Form("prompt", prompts[0], "login", login, "password", "any"))
			prompts = prompts[1:]
		default:
			answer = app.Get(at.String())
		}
	}
	t.Fatalf("the provider answered %v", answer)
	return ""
}

func TestIdentityProvider(t *testing.T) {
	onEach(t, func(t *testing.T, deploy func(...string) *deployment) {
		d := deployWithProvider(t, deploy, "id_token")
		signIn := func(login string) oauthclient.Answer {
			app := d.app()
			return app.Get(logIn(t, app, login))
		}
		for login, reason := range map[string]string{
			"unverified@team.test": "no verified email address", "stranger@other.test": "not on this server",
			"ana@sub.team.test": "not on this server", "ana@team.test@other.test": "not on this server",
		} {
			signIn(login).Want(t, http.StatusForbidden, reason)
		}
		d.run("token", "set", "guest@other.test", "--block-sites", harness.PublicIP)
		guest := d.app()
		limited := guest.Exchange(guest.Get(logIn(t, guest, "guest@other.test")).Sent("code")).WantTokens(t)
		d.As(limited.AccessToken).Call("foura_single", storing).Fails("ssrf_blocked")
		if list := d.run("token", "list"); strings.Count(list, "guest@other.test") != 1 {
			t.Errorf("the address and its account are not one person:\n%s", list)
		}

		// The provider's answer counts only in the browser that consented, and only once.
		app := d.app()
		callback := logIn(t, app, "Ana@team.test")
		d.app().Get(callback).Want(t, http.StatusForbidden, "another browser")
		code := app.Get(callback).Want(t, http.StatusSeeOther, app.Redirect, "iss=").Sent("code")
		app.Get(callback).Want(t, http.StatusForbidden, "could not be confirmed")
		unanswered := app.Get(app.Link()).Request()
		app.Get(app.Issuer+"/oidc/callback?"+oauthclient.Form("state", unanswered, "code", "x")).Want(t, http.StatusBadRequest, "expired")
		state := app.Allow(unanswered, "").Sent("state")
		app.Get(app.Issuer+"/oidc/callback?"+oauthclient.Form("state", state, "error", "access_denied")).Want(t, http.StatusSeeOther, "error=access_denied")

		tokens := app.Refresh(app.Exchange(code).WantTokens(t).RefreshToken).WantTokens(t)
		if result := d.As(tokens.AccessToken).Call("foura_single", storing).OK(); !result.Has("budget_left") {
			t.Error("the person did not get the default budget")
		}
		launch.Until(t, "the usage is recorded", func() bool { return strings.Contains(d.run("usage"), "ana@team.test") })
		d.run("token", "set", "ana@team.test", "--rate", "7")
		if list := d.run("token", "list"); !strings.Contains(list, "ana@team.test") || !strings.Contains(list, "sign-in") || strings.Contains(list, "stranger") {
			t.Errorf("token list gave:\n%s", list)
		}
		d.run("token", "revoke", "ana@team.test")
		signIn("Ana@team.test").Want(t, http.StatusForbidden, "Your access is revoked")
		launch.Until(t, "the grant ends", func() bool { return app.Ping(tokens.AccessToken).Status == http.StatusUnauthorized })
	})
}
