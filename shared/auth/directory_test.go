package auth_test

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"log/slog"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
	"foura-mcp/test/fake/localaws"
)

var quiet = slog.New(slog.DiscardHandler)

// A remote is a file that passes for a table, counts its reads and can be cut off.
type remote struct {
	state.Store
	reads atomic.Int64
	down  atomic.Bool
	// afterList runs while the answer to a List is on its way.
	afterList func()
}

func newRemote(t *testing.T) *remote { return &remote{Store: &state.File{Dir: t.TempDir()}} }

func (r *remote) Get(ctx context.Context, key state.Key) (state.Item, error) {
	r.reads.Add(1)
	return r.Store.Get(ctx, key)
}

func (r *remote) List(ctx context.Context, kind string) ([]state.Item, error) {
	r.reads.Add(1)
	if r.down.Load() {
		return nil, errors.New("no route")
	}
	if r.afterList != nil {
		defer r.afterList()
	}
	return r.Store.List(ctx, kind)
}

func add(t *testing.T, store state.Store, person auth.Person) (token string, _ auth.Person) {
	t.Helper()
	token, err := auth.People{Store: store}.Add(t.Context(), person)
	if err != nil {
		t.Error(err)
	}
	person.ID = sha256.Sum256([]byte(token))
	return token, person
}

func revoke(t *testing.T, store state.Store, person auth.Person) {
	t.Helper()
	if err := (auth.People{Store: store}).Revoke(t.Context(), person); err != nil {
		t.Error(err)
	}
}

// verdict is the caller's name, or why they were refused.
func verdict(caller auth.Principal, err error) string {
	if ended, ok := errors.AsType[*auth.EndedError](err); ok {
		return ended.Name + " " + ended.How
	}
	if errors.Is(err, auth.ErrUnknown) {
		return "unknown"
	}
	if errors.As(err, new(*auth.UnavailableError)) {
		return "unavailable"
	}
	return caller.Name
}

func expect(t *testing.T, d *auth.Directory, settings *auth.Policy, token, want string) {
	t.Helper()
	if got := verdict(d.Admit(t.Context(), settings, []string{token})); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
}

func TestANewTokenWorksAtOnceAndAChangeWithinAMinute(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store := newRemote(t)
		listed, listedSecret := auth.NewToken("listed")
		settings := &auth.Policy{Tokens: []auth.Token{listed}, Passthrough: true, Defaults: policy.Limits{Rate: 5}}
		d := auth.NewDirectory(store, quiet)
		first, ana := add(t, store, auth.Person{Name: "ana"})
		expect(t, d, settings, first, "ana")
		second, bo := add(t, store, auth.Person{Name: "bo", Expires: time.Now().Add(time.Hour)})
		expect(t, d, settings, second, "bo")
		expect(t, d, settings, listedSecret, "listed")

		revoke(t, store, ana)
		revoke(t, store, auth.Person{ID: listed.Hash, Name: "listed", Kind: auth.Configured})
		if _, err := d.People.Update(t.Context(), bo, func(p *auth.Person) { p.Limits.ReadOnly = true }); err != nil {
			t.Fatal(err)
		}
		time.Sleep(time.Minute)
		expect(t, d, settings, first, "ana revoked")
		expect(t, d, settings, listedSecret, "listed revoked")
		if caller, _ := d.Identify(t.Context(), settings, second); !caller.Rules.ReadOnly || caller.Rules.Rate != 5 || caller.ID != bo.ID {
			t.Errorf("%+v", caller)
		}
		time.Sleep(time.Hour)
		expect(t, d, settings, second, "bo expired")
	})
}

func TestAGrantThatEndsDuringAReadStaysEnded(t *testing.T) {
	store := newRemote(t)
	d := auth.NewDirectory(store, quiet)
	err := d.AddGrant(t.Context(), "g", auth.Grant{Expires: time.Now().Add(time.Hour)})
	store.afterList = func() { err = errors.Join(err, d.EndGrant(t.Context(), "g")) }
	if _, ended := d.Grant(t.Context(), "g"); err != nil || !errors.Is(ended, auth.ErrUnknown) {
		t.Errorf("got %v, %v", ended, err)
	}
}

func TestStrangersCauseNoReads(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, settings := newRemote(t), &auth.Policy{}
		good, _ := add(t, store, auth.Person{Name: "ana"})
		revoked, bo := add(t, store, auth.Person{Name: "bo"})
		revoke(t, store, bo)
		foreign, _ := add(t, newRemote(t), auth.Person{Name: "eve"})
		store.reads.Store(0)
		d := auth.NewDirectory(store, quiet)
		expect(t, d, settings, "guess", "unknown")
		expect(t, d, &auth.Policy{Passthrough: true}, "own-key", "passthrough")
		if store.reads.Load() != 0 {
			t.Error("a credential that is not of our form caused a read")
		}
		for range 100 {
			expect(t, d, settings, foreign, "unknown")
			expect(t, d, settings, strings.Replace(good, "fmcp_", "fmcp_a", 1), "unknown")
			expect(t, d, settings, revoked, "bo revoked")
			time.Sleep(time.Minute)
		}
		if reads := store.reads.Load(); reads != 1 {
			t.Errorf("%d reads, want the one that finds the server's secret", reads)
		}
	})
}

