package oauth

import (
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/store/state"
)

func TestNoChangedTextVerifies(t *testing.T) {
	key, random := signingKey("key"), rand.New(rand.NewPCG(1, 2))
	text := accessTokens.sign(key, grantKey{ID: "grant", Secret: "secret"}, time.Now().Add(time.Hour))
	if value, ok := accessTokens.verify(key, text); !ok || value.Secret != "secret" {
		t.Fatalf("it gave back %v, %v", value, ok)
	}
	changed := []string{"", text + ".", strings.Replace(refreshTokens.sign(key, refreshKey{}, time.Time{}), "refresh", "access", 1)}
	for i := range text {
		changed = append(changed, text[:i], text[:i]+string(rune(text[i]^byte(1+random.IntN(127))))+text[i+1:])
	}
	for _, text := range changed {
		if _, ok := accessTokens.verify(key, text); ok {
			t.Errorf("%q passed", text)
		}
	}
}

// providerGrant returns a server, and the key to the grant of someone who came through its provider.
func providerGrant(t *testing.T) (*Server, *Request, grantKey) {
	log := calllog.NewText(io.Discard)
	directory := auth.NewDirectory(&state.File{Dir: t.TempDir()}, log.Logger)
	server := New(Config{Settings: Settings{Mode: OIDC, Allowed: Allowlist{"@team.test"}}, Directory: directory, Log: log})
	r := &Request{Request: &http.Request{Header: http.Header{}}, Policy: new(auth.Policy), Provider: &Provider{Issuer: "https://id.test"}}
	person, err := directory.Enroll(t.Context(), r.Policy, sha256.Sum256(nil), "ana@team.test")
	token, grant := grantKey{ID: "grant", Secret: "secret"}, auth.Grant{Person: person.ID[:], Provider: r.Provider.Issuer}
	stored := pendingGrants(server.store()).Put(t.Context(), state.Record[pendingGrant]{ID: token.ID, Value: pendingGrant{Grant: grant}})
	_, redeemed := server.redeem(t.Context(), r, token)
	if err := errors.Join(err, stored, redeemed); err != nil {
		t.Fatal(err)
	}
	return server, r, token
}

func TestWhatEndsAProvidersGrant(t *testing.T) {
	for name, change := range map[string]func(*Server, *Request, *grantKey){
		"":                      func(*Server, *Request, *grantKey) {},
		"another list":          func(s *Server, _ *Request, _ *grantKey) { s.config.Allowed = Allowlist{"@other.test"} },
		"another mode":          func(s *Server, _ *Request, _ *grantKey) { s.config.Mode = Token },
		"another provider":      func(_ *Server, r *Request, _ *grantKey) { r.Provider.Issuer = "https://other.test" },
		"the signing key alone": func(_ *Server, _ *Request, token *grantKey) { token.Secret = string(token.hash()) },
	} {
		server, r, token := providerGrant(t)
		change(server, r, &token)
		key, err := loadKey(t.Context(), server.config.Directory)
		if err != nil {
			t.Fatal(err)
		}
		r.Header.Set("Authorization", "Bearer "+accessTokens.sign(key, token, time.Time{}))
		if _, err := server.Admit(t.Context(), r); (name == "") != (err == nil) {
			t.Errorf("with %q, the error is %v", name, err)
		}
	}
}

func TestRefreshingDoesNotPutOffAProvidersThirtyDays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		server, _, token := providerGrant(t)
		refresh := func(grant *auth.Grant) error { return rotate(grant, grant.Generation, time.Now()) }
		time.Sleep(30*24*time.Hour - time.Second)
		if _, err := server.config.Directory.UpdateGrant(t.Context(), token.ID, refresh); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Second)
		if _, err := server.config.Directory.UpdateGrant(t.Context(), token.ID, refresh); !errors.Is(err, auth.ErrUnknown) {
			t.Errorf("after 30 days, a refresh gives %v", err)
		}
	})
}

func TestVerifiedAddresses(t *testing.T) {
	for claims, want := range map[string]bool{
		`"email_verified":true`: true, `"email_verified":"true"`: true, `"xms_edov":true`: true,
		`"xms_edov":"1"`: true, `"xms_edov":1`: true, `"xms_edov":"True"`: true, `"xms_edov":"0"`: false,
		`"email_verified":false,"xms_edov":true`: false, `"email_verified":"false"`: false, `"email_verified":null`: false, `"name":"true"`: false,
	} {
		var who identity
		if err := json.Unmarshal([]byte(`{"email":"ana@team.test",`+claims+`}`), &who); err != nil || who.isVerified() != want {
			t.Errorf("%s: want %v (%v)", claims, want, err)
		}
	}
}

