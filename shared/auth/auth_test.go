package auth

import (
	"net/http"
	"strings"
	"testing"

	"foura-mcp/shared/store/state"
)

func TestAdmit(t *testing.T) {
	made, secret := NewToken("made")
	_, revoked := NewToken("revoked")
	tokens, err := ParseTokens([]string{"plain : with:colons", made.String()})
	if err != nil {
		t.Fatal(err)
	}
	directory := NewDirectory(new(state.File), nil)
	for _, c := range []struct{ authorization, apiKey, want, wantWithPassthrough string }{
		{"Bearer " + secret, "", "made", "made"},
		{"bEARER   with:colons", "", "plain", "plain"},
		{secret, "", "made", "made"},
		{"", secret, "made", "made"},
		{"Bearer stored-key", "", "api-key", "api-key"},
		{"Basic dTpw", secret, "made", "made"},
		{"Bearer unknown", secret, "made", "made"},
		{"Bearer unknown", "", "", "passthrough"},
		{"Bearer " + strings.TrimPrefix(made.String(), "made:"), "", "", "passthrough"},
		{"Bearer " + revoked, "", "", ""},
		{"", "", "", ""},
		{"Bearer", "", "", ""},
		{"Basic " + secret, "", "", ""},
		{"Bearer " + secret + " more", "", "", ""},
	} {
		header := http.Header{"Authorization": {c.authorization}, "X-Api-Key": {c.apiKey}}
		for passthrough, want := range map[bool]string{false: c.want, true: c.wantWithPassthrough} {
			caller, err := directory.Admit(t.Context(), &Policy{Tokens: tokens, Key: "stored-key", Passthrough: passthrough}, Credentials(header))
			if caller.Name != want || (err == nil) != (want != "") || (caller.OwnKey != "") != (want == "passthrough") {
				t.Errorf("%v, passthrough %v: got %+v, want %q", header, passthrough, caller, want)
			}
		}
	}
}

func TestBadTokensAreRefusedWithoutBeingQuoted(t *testing.T) {
	for _, entry := range []string{"s3cret", ":s3cret", "name:", "name:s3cret two", "name:sha256:s3cret", "name:sha256:abcd"} {
		if _, err := ParseTokens([]string{"good:token", entry}); err == nil || strings.Contains(err.Error(), "s3cret") || !strings.Contains(err.Error(), "entry 2") {
			t.Errorf("%q: %v", entry, err)
		}
	}
}
