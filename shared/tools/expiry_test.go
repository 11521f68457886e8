package tools

import (
	"log/slog"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
)

func TestASessionLastsAnHourFromItsLastCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		call := new(toolkit.Call)
		call.Payloads = payload.Store{Blobs: &payload.Disk{Dir: t.TempDir()}, Log: slog.Default()}
		for range 2 {
			if err := storeSession(t.Context(), call, "one", sessionRecord{}); err != nil {
				t.Fatal(err)
			}
			time.Sleep(time.Hour - time.Second)
			if _, err := loadSession(t.Context(), call, "one"); err != nil {
				t.Fatal(err)
			}
		}
		time.Sleep(time.Second)
		if _, err := loadSession(t.Context(), call, "one"); err == nil || toolerr.Of(err).Code != toolerr.NotFound {
			t.Errorf("after an hour it gave %v", err)
		}
	})
}
