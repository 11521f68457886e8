package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"strings"
	"time"

	"foura-mcp/shared/auth/policy"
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
	token = withTag(secret, newSecret())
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

// An ID is the same on each of a person's calls. For a token, it is the hash of the secret.
type ID = [sha256.Size]byte

// TokenID returns the ID of a credential's holder.
func TokenID(secret string) ID { return sha256.Sum256([]byte(secret)) }

// FormatID writes an ID as it is stored.
func FormatID(id ID) string { return hex.EncodeToString(id[:]) }

// ParseID reads the 64 hexadecimal digits of an ID.
func ParseID(text string) (_ ID, ok bool) {
	id, err := hex.DecodeString(text)
	if err != nil || len(id) != sha256.Size {
		return ID{}, false
	}
	return ID(id), true
}

// A Kind says how a person proves who they are.
type Kind string

// The kinds.
const (
	// Issued is a token that People.Add made.
	Issued Kind = "token"
	// Configured is a token from the settings. Its record holds limits or a revocation, and admits nobody by itself.
	Configured Kind = "configured"
	// SignedIn is someone from an identity provider, who has no token.
	SignedIn Kind = "sign-in"
	// Awaited is an address that has not signed in yet. Its record holds limits or a revocation, and admits nobody.
	Awaited Kind = "address"
)

// A Person is a token, or someone who signed in. The record outlives a revocation, so that nothing can undo one.
type Person struct {
	ID      ID            `json:"-"`
	Name    string        `json:"name"`
	Kind    Kind          `json:"kind"`
	Limits  policy.Limits `json:"limits,omitzero"`
	Created time.Time     `json:"created,omitzero"`
	Expires time.Time     `json:"expires,omitzero"`
	Revoked time.Time     `json:"revoked,omitzero"`
}

// IsRevoked reports whether the person was revoked.
func (p *Person) IsRevoked() bool { return !p.Revoked.IsZero() }

// IsExpired reports whether the person's time is up.
func (p *Person) IsExpired() bool { return !p.Expires.IsZero() && !time.Now().Before(p.Expires) }

// SignInID returns the ID of a subject at an identity provider. No token has it, since a credential holds no space.
func SignInID(issuer, subject string) ID {
	return sha256.Sum256(fmt.Appendf(nil, "sign-in %q %q", issuer, subject))
}
