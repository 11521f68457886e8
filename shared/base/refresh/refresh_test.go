package refresh

import (
	"context"
	"log/slog"
	"testing"
	"testing/synctest"
	"time"
)

// The settings and the directory test the schedule's timing, each through its own reads.
func TestAReadThatPanicsAdmitsNobodyAndBlocksNobody(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		reads := 0
		s := New(Config{MaxAge: time.Minute, Log: slog.New(slog.DiscardHandler), Read: func(context.Context, bool) error {
			time.Sleep(time.Second)
			reads++
			if reads == 1 {
				panic("a bug")
			}
			return nil
		}})
		go func() {
			defer func() { _ = recover() }()
			_ = s.Ensure(t.Context())
		}()
		synctest.Wait()
		if s.Ensure(t.Context()) == nil {
			t.Error("a caller went on without a copy")
		}
		if err := s.Ensure(t.Context()); err != nil {
			t.Errorf("the next read gave %v", err)
		}
	})
}
