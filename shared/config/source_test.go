package config

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"net"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/base/refresh"

	"github.com/aws/smithy-go"
)

// store is SSM on a fake clock.
type store struct {
	*Source
	t      *testing.T
	values map[string]string
	err    error
	delay  time.Duration
	// errEnds, if set, is when SSM stops answering with err.
	errEnds time.Time
	reads   [][]string
	log     strings.Builder
}

func withStore(t *testing.T, given variables, test func(*store)) {
	synctest.Test(t, func(t *testing.T) {
		s := &store{t: t, values: map[string]string{"/p/api-key": " first\n"}}
		all := variables{"FOURA_MCP_SSM_PREFIX": "p/"}
		maps.Copy(all, given)
		env, err := ReadEnv(func(name string) string { return all[name] })
		if err != nil {
			t.Fatal(err)
		}
		s.Source, err = NewSource(env, func(ctx context.Context, names []string) (map[string]string, error) {
			s.reads = append(s.reads, names)
			select {
			case <-time.After(s.delay):
				if !s.errEnds.IsZero() && !time.Now().Before(s.errEnds) {
					return s.values, nil
				}
				return s.values, s.err
			case <-ctx.Done():
				return nil, ctx.Err()
			}
		}, slog.New(slog.NewTextHandler(&s.log, nil)))
		if err != nil {
			t.Fatal(err)
		}
		test(s)
	})
}

// want checks the key, where "" stands for no settings at all, and the number of reads so far.
func (s *store) want(key string, reads int) {
	s.t.Helper()
	settings, err := s.Get(s.t.Context())
	if (err != nil) != (key == "") || err == nil && settings.Key != key || len(s.reads) != reads {
		s.t.Errorf("got %+v, %v after %d reads; want key %q after %d", settings, err, len(s.reads), key, reads)
	}
}

func TestSettingsAreReadOnceAMinute(t *testing.T) {
	withStore(t, nil, func(s *store) {
		s.want("first", 1)
		s.values["/p/api-key"] = "second"
		time.Sleep(maxAge - time.Second)
		s.want("first", 1)
		time.Sleep(time.Second)
		s.want("second", 2)
	})
}

func TestAVariableWinsAndItsParameterIsNotRead(t *testing.T) {
	withStore(t, variables{"FOURA_API_KEY": "own", "FOURA_MCP_TOKENS": " "}, func(s *store) {
		s.want("own", 1)
		if want := []string{"/p/client-tokens", "/p/allowed-hosts", "/p/allowed-origins", "/p/search", "/p/allowed-sites", "/p/blocked-sites"}; !slices.Equal(s.reads[0], want) {
			t.Errorf("read %v, want %v", s.reads[0], want)
		}
	})
	withStore(t, variables{"FOURA_API_KEY": "own", "FOURA_MCP_SSM_PREFIX": ""}, func(s *store) { s.want("own", 0) })
}

func TestCallersShareOneRead(t *testing.T) {
	withStore(t, nil, func(s *store) {
		s.delay = time.Second
		gone, hangUp := context.WithCancel(s.t.Context())
		hangUp()
		var callers sync.WaitGroup
		callers.Go(func() { _, _ = s.Get(gone) })
		synctest.Wait()
		for range 50 {
			callers.Go(func() { s.want("first", 1) })
		}
		callers.Wait()
	})
}

func TestOnlyARejectionOfTheStoredKeyReloadsEarly(t *testing.T) {
	withStore(t, nil, func(s *store) {
		s.want("first", 1)
		s.values["/p/api-key"] = "second"
		time.Sleep(10 * time.Second)
		s.KeyRejected("a stranger's")
		s.want("first", 1)
		s.KeyRejected("first")
		s.want("second", 2)
		s.KeyRejected("second")
		s.want("second", 2)
		time.Sleep(refresh.RetryGap)
		s.want("second", 3)
	})
}

func TestTheLastGoodSettingsOutliveAFailureForAWhile(t *testing.T) {
	for name, breakIt := range map[string]func(*store){
		"down":      func(s *store) { s.err = errors.New("throttled") },
		"hanging":   func(s *store) { s.delay = time.Hour },
		"malformed": func(s *store) { s.values["/p/allowed-hosts"] = "*" },
	} {
		withStore(t, nil, func(s *store) {
			s.want("first", 1)
			breakIt(s)
			time.Sleep(maxAge)
			s.want("first", 2)
			s.want("first", 2)
			if !strings.Contains(s.log.String(), "keeping the last good ones") {
				t.Errorf("%s: the log has %q", name, &s.log)
			}
			time.Sleep(refresh.MaxStaleness)
			s.want("", 3)
			s.want("", 3)
			s.err, s.delay, s.values["/p/allowed-hosts"] = nil, 0, ""
			time.Sleep(refresh.RetryGap)
			s.want("first", 4)
		})
	}
}

func TestWithNoGoodSettingsItFailsClosed(t *testing.T) {
	withStore(t, nil, func(s *store) {
		s.err = errors.New("access denied")
		s.want("", 1)
		s.want("", 1)
	})
}

var transientFailures = []error{
	&smithy.GenericAPIError{Code: "ThrottlingException"},
	&net.OpError{Op: "dial", Err: errors.New("connection refused")},
	context.DeadlineExceeded,
}

func TestAColdStartWaitsOutABriefOutage(t *testing.T) {
	for _, failure := range transientFailures {
		for _, outage := range []time.Duration{time.Millisecond, time.Second, 1900 * time.Millisecond} {
			withStore(t, nil, func(s *store) {
				s.err, s.errEnds = failure, time.Now().Add(outage)
				_, err := s.Get(s.t.Context())
				if late := time.Since(s.errEnds); err != nil || late > maxRetryPause {
					t.Errorf("%v for %v: got %v, %v after it ended", failure, outage, err, late)
				}
			})
		}
	}
}

func TestRefusalsEndWithALongOutage(t *testing.T) {
	const outage = 20 * time.Second
	for _, failure := range transientFailures {
		withStore(t, nil, func(s *store) {
			s.err, s.errEnds = failure, time.Now().Add(outage)
			for {
				asked := time.Now()
				_, err := s.Get(s.t.Context())
				if err == nil {
					break
				}
				if time.Since(asked) > refresh.Timeout || asked.Sub(s.errEnds) > firstRetryPause {
					s.t.Fatalf("%v: refused after %v, %v past the outage", failure, time.Since(asked), asked.Sub(s.errEnds))
				}
				time.Sleep(10 * time.Millisecond)
			}
			if most := 3 * int(outage.Seconds()); len(s.reads) > most {
				t.Errorf("%v: %d reads, want %d at most", failure, len(s.reads), most)
			}
		})
	}
}

func TestAWarmServerDoesNotWaitOutAnOutage(t *testing.T) {
	withStore(t, nil, func(s *store) {
		s.want("first", 1)
		s.err = transientFailures[0]
		time.Sleep(maxAge)
		s.want("first", 2)
	})
}

func TestEverySettingForgivesHowAFileWasSaved(t *testing.T) {
	for _, setting := range AllSettings {
		for _, blank := range []string{"", "\uFEFF", "\uFEFF \r\n", " \uFEFF\t"} {
			if err := setting.Check(blank); err != nil {
				t.Errorf("%s=%q: %v", setting.Variable, blank, err)
			}
		}
	}
}
