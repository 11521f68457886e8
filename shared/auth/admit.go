package auth

import (
	"context"
	"errors"
	"slices"
	"strings"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/base/refresh"
)

// ErrUnknown means that the credential is missing, or is nobody's.
var ErrUnknown = errors.New("the credential is not known")

// The ways in which access ends.
const (
	Revoked = "revoked"
	Expired = "expired"
)

// An EndedError means that the caller is known, but may no longer call.
type EndedError struct {
	Name string
	// How is Revoked or Expired.
	How string
}

func (e *EndedError) Error() string { return "the token " + e.Name + " is " + e.How }

// Admit identifies the sender of a request by its Credentials. Like the other ways to find a
// Principal, it fails with ErrUnknown, an *EndedError or an *UnavailableError.
func (d *Directory) Admit(ctx context.Context, p *Policy, offered []string) (Principal, error) {
	for _, credential := range offered {
		caller, err := d.Identify(ctx, p, credential)
		if !errors.Is(err, ErrUnknown) {
			return caller, err
		}
	}
	if !p.Passthrough || len(offered) == 0 || strings.HasPrefix(offered[0], SecretPrefix) {
		return Principal{}, ErrUnknown
	}
	// Anyone can be this caller, so no rule may apply that needs the state.
	return Principal{Name: "passthrough", ID: TokenID(offered[0]), OwnKey: offered[0],
		Rules: policy.Rules{ServerSites: p.Defaults.Sites}}, nil
}

// Identify returns the holder of a client token or of the stored key.
// Once the server's secret is known, a stranger's guess causes no read of a table.
func (d *Directory) Identify(ctx context.Context, p *Policy, credential string) (Principal, error) {
	if !IsCredential(credential) {
		return Principal{}, ErrUnknown
	}
	id := TokenID(credential)
	_, configured := p.configured(id)
	person, _ := d.cached(id)
	// A revoked token that has left the settings must not pass for a FourA key.
	if configured || person.Kind == Issued || person.IsRevoked() {
		return d.Lookup(ctx, p, id)
	}
	if _, looksIssued := cutTag(credential); !looksIssued {
		return Principal{}, ErrUnknown
	}
	if d.isFile || d.knownSecret() == nil {
		if err := d.refresh(ctx); err != nil {
			return Principal{}, err
		}
	}
	secret := d.knownSecret()
	// The first token of all comes with the secret, and both may be newer than the copy.
	mayBeFirst := d.isFile && secret == nil
	if !isSigned(secret, credential) && !mayBeFirst {
		return Principal{}, ErrUnknown
	}
	return d.Lookup(ctx, p, id)
}

// Lookup returns the principal with an ID, as of a minute ago at most.
// It may read the state, so the ID must come from something that a stranger cannot forge.
func (d *Directory) Lookup(ctx context.Context, p *Policy, id ID) (Principal, error) {
	person, found := d.cached(id)
	// A revocation is final, so someone who was revoked causes no read.
	if !person.IsRevoked() {
		if err := d.refresh(ctx); err != nil {
			return Principal{}, err
		}
		person, found = d.cached(id)
	}
	name, configured := p.configured(id)
	if configured {
		person.ID, person.Name = id, name
		return person.principal(p)
	}
	if !found {
		var err error
		person, err = d.readOne(ctx, id)
		if err != nil {
			return Principal{}, err
		}
	}
	if person.Kind == Configured && !person.IsRevoked() {
		return Principal{}, ErrUnknown // It has been taken out of the settings.
	}
	return person.principal(p)
}

// Enroll records someone whom an identity provider vouched for, under a SignInID and their current name.
// Someone who was revoked stays so.
func (d *Directory) Enroll(ctx context.Context, p *Policy, id ID, name string) (Principal, error) {
	person, err := d.People.enroll(ctx, id, name)
	if err != nil && !person.IsRevoked() {
		return Principal{}, &UnavailableError{err}
	}
	d.remember(person)
	return person.principal(p)
}

// AdmitsNobody reports whether the server has never been given a token, a key or any other way in.
// Only then, and at most once a minute, does it read the state.
func (d *Directory) AdmitsNobody(ctx context.Context, p *Policy) bool {
	if len(p.Tokens) > 0 || p.Key != "" || p.Passthrough || !d.isEmpty() {
		return false
	}
	return d.refresh(ctx) == nil && d.isEmpty()
}

// HasTokens reports whether any client token is in the settings, or in the state and still good.
func (d *Directory) HasTokens(ctx context.Context, p *Policy) (bool, error) {
	if len(p.Tokens) > 0 {
		return true, nil
	}
	ctx, cancel := context.WithTimeout(ctx, refresh.Timeout)
	defer cancel()
	people, err := d.People.List(ctx)
	return slices.ContainsFunc(people, func(p Person) bool { return p.Kind == Issued && !p.IsRevoked() && !p.IsExpired() }), err
}

func (p *Person) principal(settings *Policy) (Principal, error) {
	switch {
	case p.IsRevoked():
		return Principal{}, &EndedError{Name: p.Name, How: Revoked}
	case p.IsExpired():
		return Principal{}, &EndedError{Name: p.Name, How: Expired}
	}
	return Principal{Name: p.Name, ID: p.ID, Rules: p.Limits.Over(settings.Defaults)}, nil
}