func TestAnOutageIsBridgedForAQuarterOfAnHour(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		store, settings := newRemote(t), &auth.Policy{}
		token, _ := add(t, store, auth.Person{Name: "ana"})
		d := auth.NewDirectory(store, quiet)
		expect(t, d, settings, token, "ana")
		store.down.Store(true)
		expect(t, auth.NewDirectory(store, quiet), settings, token, "unavailable")
		time.Sleep(14 * time.Minute)
		expect(t, d, settings, token, "ana")
		time.Sleep(2 * time.Minute)
		expect(t, d, settings, token, "unavailable")
		store.down.Store(false)
		time.Sleep(5 * time.Second)
		expect(t, d, settings, token, "ana")
	})
}

func TestALimitedTokenThatLeavesTheSettingsIsUnknown(t *testing.T) {
	listed, secret := auth.NewToken("listed")
	d := auth.NewDirectory(newRemote(t), quiet)
	if _, err := d.People.Update(t.Context(), auth.Person{ID: listed.Hash, Name: "listed", Kind: auth.Configured}, func(*auth.Person) {}); err != nil {
		t.Fatal(err)
	}
	expect(t, d, &auth.Policy{Tokens: []auth.Token{listed}}, secret, "listed")
	expect(t, d, &auth.Policy{}, secret, "unknown")
	if got := verdict(d.Lookup(t.Context(), &auth.Policy{}, listed.Hash)); got != "unknown" {
		t.Errorf("by its id: %s", got)
	}
}

func TestSigningInAgainDoesNotUndoARevocation(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		ctx, settings, id := t.Context(), &auth.Policy{Defaults: policy.Limits{Rate: 5}}, auth.SignInID("https://id.test", "7")
		one, other := auth.NewDirectory(open(), quiet), auth.NewDirectory(open(), quiet)
		key, err := one.Key(ctx, "a")
		same, _ := other.Key(ctx, "a")
		different, _ := other.Key(ctx, "b")
		if err != nil || len(key) != 32 || !slices.Equal(key, same) || slices.Equal(key, different) {
			t.Errorf("the keys are %x, %x and %x: %v", key, same, different, err)
		}
		if caller, err := one.Enroll(ctx, settings, id, "ana@example.com"); err != nil || caller.Rules.Rate != 5 {
			t.Fatalf("%+v, %v", caller, err)
		}
		if got := verdict(other.Lookup(ctx, settings, id)); got != "ana@example.com" {
			t.Errorf("on another instance: %s", got)
		}
		revoke(t, open(), auth.Person{ID: id})
		if got := verdict(one.Enroll(ctx, settings, id, "new@example.com")); got != "ana@example.com revoked" {
			t.Error(got)
		}
	})
}

func TestRacingAddsAndRevokesLoseNothing(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		const rounds = 15
		var group sync.WaitGroup
		var want sync.Map
		var twins atomic.Int32
		for i := range rounds {
			token, old := add(t, open(), auth.Person{Name: fmt.Sprint("old", i)})
			want.Store(token, old.Name+" revoked")
			group.Go(func() { revoke(t, open(), old) })
			group.Go(func() {
				_, _ = auth.People{Store: open()}.Update(t.Context(), old, func(p *auth.Person) { p.Limits.Rate = 9 })
			})
			group.Go(func() {
				token, added := add(t, open(), auth.Person{Name: fmt.Sprint("new", i)})
				want.Store(token, added.Name)
			})
			group.Go(func() {
				if _, err := (auth.People{Store: open()}).Add(t.Context(), auth.Person{Name: "twin"}); err == nil {
					twins.Add(1)
				}
			})
		}
		group.Wait()
		d := auth.NewDirectory(open(), quiet)
		for token, verdict := range want.Range {
			expect(t, d, &auth.Policy{}, token.(string), verdict.(string))
		}
		if people, err := d.People.List(t.Context()); err != nil || len(people) != 2*rounds+1 || twins.Load() != 1 {
			t.Errorf("%d people and %d twins: %v", len(people), twins.Load(), err)
		}
		add(t, open(), auth.Person{Name: "old0"})
	})
}

func TestAThousandTokens(t *testing.T) {
	localaws.EachStore(t, func(t *testing.T, open func() state.Store) {
		const adders, each = 50, 20
		store, tokens := open(), make([]string, adders*each)
		var group sync.WaitGroup
		for adder := range adders {
			group.Go(func() {
				for i := adder * each; i < (adder+1)*each; i++ {
					tokens[i], _ = add(t, store, auth.Person{Name: fmt.Sprint("person", i)})
				}
			})
		}
		group.Wait()
		counted := &remote{Store: open()}
		d := auth.NewDirectory(counted, quiet)
		for i, token := range tokens {
			expect(t, d, &auth.Policy{}, token, fmt.Sprint("person", i))
		}
		if reads := counted.reads.Load(); reads != 1 {
			t.Errorf("%d reads", reads)
		}
	})
}

func TestARevokedTokenThatLeavesTheSettingsIsNotTakenForAKey(t *testing.T) {
	store, settings := newRemote(t), &auth.Policy{Key: "stored-key", Passthrough: true}
	revoke(t, store, auth.Person{ID: sha256.Sum256([]byte("hand-made")), Name: "ci", Kind: auth.Configured})
	d := auth.NewDirectory(store, quiet)
	expect(t, d, settings, "stored-key", auth.KeyName)
	expect(t, d, settings, "hand-made", "ci revoked")
}
