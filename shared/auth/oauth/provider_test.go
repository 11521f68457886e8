package oauth_test

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"foura-mcp/shared/app"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

// A real provider makes no bad ID token, so this one gives back whatever the code is.
func TestBadIDTokens(t *testing.T) {
	var keys [2]*rsa.PrivateKey
	for i := range keys {
		var err error
		keys[i], err = rsa.GenerateKey(rand.Reader, 2048)
		if err != nil {
			t.Fatal(err)
		}
	}
	provider, mux := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: keys[0].Public(), KeyID: "key", Algorithm: oidc.RS256}}}, http.NewServeMux()
	mux.Handle("/", provider)
	mux.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		harness.Page(http.StatusOK, "application/json", fmt.Sprintf(`{"access_token":"unused","id_token":%q}`, r.FormValue("code")))(w, r)
	})
	issuer := harness.Serve(t, mux)
	provider.SetIssuer(issuer)
	c := start(t, app.Config{}, "SIGN_IN=oidc", "SIGN_IN_ALLOWED=team.test", "OIDC="+issuer+" foura secret").client()

	// A later claim replaces an earlier one.
	signIn := func(key *rsa.PrivateKey, claim string) oauthclient.Answer {
		sent := c.Approve(c.Link(), "").Want(t, http.StatusSeeOther, issuer)
		claims := fmt.Sprintf(`{"iss":%q,"aud":"foura","sub":"1","exp":%d,"nonce":%q,"email":"ana@team.test","email_verified":true,%s}`,
			issuer, time.Now().Add(time.Hour).Unix(), sent.Sent("nonce"), claim)
		return c.Get(c.Issuer + "/oidc/callback?" + oauthclient.Form("state", sent.Sent("state"), "code", oidctest.SignIDToken(key, "key", oidc.RS256, claims)))
	}
	const harmless = `"name":"Ana"`
	signIn(keys[0], harmless).Want(t, http.StatusSeeOther, "code=")
	signIn(keys[1], harmless).Want(t, http.StatusForbidden, "could not be confirmed")
	for _, claim := range []string{`"iss":"https://other.test"`, `"aud":"other"`, `"exp":1`, `"nonce":"other"`, `"sub":""`} {
		signIn(keys[0], claim).Want(t, http.StatusForbidden, "could not be confirmed")
	}
}
