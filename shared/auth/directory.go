package auth

import (
	"context"
	"errors"
	"log/slog"
	"sync"
	"time"

	"foura-mcp/shared/base/refresh"
	"foura-mcp/shared/store/state"
)

// tableMaxAge and fileMaxAge are how long the people are used before they are read again.
const (
	tableMaxAge = time.Minute
	fileMaxAge  = time.Second
)

// A Directory is a server's view of the people. It is safe for concurrent use.
// It keeps a copy of them all, and only a caller who is known renews that copy.
type Directory struct {
	People People
	log    *slog.Logger
	// isFile means that reads are free, so even a stranger may cause one.
	isFile   bool
	schedule *refresh.Schedule

	mu     sync.Mutex
	people map[ID]Person
	grants map[string]*Grant // Nil stands for one that has ended.
	secret []byte
}

// NewDirectory reads nothing yet.
func NewDirectory(store state.Store, log *slog.Logger) *Directory {
	d := &Directory{People: People{store}, log: log, isFile: state.IsFile(store), people: map[ID]Person{}, grants: map[string]*Grant{}}
	maxAge := tableMaxAge
	if d.isFile {
		maxAge = fileMaxAge
	}
	d.schedule = refresh.New(refresh.Config{What: "tokens", MaxAge: maxAge, Read: d.load, Log: log,
		Discredits: func(failure error) bool { return errors.Is(failure, state.ErrDamaged) }})
	return d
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
	ctx, cancel := context.WithTimeout(ctx, refresh.Timeout)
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

// refresh reads the people if that is due. It fails if there is no copy that can be trusted.
func (d *Directory) refresh(ctx context.Context) error {
	if err := d.schedule.Ensure(ctx); err != nil {
		return &UnavailableError{err}
	}
	return nil
}

func (d *Directory) load(ctx context.Context, _ bool) error {
	all, err := d.People.load(ctx)
	if err != nil {
		return err
	}
	people := make(map[ID]Person, len(all.people))
	for _, person := range all.people {
		people[person.ID] = person
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	for id := range all.grants {
		if grant, found := d.grants[id]; found && grant == nil {
			all.grants[id] = nil // It ended during the read.
		}
	}
	d.people, d.grants, d.secret = people, all.grants, all.secret
	return nil
}