func TestAllowlist(t *testing.T) {
	list, err := ParseAllowlist([]string{"Work.test", "@team.test", "Guest@Other.test"})
	if err != nil {
		t.Fatal(err)
	}
	for address, want := range map[string]bool{
		"ana@work.test": true, "Ana@TEAM.test": true, "guest@other.test": true, "ana@other.test": false, "ana@homework.test": false,
		"ana@a.work.test": false, "ana@wor\u212a.test": false, "ana@other.test@work.test": false, "@work.test": false, "work.test": false,
	} {
		if list.Allows(address, true) != want {
			t.Errorf("%q: want %v", address, want)
		}
	}
}

func TestSettingsThatCannotWorkAreRefused(t *testing.T) {
	for _, text := range []string{"*.team.test", "*@team.test", "ana@", "https://team.test", "ana smith@team.test"} {
		if _, err := ParseAllowlist([]string{text}); err == nil {
			t.Errorf("the allowlist takes %q", text)
		}
	}
	for _, text := range []string{"app.test/back", "http://app.test/", "https://*.app.test/", "https://app.test/#x", "javascript://x", "https:///back"} {
		if _, err := ParseRedirects([]string{text}); err == nil {
			t.Errorf("the redirects take %q", text)
		}
	}
	for _, text := range []string{"mcp.test", "http://mcp.test", "https://mcp.test/prefix", "https://mcp.test?x"} {
		if _, err := ParseIssuer(text); err == nil {
			t.Errorf("the issuer may be %q", text)
		}
	}
	for _, text := range []string{"https://id.test hush", "http://id.test id hush", "hush id https://id.test"} {
		if _, err := ParseProvider(text); err == nil || strings.Contains(err.Error(), "hush") {
			t.Errorf("the provider %q gave %v", text, err)
		}
	}
}

// A slowGrants store runs a function just before it stores its first grant.
type slowGrants struct {
	state.Store
	meanwhile func()
}

func (s *slowGrants) Put(ctx context.Context, item state.Item, replaces string) error {
	if run := s.meanwhile; run != nil && strings.HasPrefix(item.ID, "grant-") {
		s.meanwhile = nil
		run()
	}
	return s.Store.Put(ctx, item, replaces)
}

func TestACodeThatIsRacedLeavesNoGrant(t *testing.T) {
	log, store := calllog.NewText(io.Discard), &slowGrants{Store: &state.File{Dir: t.TempDir()}}
	instance := func() *Server {
		return New(Config{Settings: Settings{Mode: Token}, Directory: auth.NewDirectory(store, log.Logger), Log: log})
	}
	person, _ := auth.NewToken("ana")
	r := &Request{Policy: &auth.Policy{Tokens: []auth.Token{person}}}
	pending := state.Record[pendingGrant]{ID: "code", Value: pendingGrant{Grant: auth.Grant{Person: person.Hash[:]}}}
	if err := pendingGrants(store).Put(t.Context(), pending); err != nil {
		t.Fatal(err)
	}
	redeem := func() {
		server := instance()
		if _, err := server.redeem(t.Context(), r, grantKey{ID: "code", Secret: "secret"}); err != nil {
			_ = server.refuseGrant(t.Context(), "code", err)
		}
	}
	store.meanwhile = redeem
	redeem()
	if _, err := instance().config.Directory.Grant(t.Context(), "code"); !errors.Is(err, auth.ErrUnknown) {
		t.Errorf("the grant of a code that was used twice gives %v", err)
	}
}

func TestASignOutLeavesNoGrantOfARacingSignIn(t *testing.T) {
	log, store := calllog.NewText(io.Discard), &slowGrants{Store: &state.File{Dir: t.TempDir()}}
	server := New(Config{Settings: Settings{Mode: Token}, Directory: auth.NewDirectory(store, log.Logger), Log: log})
	person, _ := auth.NewToken("ana")
	pending := state.Record[pendingGrant]{ID: "code", Value: pendingGrant{Grant: auth.Grant{Person: person.Hash[:]}}}
	if err := pendingGrants(store).Put(t.Context(), pending); err != nil {
		t.Fatal(err)
	}
	store.meanwhile = func() {
		if _, err := SignOut(t.Context(), auth.People{Store: store}, func(auth.ID) bool { return true }); err != nil {
			t.Error(err)
		}
	}
	r := &Request{Policy: &auth.Policy{Tokens: []auth.Token{person}}}
	if _, err := server.redeem(t.Context(), r, grantKey{ID: "code"}); err == nil {
		t.Error("the code gave tokens after the sign-out")
	}
}

func TestPlainName(t *testing.T) {
	long := "Claude " + strings.Repeat("é", 100) + " by someone else"
	for name, want := range map[string]string{
		" \u00a0\n": "", "\u200b\u202e": "", "\u3164\u115f\uffa0": "", "\u2800\u2800": "", "\ufe0f\u0301": "",
		"a\u2800\u3164 b": "a b", "メモ 📝": "メモ 📝",
		long: "Claude " + strings.Repeat("é", 22) + "…" + strings.Repeat("é", 14) + " by someone else",
	} {
		if got := plainName(name); got != want || plainName(got) != got {
			t.Errorf("%q became %q, want %q", name, got, want)
		}
	}
}
