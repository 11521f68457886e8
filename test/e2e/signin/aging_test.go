package signin

import (
	"net/http"
	"testing"
	"time"

	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

// This file's name sorts first, so that the other tests run while this one waits.
func TestAfterAMinute(t *testing.T) {
	var checks []func()
	for _, start := range deployments {
		d := newDeployment(t, start)
		app := d.app()
		code := newCode(t, app)
		kept, givenUp := app.SignIn(harness.Token).WantTokens(t), app.SignIn(harness.Token).WantTokens(t)
		revoked, unused := app.SignIn(d.invite("ana")).WantTokens(t), d.invite("ana")
		wantOnBoth(t, app, http.StatusOK, kept, givenUp, revoked)
		signedOut, stray := app.SignIn(d.invite("bo")).WantTokens(t), d.invite("bo")
		wantOnBoth(t, app, http.StatusOK, signedOut)
		d.run("token", "sign-out", "bo")
		app.SignIn(stray).Want(t, http.StatusForbidden, "withdrawn")
		d.run("token", "revoke", "ana")
		app.Post(app.Issuer+"/revoke", oauthclient.Form("token", givenUp.RefreshToken)).Want(t, http.StatusOK)

		checks = append(checks, func() {
			app.Exchange(code).WantInvalidGrant(t, "more than a minute old")
			wantOnBoth(t, app, http.StatusUnauthorized, revoked, givenUp, signedOut)
			app.Refresh(signedOut.RefreshToken).WantInvalidGrant(t)
			app.Refresh(revoked.RefreshToken).WantInvalidGrant(t)
			app.Refresh(givenUp.RefreshToken).WantInvalidGrant(t)
			app.SignIn(unused).Want(t, http.StatusForbidden, "Your access is revoked")
			wantOnBoth(t, app, http.StatusOK, kept)
		})
	}
	due := time.Now().Add(time.Minute)
	t.Parallel()
	time.Sleep(time.Until(due))
	for _, check := range checks {
		check()
	}
}
