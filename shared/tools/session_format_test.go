package tools

import (
	"log/slog"
	"os"
	"reflect"
	"testing"
	"time"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
)

// The file in testdata/session-v1 is a session as release 0.3.0 seals it, with every field set, and lasting until 2200.
// Every later release must open it, so it is never rewritten.
func TestTheFirstFormatOfASessionOpensWhole(t *testing.T) {
	const id = "k3vq7mzt2xw5ha"
	dir := t.TempDir()
	if err := os.CopyFS(dir, os.DirFS("testdata/session-v1")); err != nil {
		t.Fatal(err)
	}
	call := new(toolkit.Call)
	call.Payloads = payload.Store{Blobs: &payload.Disk{Dir: dir}, Owner: payload.Owner{1, 2, 3},
		Log: slog.New(slog.DiscardHandler)}
	want := sessionRecord{
		Version: 1, Expires: time.Date(2200, 1, 15, 12, 0, 0, 0, time.UTC),
		Page: fetch.SavedPage{
			PageID: "page-7", URL: "https://mill.test/account#/sacks", LastRef: 41,
			Cookies: []fetch.Cookie{
				{Name: "login", Value: "miller", Domain: ".mill.test",
					Path: "/account", Expires: 7259328000.5, Size: 11,
					HTTPOnly: true, Secure: true, SameSite: "Lax"},
				{Name: "cart", Value: `{"rye":2}`, Domain: "mill.test", Path: "/", Session: true},
			},
			Storage: map[string]fetch.Storage{
				"https://mill.test": {Local: [][2]string{{"theme", "dunkel ☾"}}, Session: [][2]string{{"step", "2"}}},
			},
		},
		Seen: sight{View: "https://mill.test/account", Text: "# Säcke\n\nTwo of rye."},
	}
	if got, err := loadSession(t.Context(), call, id); err != nil || !reflect.DeepEqual(got, want) {
		t.Errorf("the session is %+v, with the error %v", got, err)
	}

	want.Version++
	if err := call.Payloads.PutSession(t.Context(), id, rawjson.Of(want)); err != nil {
		t.Fatal(err)
	}
	if _, err := loadSession(t.Context(), call, id); err == nil || toolerr.Of(err).Code != toolerr.ServiceUnavailable {
		t.Errorf("a later version gives %v", err)
	}
}
