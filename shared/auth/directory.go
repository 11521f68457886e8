package auth

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"foura-mcp/shared/store/state"
)

const (
	// tableMaxAge and fileMaxAge are how long the people are used before they are read again.
	tableMaxAge = time.Minute
	fileMaxAge  = time.Second
	// maxStaleness bounds how long a revoked token can outlive an outage of the state.
	maxStaleness = 15 * time.Minute
	// retryGap follows a failed read. While older people can stand in, staleRetryGap does.
	retryGap      = 5 * time.Second
	staleRetryGap = 15 * time.Second
	readTimeout   = 3 * time.Second
)

// A Directory is a server's view of the people. It is safe for concurrent use.
//
// It keeps a copy of them all, and only a caller who is known renews that copy. It does so inside
// a request, because Lambda freezes the process between them, and goes by the wall clock for the same reason.
type Directory struct {
	People People
	log    *slog.Logger
	// isFile means that reads are free, so even a stranger may cause one.
	isFile bool

	// reading is held during a read of all the people, so that callers share one.
	reading sync.Mutex

	mu       sync.Mutex
	people   map[ID]Person
	grants   map[string]*Grant // Nil stands for one that has ended.
	secret   []byte
	loadedAt time.Time
	triedAt  time.Time
	dueAt    time.Time
	failure  error
}

// NewDirectory reads nothing yet.
func NewDirectory(store state.Store, log *slog.Logger) *Directory {
	_, isFile := store.(*state.File)
	return &Directory{People: People{store}, log: log, isFile: isFile, people: map[ID]Person{}, grants: map[string]*Grant{}}
}

// UnavailableError means that the state cannot be read, so nobody knows whether the caller was revoked or has limits.
// Its cause may name the AWS account, so it is for logs only.
type UnavailableError struct{ Cause error }

// Summary says what failed without saying why.
func (*UnavailableError) Summary() string { return "the state that holds the tokens cannot be read" }

func (e *UnavailableError) Error() string { return e.Summary() + ": " + e.Cause.Error() }

// Key returns 32 secret bytes for a purpose, the same on every instance and for good.
// Only the first call in a process may reach the state.
func (d *Directory) Key(ctx context.Context, purpose string) ([]byte, error) {
	if d.knownSecret() == nil {
		if err := d.refresh(ctx); err != nil {
			return nil, err
		}
	}
	secret := d.knownSecret()
	if secret == nil {
		var err error
		secret, err = d.People.secret(ctx)
		if err != nil {
			return nil, &UnavailableError{err}
		}
		d.mu.Lock()
		d.secret = secret
		d.mu.Unlock()
	}
	return sign(secret, "key "+purpose), nil
}

func (d *Directory) knownSecret() []byte {
	d.mu.Lock()
	defer d.mu.Unlock()
	return d.secret
}

func (d *Directory) isEmpty() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	return len(d.people) == 0
}

// cached returns a person from the copy, however old it is.
func (d *Directory) cached(id ID) (Person, bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	person, found := d.people[id]
	return person, found
}

func (d *Directory) remember(person Person) {
	d.mu.Lock()
	defer d.mu.Unlock()
	known := d.people[person.ID]
	if !known.IsRevoked() {
		d.people[person.ID] = person
	}
}

// readOne reads someone who is newer than the copy. It returns ErrUnknown if there is no record.
func (d *Directory) readOne(ctx context.Context, id ID) (Person, error) {
	ctx, cancel := context.WithTimeout(ctx, readTimeout)
	defer cancel()
	person, err := d.People.Get(ctx, id)
	switch {
	case errors.Is(err, state.ErrNotFound):
		return Person{}, ErrUnknown
	case err != nil:
		d.log.Error("a token cannot be looked up", "error", err)
		return Person{}, &UnavailableError{err}
	}
	d.remember(person)
	return person, nil
}

func wallClock() time.Time { return time.Now().Round(0) }

// refresh reads the people if that is due. It fails if there is no copy that can be trusted.
func (d *Directory) refresh(ctx context.Context) error {
	if d.isDue() {
		d.reading.Lock()
		if d.isDue() {
			d.reload(ctx)
		}
		d.reading.Unlock()
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if d.failure != nil && wallClock().Sub(d.loadedAt) > maxStaleness {
		return &UnavailableError{d.failure}
	}
	return nil
}

func (d *Directory) isDue() bool {
	d.mu.Lock()
	defer d.mu.Unlock()
	now := wallClock()
	return !now.Before(d.dueAt) || now.Before(d.triedAt)
}

func (d *Directory) reload(ctx context.Context) {
	// Others wait for this read, so one caller hanging up must not fail it.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), readTimeout)
	defer cancel()
	started := wallClock()
	all, err := d.People.load(ctx)

	d.mu.Lock()
	defer d.mu.Unlock()
	d.failure, d.triedAt = err, wallClock()
	switch age := d.triedAt.Sub(d.loadedAt); {
	case err == nil:
		d.people = make(map[ID]Person, len(all.people))
		for _, person := range all.people {
			d.people[person.ID] = person
		}
		for id := range all.grants {
			if grant, found := d.grants[id]; found && grant == nil {
				all.grants[id] = nil // It ended during the read.
			}
		}
		d.grants, d.secret = all.grants, all.secret
		d.loadedAt, d.dueAt = started, started.Add(tableMaxAge)
		if d.isFile {
			d.dueAt = d.triedAt.Add(fileMaxAge)
		}
	case age > maxStaleness:
		d.dueAt = d.triedAt.Add(retryGap)
		d.log.Error("the tokens cannot be read; refusing calls", "error", err)
	default:
		d.dueAt = d.triedAt.Add(staleRetryGap)
		d.log.Warn("the tokens cannot be read; keeping the last good ones", "error", err, "age_s", int(age.Seconds()))
	}
}
