package cache

import (
	"context"
	"log/slog"
	"net/http"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/ladder"
	"foura-mcp/shared/store/payload"
)

// blobs is a store in memory, which can stall.
type blobs struct {
	payload.Blobs
	data                   sync.Map
	stallsGets, stallsPuts bool
	bytesRead              int
}

func (b *blobs) Put(ctx context.Context, _ payload.Owner, name string, data []byte) error {
	if b.stallsPuts {
		<-ctx.Done()
		return ctx.Err()
	}
	b.data.Store(name, string(data))
	return nil
}

func (b *blobs) Get(ctx context.Context, _ payload.Owner, name string, _, length int) ([]byte, error) {
	if b.stallsGets {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	data, found := b.data.Load(name)
	if !found {
		return nil, payload.ErrNotFound
	}
	text := data.(string)
	b.bytesRead += min(length, len(text))
	return []byte(text[:min(length, len(text))]), nil
}

func (b *blobs) Delete(_ context.Context, _ payload.Owner, name string) error {
	b.data.Delete(name)
	return nil
}

// A bench is a site that gives one reply, and a caller who reads it.
type bench struct {
	blobs
	reply    fetch.Reply
	step     ladder.Step
	requests int
}

func newBench(headers ...string) *bench {
	return &bench{reply: fetch.Reply{Status: http.StatusOK, Hops: []fetch.Hop{hop(headers...)}, Body: fetch.BytesBody([]byte("page"))}}
}

func hop(headers ...string) (h fetch.Hop) {
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		h.Headers = append(h.Headers, fetch.Header{Name: name, Values: []string{value}})
	}
	return h
}

func (b *bench) Fetch(context.Context, *fetch.Call) (*fetch.Reply, error) {
	b.requests++
	return new(b.reply), nil
}

func (b *bench) plan() ladder.Plan {
	return ladder.Plan{Fetcher: b, Timeout: time.Minute, Start: b.step,
		Request: &fetch.Request{URL: "http://site.test/", FollowRedirects: new(5)},
		Inspect: func(context.Context, *fetch.Reply) ladder.Finding { return ladder.RealPage }}
}

func (b *bench) cache(t *testing.T, maxAge *time.Duration) *Cache {
	return New(t.Context(), Config{Store: payload.Store{Blobs: &b.blobs, Log: slog.New(slog.DiscardHandler)}, MaxAge: maxAge})
}

// read makes a call, and reports whether that fetched nothing.
func (b *bench) read(t *testing.T, maxAge *time.Duration) (isHit bool) {
	t.Helper()
	c, before := b.cache(t, maxAge), b.requests
	defer c.Wait()
	got := c.Page(t.Context(), b.plan())
	if isHit = b.requests == before; isHit != (got.Age != nil) || got.Reply.Body.Size() != b.reply.Body.Size() {
		t.Errorf("got %d bytes of age %v after %d requests", got.Reply.Body.Size(), got.Age, b.requests-before)
	}
	return isHit
}

func TestAPageIsReusedForAsLongAsItSays(t *testing.T) {
	// The fake clock starts at this time.
	const now, inAMinute = "Sat, 01 Jan 2000 00:00:00 GMT", "Sat, 01 Jan 2000 00:01:00 GMT"
	for headers, seconds := range map[string]time.Duration{
		"":                                                              0,
		"Cache-Control: max-age=60":                                     60,
		`cache-control: Private;MAX-AGE="60"`:                           60,
		"Cache-Control: s-maxage=60":                                    0,
		"Cache-Control: max-age=-1":                                     0,
		"Cache-Control: max-age=99999999999999":                         3600,
		"Cache-Control: max-age=60|Age: 45":                             15,
		"Cache-Control: max-age=60|Vary: *":                             0,
		"Cache-Control: max-age=60|Expires: 0":                          60,
		"Expires: 0":                                                    0,
		"Expires: " + inAMinute + "|Date: " + now:                       60,
		"Expires: " + inAMinute + "|Pragma: no-cache":                   0,
		"Last-Modified: Mon, 01 Jan 1990 00:00:00 GMT":                  0,
		"Cache-Control: no-cache|Cache-Control: max-age=60":             0,
		"Cache-Control: max-age=60|Date: Fri, 31 Dec 1999 23:59:20 GMT": 20,
	} {
		synctest.Test(t, func(t *testing.T) {
			b := newBench(strings.Split(headers, "|")...)
			b.read(t, nil)
			if seconds > 0 {
				if time.Sleep(seconds*time.Second - 1); !b.read(t, nil) {
					t.Errorf("%q was not fresh for %d s", headers, seconds)
				}
				time.Sleep(time.Nanosecond)
			}
			if b.read(t, nil) {
				t.Errorf("%q was fresh after %d s", headers, seconds)
			}
		})
	}
}

