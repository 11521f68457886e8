// Package refresh decides when a copy of remote data is read again, and how long the copy outlives an outage.
package refresh

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"
)

const (
	// MaxStaleness is how long a copy is used while reads fail. It bounds how long a revoked token outlives an outage.
	MaxStaleness = 15 * time.Minute
	// Timeout bounds one read.
	Timeout = 3 * time.Second
	// RetryGap follows a failed read that leaves no usable copy, and staleRetryGap one that does.
	RetryGap      = 5 * time.Second
	staleRetryGap = 15 * time.Second
)

// errNotRead is for a caller who waited for a read that panicked.
var errNotRead = errors.New("the read did not finish")

// Config sets up a Schedule.
type Config struct {
	// What names the data in the log, in the plural.
	What string
	// MaxAge is how long a copy is used before it is read again.
	MaxAge time.Duration
	// Read replaces the copy. If it fails and hasFallback is false, callers are refused.
	Read func(ctx context.Context, hasFallback bool) error
	// RetryAfter takes the place of RetryGap, unless it is nil.
	RetryAfter func(failure error) time.Duration
	// Discredits reports whether a failure shows that the copy cannot be trusted either. Nil means that none does.
	Discredits func(failure error) bool
	Log        *slog.Logger
}

// A Schedule reads inside a request, because Lambda freezes the process between them. It is safe for concurrent use.
type Schedule struct {
	config Config

	mu                       sync.Mutex
	loadedAt, triedAt, dueAt time.Time
	failure                  error
	// reading is closed when the read under way ends. It is nil if there is none.
	reading chan struct{}
}

// New reads nothing yet.
func New(config Config) *Schedule { return &Schedule{config: config} }

// WallClock returns a time without its monotonic reading, which stands still while Lambda is frozen.
func WallClock() time.Time { return time.Now().Round(0) }

// Ensure reads the data if that is due, or waits for the read under way.
// It returns the last failure if there is no copy that can be trusted.
func (s *Schedule) Ensure(ctx context.Context) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	// The second test catches a clock that was set back.
	if now := WallClock(); !now.Before(s.dueAt) || now.Before(s.triedAt) {
		s.reload(ctx)
	}
	if s.isTooOld() {
		return cmp.Or(s.failure, errNotRead)
	}
	return nil
}

// Hasten brings the next read forward, to RetryGap after the last one.
func (s *Schedule) Hasten() {
	s.mu.Lock()
	defer s.mu.Unlock()
	if early := s.triedAt.Add(RetryGap); early.Before(s.dueAt) {
		s.dueAt = early
	}
}

func (s *Schedule) isTooOld() bool { return WallClock().Sub(s.loadedAt) > MaxStaleness }

// reload is called with mu held, and releases it while it waits.
func (s *Schedule) reload(ctx context.Context) {
	if done := s.reading; done != nil {
		s.mu.Unlock()
		<-done
		s.mu.Lock()
		return
	}
	started := WallClock()
	s.failure = s.read(ctx)
	s.triedAt = WallClock()
	if s.failure != nil && s.config.Discredits != nil && s.config.Discredits(s.failure) {
		s.loadedAt = time.Time{}
	}
	switch {
	case s.failure == nil:
		s.loadedAt, s.dueAt = started, started.Add(s.config.MaxAge)
	case s.isTooOld():
		s.dueAt = s.triedAt.Add(RetryGap)
		if s.config.RetryAfter != nil {
			s.dueAt = s.triedAt.Add(s.config.RetryAfter(s.failure))
		}
		s.config.Log.Error(s.config.What+" cannot be loaded; refusing calls", "error", s.failure)
	default:
		s.dueAt = s.triedAt.Add(staleRetryGap)
		s.config.Log.Warn(s.config.What+" cannot be loaded; keeping the last good ones", "error", s.failure, "age_s", int(s.triedAt.Sub(s.loadedAt).Seconds()))
	}
}

// read releases mu, and takes it again even if Read panics.
func (s *Schedule) read(ctx context.Context) error {
	hasFallback := !s.isTooOld()
	s.reading = make(chan struct{})
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		close(s.reading)
		s.reading = nil
	}()
	timeout := Timeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	// Others wait for this read, so one caller hanging up must not fail it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	return s.config.Read(ctx, hasFallback)
}
