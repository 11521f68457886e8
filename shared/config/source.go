package config

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math/rand/v2"
	"sync/atomic"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws/retry"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/refresh"
)

const (
	// maxAge is how long settings are used before they are read again.
	maxAge = time.Minute
	// firstRetryPause and maxRetryPause bound the backoff after a transient failure, while there are no settings to serve with.
	firstRetryPause = 250 * time.Millisecond
	maxRetryPause   = time.Second
)

// Parameters returns the values of those named parameters that exist.
type Parameters func(ctx context.Context, names []string) (map[string]string, error)

// A Source hands out the current settings. It is safe for concurrent use.
type Source struct {
	env   *Env
	fetch Parameters
	// names are the parameters to read.
	names []string
	// extra are the tokens that AlsoAdmit added.
	extra    []auth.Token
	schedule *refresh.Schedule
	settings atomic.Pointer[Settings]
}

// NewSource checks the variables, but reads no parameter yet.
func NewSource(env *Env, fetch Parameters, log *slog.Logger) (*Source, error) {
	s := &Source{env: env, fetch: fetch}
	s.schedule = refresh.New(refresh.Config{What: "settings", MaxAge: maxAge, Read: s.load, RetryAfter: retryAfter, Log: log})
	for _, setting := range AllSettings {
		_, overridden := env.overrides[setting]
		if env.SSMPrefix != "" && !overridden && env.uses(setting) {
			s.names = append(s.names, setting.Under(env.SSMPrefix))
		}
	}
	return s, s.store(nil)
}

// Get returns the settings, or why there are none that can be trusted.
func (s *Source) Get(ctx context.Context) (*Settings, error) {
	if len(s.names) > 0 {
		if err := s.schedule.Ensure(ctx); err != nil {
			return nil, err
		}
	}
	return s.settings.Load(), nil
}

// load reads the parameters. With no earlier settings to fall back on,
// it waits out a transient failure, since a late answer serves the caller better than a 503.
func (s *Source) load(ctx context.Context, hasFallback bool) error {
	parameters, err := s.fetch(ctx, s.names)
	for pause := firstRetryPause; !hasFallback && isTransient(err) && backOff(ctx, pause); pause = min(2*pause, maxRetryPause) {
		parameters, err = s.fetch(ctx, s.names)
	}
	if err != nil {
		return &UnreadableError{Prefix: s.env.SSMPrefix, Cause: err}
	}
	return s.store(parameters)
}

// store replaces the settings, if the parameters are valid.
func (s *Source) store(parameters map[string]string) error {
	settings, err := s.env.parse(parameters)
	if err != nil {
		return err
	}
	settings.Tokens = append(settings.Tokens, s.extra...)
	s.settings.Store(settings)
	return nil
}

func retryAfter(failure error) time.Duration {
	if isTransient(failure) {
		return firstRetryPause
	}
	return refresh.RetryGap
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
	settings := s.settings.Load()
	s.extra, settings.Tokens = append(s.extra, token), append(settings.Tokens, token)
}

// KeyRejected brings the next reload forward if FourA turned down the stored key, which may have been rotated.
func (s *Source) KeyRejected(key string) {
	_, fromVariable := s.env.overrides[APIKey]
	if key == s.settings.Load().Key && !fromVariable {
		s.schedule.Hasten()
	}
}

// HowToAdmit names what is missing from a server that has no token in its state, and admits nobody.
func (s *Source) HowToAdmit() string {
	const addToken = "run `foura-mcp token add NAME`"
	if s.env.SSMPrefix == "" {
		return fmt.Sprintf("%s, or set %s or %s", addToken, ClientTokens.Variable, APIKey.Variable)
	}
	return fmt.Sprintf("its state has no token, and the SSM parameters %s and %s are missing or empty; %s",
		ClientTokens.Under(s.env.SSMPrefix), APIKey.Under(s.env.SSMPrefix), addToken)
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
