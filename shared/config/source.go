package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"foura-mcp/shared/auth"
)

const (
	// MaxAge is how long settings are used before they are read again.
	MaxAge = time.Minute
	// maxStaleness bounds how long a revoked token can outlive an SSM outage.
	maxStaleness = 15 * time.Minute
	// minReloadGap is the shortest time between two reads, whatever callers do, unless SSM's failure is transient.
	minReloadGap = 5 * time.Second
	loadTimeout  = 3 * time.Second
	// firstRetryPause and maxRetryPause bound the backoff after a transient failure, while there are no settings to serve with.
	firstRetryPause = 250 * time.Millisecond
	maxRetryPause   = time.Second
)

// Parameters returns the values of those named parameters that exist.
type Parameters func(ctx context.Context, names []string) (map[string]string, error)

// A Source hands out the current settings. It reloads inside a request, because
// Lambda freezes the process between them, and goes by the wall clock for the same reason.
type Source struct {
	env   *Env
	fetch Parameters
	log   *slog.Logger
	names []string

	mu       sync.Mutex
	extra    []auth.Token
	settings *Settings
	loadedAt time.Time
	triedAt  time.Time
	dueAt    time.Time
	failure  error
	loading  chan struct{}
}

// NewSource checks the variables, but reads no parameter yet.
func NewSource(env *Env, fetch Parameters, log *slog.Logger) (*Source, error) {
	s := &Source{env: env, fetch: fetch, log: log}
	for _, setting := range AllSettings {
		_, overridden := env.overrides[setting]
		if env.SSMPrefix != "" && !overridden && env.uses(setting) {
			s.names = append(s.names, setting.Under(env.SSMPrefix))
		}
	}
	var err error
	s.settings, err = env.parse(nil)
	return s, err
}

func wallClock() time.Time { return time.Now().Round(0) }

// Get returns the settings, or why there are none that can be trusted.
func (s *Source) Get(ctx context.Context) (*Settings, error) {
	if len(s.names) == 0 {
		return s.settings, nil
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if now := wallClock(); !now.Before(s.dueAt) || now.Before(s.triedAt) {
		s.reload(ctx)
	}
	if s.failure != nil && wallClock().Sub(s.loadedAt) > maxStaleness {
		return nil, s.failure
	}
	return s.settings, nil
}

// reload reads SSM, or waits for the read under way. It releases the lock meanwhile.
func (s *Source) reload(ctx context.Context) {
	if done := s.loading; done != nil {
		s.mu.Unlock()
		<-done
		s.mu.Lock()
		return
	}
	s.loading = make(chan struct{})
	hasFallback := wallClock().Sub(s.loadedAt) <= maxStaleness
	s.mu.Unlock()
	settings, err := s.load(ctx, hasFallback)
	s.mu.Lock()
	close(s.loading)

	s.loading, s.failure, s.triedAt = nil, err, wallClock()
	switch age := s.triedAt.Sub(s.loadedAt); {
	case err == nil:
		settings.Tokens = append(settings.Tokens, s.extra...)
		s.settings, s.loadedAt, s.dueAt = settings, s.triedAt, s.triedAt.Add(MaxAge)
	case age > maxStaleness:
		s.dueAt = s.triedAt.Add(minReloadGap)
		if isTransient(err) {
			s.dueAt = s.triedAt.Add(firstRetryPause)
		}
		s.log.Error("settings cannot be loaded; refusing calls", "error", err)
	default:
		s.dueAt = s.triedAt.Add(MaxAge / 4)
		s.log.Warn("settings cannot be loaded; keeping the last good ones", "error", err, "age_s", int(age.Seconds()))
	}
}

// load reads and parses the parameters. With no earlier settings to fall back on,
// it waits out a transient failure, since a late answer serves the caller better than a 503.
func (s *Source) load(ctx context.Context, hasFallback bool) (*Settings, error) {
	// Others wait for this read, so one caller hanging up must not fail it.
	timeout := loadTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline))
	}
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), timeout)
	defer cancel()
	stored, err := s.fetch(ctx, s.names)
	for pause := firstRetryPause; !hasFallback && isTransient(err) && backOff(ctx, pause); pause = min(2*pause, maxRetryPause) {
		stored, err = s.fetch(ctx, s.names)
	}
	if err != nil {
		return nil, &UnreadableError{Prefix: s.env.SSMPrefix, Cause: err}
	}
	return s.env.parse(stored)
}

// isTransient reports whether SSM throttled the read, failed by itself or did not answer.
func isTransient(err error) bool {
	return err != nil && (errors.Is(err, context.DeadlineExceeded) || retry.IsErrorRetryables(retry.DefaultRetryables).IsErrorRetryable(err).Bool())
}

// backOff sleeps, and reports whether there is time left. The jitter spreads out instances that started together.
func backOff(ctx context.Context, longest time.Duration) bool {
	select {
	case <-time.After(longest - rand.N(longest/2)):
	case <-ctx.Done():
	}
	return ctx.Err() == nil
}

// AlsoAdmit adds a token for the life of the process. Call it before the Source is shared.
func (s *Source) AlsoAdmit(token auth.Token) {
	s.extra = append(s.extra, token)
	s.settings.Tokens = append(s.settings.Tokens, token)
}

// KeyRejected brings the next reload forward if FourA turned down the stored key, which may have been rotated.
func (s *Source) KeyRejected(key string) {
	_, fromVariable := s.env.overrides[APIKey]
	s.mu.Lock()
	defer s.mu.Unlock()
	if early := s.triedAt.Add(minReloadGap); key == s.settings.Key && !fromVariable && early.Before(s.dueAt) {
		s.dueAt = early
	}
}

// HowToAdmit names what is missing from settings that admit nobody.
func (s *Source) HowToAdmit() string {
	if s.env.SSMPrefix == "" {
		return fmt.Sprintf("set %s or %s", ClientTokens.Variable, APIKey.Variable)
	}
	return fmt.Sprintf("the SSM parameters %s and %s are missing or empty; run `foura-mcp token add NAME`",
		ClientTokens.Under(s.env.SSMPrefix), APIKey.Under(s.env.SSMPrefix))
}

// UnreadableError is a failed read of SSM. Its cause may name the AWS account, so it is for logs only.
type UnreadableError struct {
	Prefix string
	Cause  error
}

// Summary says what failed without saying why.
func (e *UnreadableError) Summary() string {
	return "the SSM parameters under " + e.Prefix + " cannot be read"
}

func (e *UnreadableError) Error() string { return e.Summary() + ": " + e.Cause.Error() }

func (e *UnreadableError) Unwrap() error { return e.Cause }
