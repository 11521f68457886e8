package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"strings"
	"time"

	"foura-mcp/shared/store/state"
)

// People reads and changes the records of who may call. It is safe for concurrent use, and caches nothing.
type People struct{ Store state.Store }

// The server's secret is kept among the people, so that one read gives a new instance all that it needs.
const (
	peopleKind = "people"
	secretID   = "secret"
)

// A storedPerson is a person, a grant or, under secretID, the server's secret.
type storedPerson struct {
	Person
	Secret []byte `json:"secret,omitempty"`
	Grant  *Grant `json:"grant,omitempty"`
}

func (p People) records() state.Records[storedPerson] {
	return state.Records[storedPerson]{Store: p.Store, Kind: peopleKind}
}

func timestamp() time.Time { return time.Now().UTC().Truncate(time.Second) }

// Get returns a person, or state.ErrNotFound.
func (p People) Get(ctx context.Context, id ID) (Person, error) {
	record, err := p.records().Get(ctx, FormatID(id))
	record.Value.ID = id
	return record.Value.Person, err
}

// List returns everyone who has a record, revoked or not.
func (p People) List(ctx context.Context) ([]Person, error) {
	all, err := p.load(ctx)
	return all.people, err
}

// A snapshot is all that one read of the people gives.
type snapshot struct {
	people []Person
	grants map[string]*Grant
	// secret is nil if none was made yet.
	secret []byte
}

func (p People) load(ctx context.Context) (snapshot, error) {
	all := snapshot{grants: map[string]*Grant{}}
	records, err := p.records().List(ctx)
	for _, record := range records {
		if record.ID == secretID {
			all.secret = record.Value.Secret
			continue
		}
		if record.Value.Grant != nil {
			all.grants[strings.TrimPrefix(record.ID, grantPrefix)] = record.Value.Grant
			continue
		}
		id, ok := ParseID(record.ID)
		if !ok {
			return snapshot{}, fmt.Errorf("a person in %s has a damaged id", p.Store)
		}
		record.Value.ID = id
		all.people = append(all.people, record.Value.Person)
	}
	return all, err
}

// secret returns the server's secret, and makes it if there is none.
func (p People) secret(ctx context.Context) ([]byte, error) {
	for {
		record, err := p.records().Get(ctx, secretID)
		if errors.Is(err, state.ErrNotFound) {
			record.Value.Secret = make([]byte, sha256.Size)
			_, _ = rand.Read(record.Value.Secret) // It never fails.
			err = p.records().Put(ctx, record)
		}
		if !errors.Is(err, state.ErrConflict) {
			return record.Value.Secret, err
		}
	}
}

// NameTakenError is the answer to adding a token whose name is in use.
type NameTakenError struct{ Name string }

func (e *NameTakenError) Error() string {
	return fmt.Sprintf("a token named %q exists: choose another name, or revoke that one first", e.Name)
}

// Add makes a token with the person's name, limits and expiry, and returns its secret for the only time.
func (p People) Add(ctx context.Context, person Person) (token string, err error) {
	if err := CheckName(person.Name); err != nil {
		return "", fmt.Errorf("a token %w", err)
	}
	secret, err := p.secret(ctx)
	if err != nil {
		return "", err
	}
	token = signedToken(secret)
	person.Kind, person.Created = Issued, timestamp()
	id := FormatID(TokenID(token))
	// The record comes first, so that a name never points at nobody.
	if err := p.records().Put(ctx, state.Record[storedPerson]{ID: id, Value: storedPerson{Person: person}}); err != nil {
		return "", err
	}
	if err := p.claimName(ctx, person.Name, id); err != nil {
		_, _ = p.records().Take(ctx, id) // If the record stays, nobody has its secret.
		return "", err
	}
	return token, nil
}

// claimName lets only one of several racing tokens have a name. A revocation frees it.
func (p People) claimName(ctx context.Context, name, id string) error {
	names := state.Records[string]{Store: p.Store, Kind: "names"}
	_, err := names.Update(ctx, name, func(claim *state.Record[string]) error {
		if claim.Exists() {
			holder, err := p.records().Get(ctx, claim.Value)
			if err == nil && !holder.Value.IsRevoked() {
				return &NameTakenError{name}
			}
			if err != nil && !errors.Is(err, state.ErrNotFound) {
				return err
			}
		}
		claim.Value = id
		return nil
	})
	return err
}

// Update changes a person's record, and starts from person if there is none. No racing change is lost.
// For someone who was revoked, it changes nothing and returns an *EndedError.
func (p People) Update(ctx context.Context, person Person, change func(*Person)) (Person, error) {
	stored, err := p.records().Update(ctx, FormatID(person.ID), func(record *state.Record[storedPerson]) error {
		if !record.Exists() {
			record.Value.Person = person
			record.Value.Created = timestamp()
		}
		if record.Value.IsRevoked() {
			return &EndedError{Name: record.Value.Name, How: Revoked}
		}
		change(&record.Value.Person)
		return nil
	})
	stored.ID = person.ID
	return stored.Person, err
}

// Revoke ends a person's access for good. Doing so twice is no error.
func (p People) Revoke(ctx context.Context, person Person) error {
	_, err := p.Update(ctx, person, func(person *Person) { person.Revoked = timestamp() })
	if _, already := errors.AsType[*EndedError](err); already {
		return nil
	}
	return err
}
