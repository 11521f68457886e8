package auth

import (
	"context"
	"crypto/sha256"
	"errors"
	"strings"

	"foura-mcp/shared/store/state"
)

// NewAwaited returns the person who stands for an address until its first sign-in.
// No token has its ID, since a credential holds no space.
func NewAwaited(address string) Person {
	address = strings.ToLower(address)
	return Person{ID: sha256.Sum256([]byte("address " + address)), Name: address, Kind: Awaited}
}

// enroll records an account under its current address. What the operator set for the address while it was
// awaited passes to the account. Failing that, a newcomer starts with the limits of their newest namesake.
func (p People) enroll(ctx context.Context, id ID, address string) (Person, error) {
	people, err := p.List(ctx)
	if err != nil {
		return Person{}, err
	}
	var namesake, awaited Person
	for _, other := range people {
		switch {
		case !strings.EqualFold(other.Name, address):
		case other.Kind == Awaited:
			awaited = other
		case !other.IsRevoked() && !other.Created.Before(namesake.Created):
			namesake = other
		}
	}
	newcomer := Person{ID: id, Kind: SignedIn, Limits: namesake.Limits, Expires: namesake.Expires}
	record := func(person *Person) {
		person.Name = address
		if awaited.Kind == Awaited {
			person.Limits, person.Expires, person.Revoked = awaited.Limits, awaited.Expires, awaited.Revoked
		}
	}
	// The account has the limits before the address loses them, so no racing sign-in goes without.
	person, err := p.Update(ctx, newcomer, record)
	if err != nil || awaited.Kind != Awaited {
		return person, err
	}
	taken, err := p.records().Take(ctx, FormatID(awaited.ID))
	if errors.Is(err, state.ErrNotFound) {
		return person, nil
	}
	if err != nil {
		return person, err
	}
	// The operator may have changed them since they were read.
	awaited = taken.Value.Person
	return p.Update(ctx, newcomer, record)
}
