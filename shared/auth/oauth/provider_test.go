package oauth_test

import (
	"crypto/rand"
	"crypto/rsa"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/coreos/go-oidc/v3/oidc"
	"github.com/coreos/go-oidc/v3/oidc/oidctest"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

const google = "https://accounts.google.com"

var providerKey = sync.OnceValues(func() (*rsa.PrivateKey, error) { return rsa.GenerateKey(rand.Reader, 2048) })

// inProcess answers requests to any address without a socket.
type inProcess func(http.ResponseWriter, *http.Request)

func (handle inProcess) RoundTrip(r *http.Request) (*http.Response, error) {
	reply := httptest.NewRecorder()
	handle(reply, r)
	return reply.Result(), nil
}

// A federation is a server and a stand-in provider that has a real issuer's name, and gives the code back as the ID token.
type federation struct {
	*oauthclient.Client
	t         *testing.T
	key       *rsa.PrivateKey
	issuer    string
	allowed   oauth.Allowlist
	directory *auth.Directory
}

func federate(t *testing.T, issuer string, allowed ...string) *federation {
	key, err := providerKey()
	if err != nil {
		t.Fatal(err)
	}
	metadata := &oidctest.Server{PublicKeys: []oidctest.PublicKey{{PublicKey: key.Public(), KeyID: "key", Algorithm: oidc.RS256}}}
	metadata.SetIssuer(issuer)
	provider := http.NewServeMux()
	provider.Handle("/", metadata)
	provider.HandleFunc("/token", func(w http.ResponseWriter, r *http.Request) {
		tokens := fmt.Sprintf(`{"access_token":"unused","id_token":%q}`, r.FormValue("code"))
		harness.Page(http.StatusOK, "application/json", tokens)(w, r)
	})
	log := calllog.NewText(io.Discard)
	f := &federation{t: t, key: key, issuer: issuer, allowed: allowed}
	f.directory = auth.NewDirectory(&state.File{Dir: t.TempDir()}, log.Logger)
	f.Client = oauthclient.New("https://mcp.test/mcp", inProcess(func(w http.ResponseWriter, r *http.Request) {
		server := oauth.New(oauth.Config{Settings: oauth.Settings{Mode: oauth.OIDC, Issuer: f.Issuer, Allowed: f.allowed},
			Directory: f.directory, Log: log, Trusted: inProcess(provider.ServeHTTP)})
		reply := server.Routes()[r.URL.Path][r.Method](r.Context(), &oauth.Request{
			Request: r, Policy: new(auth.Policy), Provider: &oauth.Provider{Issuer: issuer, ClientID: "foura"}})
		maps.Copy(w.Header(), reply.Header)
		w.WriteHeader(reply.Status)
		_, _ = w.Write(reply.Body)
	}))
	return f
}

// logIn consents, and comes back with an account whose subject is its address. A later claim replaces an earlier one.
func (f *federation) logIn(address, claims string) oauthclient.Answer {
	sent := f.Approve(f.Link(), "").Want(f.t, http.StatusSeeOther, f.issuer)
	claims = fmt.Sprintf(`{"iss":%q,"aud":"foura","exp":%d,"nonce":%q,"sub":%q,"email":%[4]q,%s}`,
		f.issuer, time.Now().Add(time.Hour).Unix(), sent.Sent("nonce"), address, claims)
	return f.comeBack(sent, "code", oidctest.SignIDToken(f.key, "key", oidc.RS256, claims))
}

func (f *federation) comeBack(sent oauthclient.Answer, name, value string) oauthclient.Answer {
	return f.Get(f.Issuer + oauth.CallbackPath + "?" + oauthclient.Form("state", sent.Sent("state"), name, value))
}

const verified = `"email_verified":true`

func TestBadIDTokens(t *testing.T) {
	f := federate(t, "https://id.test", "@team.test")
	f.logIn("ana@team.test", verified).Want(t, http.StatusSeeOther, "code=")
	for _, claim := range []string{`"iss":"https://other.test"`, `"aud":"other"`, `"exp":1`, `"nonce":"other"`, `"sub":""`} {
		f.logIn("ana@team.test", verified+","+claim).Want(t, http.StatusForbidden, "could not be confirmed")
	}
	var err error
	if f.key, err = rsa.GenerateKey(rand.Reader, 2048); err != nil {
		t.Fatal(err)
	}
	f.logIn("ana@team.test", verified).Want(t, http.StatusForbidden, "could not be confirmed")
}

func TestGoogleMustManageAnAccountOfAListedDomain(t *testing.T) {
	f := federate(t, google, "@team.test", "guest@team.test")
	f.logIn("ana@team.test", verified).Want(t, http.StatusForbidden, "not managed by that domain")
	f.logIn("ana@team.test", verified+`,"hd":"other.test"`).Want(t, http.StatusForbidden, "not managed by that domain")
	f.logIn("bo@other.test", verified+`,"hd":"team.test"`).Want(t, http.StatusForbidden, "not on this server")
	staff := f.Exchange(f.logIn("ana@Team.test", verified+`,"hd":"team.test"`).Sent("code")).WantTokens(t)
	guest := f.Exchange(f.logIn("guest@team.test", verified).Sent("code")).WantTokens(t)
	f.Refresh(guest.RefreshToken).WantTokens(t)

	// The domain does not keep a personal account in once its own entry has gone.
	f.allowed = oauth.Allowlist{"@team.test"}
	f.Refresh(guest.RefreshToken).WantInvalidGrant(t)
	f.Refresh(staff.RefreshToken).WantTokens(t)
}

func TestEachProviderIsAskedForAnotherAccountInItsOwnWay(t *testing.T) {
	for issuer, prompt := range map[string]string{
		google: "select_account", "https://login.microsoftonline.com": "select_account", "https://id.test": "login",
	} {
		f := federate(t, issuer, "ana@team.test")
		f.logIn("ana@team.test", `"xms_edov":"1"`).Want(t, http.StatusSeeOther, "code=")
		form := f.logIn("ana@home.test", verified).Want(t, http.StatusForbidden, "Use another account").Request()
		if sent := f.Post(f.Issuer+"/authorize", oauthclient.Form("request", form, "answer", "switch")); sent.Sent("prompt") != prompt {
			t.Errorf("%s was sent %v", issuer, sent)
		}
	}
}

func TestAProvidersFaultIsNotTheRefusalOfAPerson(t *testing.T) {
	f := federate(t, "https://id.test", "@team.test")
	for given, want := range map[string]string{
		"access_denied": "access_denied", "login_required": "access_denied", "server_error": "server_error",
		"invalid_scope": "server_error", "temporarily_unavailable": "temporarily_unavailable",
	} {
		if answer := f.comeBack(f.Approve(f.Link(), ""), "error", given); answer.Sent("error") != want {
			t.Errorf("the provider's %s gave %v", given, answer)
		}
	}
}

func TestAnAccountTakesWhatWasSetForItsAddress(t *testing.T) {
	f := federate(t, "https://id.test", "@team.test")
	people, ctx, expires := f.directory.People, t.Context(), time.Now().Add(day).UTC().Truncate(time.Second)
	limit := func(person *auth.Person) { person.Limits.ReadOnly, person.Expires = true, expires }
	if _, err := people.Update(ctx, auth.NewAwaited("Intern@team.test"), limit); err != nil {
		t.Fatal(err)
	}
	// This is what `token invite` of release 0.2.0 left on such a server.
	invited := auth.Person{Name: "Invited@team.test"}
	limit(&invited)
	if _, err := people.Add(ctx, invited); err != nil {
		t.Fatal(err)
	}
	for address, isLimited := range map[string]bool{"intern@team.test": true, "invited@team.test": true, "ana@team.test": false} {
		f.logIn(address, verified).Want(t, http.StatusSeeOther, "code=")
		person, err := people.Get(ctx, auth.SignInID(f.issuer, address))
		if err != nil || person.Limits.ReadOnly != isLimited || person.Expires.Equal(expires) != isLimited {
			t.Errorf("%s became %+v (%v)", address, person, err)
		}
	}
	if err := people.Revoke(ctx, auth.NewAwaited("gone@team.test")); err != nil {
		t.Fatal(err)
	}
	for range 2 {
		f.logIn("gone@team.test", verified).Want(t, http.StatusForbidden, "Your access is revoked")
	}
}
