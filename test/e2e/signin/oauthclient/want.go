package oauthclient

import (
	"net/http"
	"strings"
	"testing"
)

// Want fails a test unless the answer has a status, and each phrase in its body or Location.
func (a Answer) Want(t testing.TB, status int, phrases ...string) Answer {
	t.Helper()
	if a.Status != status {
		t.Fatalf("want status %d, got %v", status, a)
	}
	for _, phrase := range phrases {
		if !strings.Contains(a.Body+a.Header.Get("Location"), phrase) {
			t.Fatalf("want %q in %v", phrase, a)
		}
	}
	return a
}

// WantTokens fails a test unless the answer has both tokens.
func (a Answer) WantTokens(t testing.TB) Answer {
	t.Helper()
	return a.Want(t, http.StatusOK, `"access_token":"fmcp_`, `"refresh_token":"fmcp_`)
}

// WantInvalidGrant fails a test unless the answer is that error, with each phrase.
func (a Answer) WantInvalidGrant(t testing.TB, phrases ...string) {
	t.Helper()
	a.Want(t, http.StatusBadRequest, append(phrases, `"error":"invalid_grant"`)...)
}