func TestMaxAgeOverridesThePageBothWays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, header := range []string{"Cache-Control: no-cache", "Cache-Control: max-age=9000"} {
			b := newBench(header)
			b.read(t, nil)
			time.Sleep(time.Minute)
			if !b.read(t, new(time.Minute)) || b.read(t, new(time.Minute-1)) || b.read(t, new(time.Duration(0))) {
				t.Errorf("%s overrode max_age", header)
			}
		}
	})
}

func TestWhatMustNotBeReused(t *testing.T) {
	const fresh = "Cache-Control: max-age=60"
	for name, spoil := range map[string]func(*fetch.Reply){
		"no-store":            func(r *fetch.Reply) { r.Hops = []fetch.Hop{hop(fresh, "Cache-Control: No-Store")} },
		"a no-store redirect": func(r *fetch.Reply) { r.Hops = []fetch.Hop{hop("Cache-Control: no-store"), hop(fresh)} },
		"an error":            func(r *fetch.Reply) { r.Status = http.StatusNotFound },
		"half a page":         func(r *fetch.Reply) { r.Notes = []string{fetch.NoteUnfinished} },
	} {
		b := newBench(fresh)
		b.read(t, nil)
		spoil(&b.reply)
		// Neither this reply nor the copy that it outdates may come back.
		if b.read(t, new(time.Duration(0))) || b.read(t, new(time.Hour)) || b.read(t, nil) {
			t.Errorf("a copy was used after %s", name)
		}
	}
}

func TestOnlyMaxAgeReusesARenderedPageOrATemporaryRedirect(t *testing.T) {
	rendered, redirected := newBench("Cache-Control: max-age=60"), newBench("Cache-Control: max-age=60")
	rendered.step.Service = fetch.Browser
	redirected.reply.Hops = append([]fetch.Hop{hop("Location: /new")}, redirected.reply.Hops...)
	for _, b := range []*bench{rendered, redirected} {
		b.read(t, nil)
		if b.read(t, nil) || !b.read(t, new(time.Hour)) {
			t.Errorf("made %d requests", b.requests)
		}
	}
}

func TestALargeCopyIsLoadedOnlyIfItIsOfUse(t *testing.T) {
	b := newBench()
	b.reply.Body = fetch.BytesBody(make([]byte, 4*firstRead))
	b.read(t, nil)
	if b.read(t, nil) || b.bytesRead > firstRead || !b.read(t, new(time.Hour)) {
		t.Errorf("made %d requests, and loaded %d bytes", b.requests, b.bytesRead)
	}
}

func TestADamagedCopyIsAMiss(t *testing.T) {
	for _, cut := range []int{1, 10} {
		b := newBench("Cache-Control: max-age=60")
		b.read(t, nil)
		for name, data := range b.data.Range {
			b.data.Store(name, data.(string)[:len(data.(string))-cut])
		}
		if b.read(t, nil) {
			t.Error("a part of a copy was used")
		}
	}
}

func TestAStalledStoreIsWaitedForOnce(t *testing.T) {
	for _, stallsGets := range []bool{true, false} {
		synctest.Test(t, func(t *testing.T) {
			b, start := newBench(), time.Now()
			b.stallsGets, b.stallsPuts = stallsGets, true
			c := b.cache(t, nil)
			for range 10 {
				if got := c.Page(t.Context(), b.plan()); got.Err != nil {
					t.Fatal(got.Err)
				}
			}
			if c.Wait(); time.Since(start) > writeTime+time.Millisecond {
				t.Errorf("ten reads took %v", time.Since(start))
			}
		})
	}
}
