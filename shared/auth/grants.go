package auth

import (
	"context"
	"errors"
	"slices"
	"time"

	"foura-mcp/shared/base/refresh"
	"foura-mcp/shared/store/state"
)

// grantPrefix starts the record ID of a grant. Grants are kept among the people,
// so that the one read a minute that checks a token checks an OAuth token too.
const grantPrefix = "grant-"

// A Grant is a person's consent that one OAuth client may call in their name. It holds no usable secret.
type Grant struct {
	Person []byte `json:"person"`
	// Provider is the issuer that vouched for the person, if one did.
	Provider string `json:"provider,omitempty"`
	// NeedsOwnEntry means that the provider did not count the person as one of their address's domain.
	NeedsOwnEntry bool `json:"needs_own_entry,omitempty"`
	// SecretHash is the hash of a secret that each of the grant's tokens carries.
	SecretHash []byte `json:"secret_hash,omitempty"`
	// Generation is the number of the refresh token in use.
	Generation int `json:"generation,omitempty"`
	// Rotations are the times of the latest refreshes, oldest first.
	Rotations []time.Time `json:"rotations,omitempty"`
	Expires   time.Time   `json:"expires"`
}

// Holder returns the ID of the person who gave the grant.
func (g *Grant) Holder() (id ID) {
	copy(id[:], g.Person)
	return id
}

// EndGrants ends the grants of the chosen people, and returns how many there were.
func (p People) EndGrants(ctx context.Context, isChosen func(ID) bool) (int, error) {
	return p.records().TakeAll(ctx, func(s storedPerson) bool { return s.Grant != nil && isChosen(s.Grant.Holder()) })
}

// The methods below may read the state, so a grant's ID must come from something that a stranger cannot forge.
// They fail with ErrUnknown if the grant has ended, or with an *UnavailableError.

// AddGrant stores a new grant. It returns state.ErrConflict if there is one with that ID.
func (d *Directory) AddGrant(ctx context.Context, id string, grant Grant) error {
	record := state.Record[storedPerson]{ID: grantPrefix + id, Value: storedPerson{Grant: &grant}, Expires: grant.Expires}
	switch err := d.People.records().Put(ctx, record); {
	case errors.Is(err, state.ErrConflict):
		return err
	case err != nil:
		return &UnavailableError{err}
	}
	d.rememberGrant(id, &grant)
	return nil
}

// Grant returns a grant, as of a minute ago at most.
func (d *Directory) Grant(ctx context.Context, id string) (Grant, error) {
	grant, found := d.cachedGrant(id)
	if !found || grant != nil && !d.isRevoked(grant.Holder()) {
		if err := d.refresh(ctx); err != nil {
			return Grant{}, err
		}
		grant, found = d.cachedGrant(id)
	}
	if !found {
		ctx, cancel := context.WithTimeout(ctx, refresh.Timeout)
		defer cancel()
		record, err := d.People.records().Get(ctx, grantPrefix+id)
		if err != nil && !errors.Is(err, state.ErrNotFound) {
			d.log.Error("a grant cannot be looked up", "error", err)
			return Grant{}, &UnavailableError{err}
		}
		grant = record.Value.Grant
		d.rememberGrant(id, grant)
	}
	if grant == nil {
		return Grant{}, ErrUnknown
	}
	return *grant, nil
}

// UpdateGrant changes a grant as it is now. No racing change is lost. An error from change stops the update and is returned.
func (d *Directory) UpdateGrant(ctx context.Context, id string, change func(*Grant) error) (Grant, error) {
	if d.hasEnded(id) {
		return Grant{}, ErrUnknown
	}
	var refusal error
	stored, err := d.People.records().Update(ctx, grantPrefix+id, func(record *state.Record[storedPerson]) error {
		if record.Value.Grant == nil {
			d.rememberGrant(id, nil)
			refusal = ErrUnknown
			return refusal
		}
		refusal = change(record.Value.Grant)
		record.Expires = record.Value.Grant.Expires
		return refusal
	})
	switch {
	case refusal != nil:
		return Grant{}, refusal
	case err != nil:
		return Grant{}, &UnavailableError{err}
	}
	d.rememberGrant(id, stored.Grant)
	return *stored.Grant, nil
}

// EndGrant ends a grant for good. Doing so twice is no error.
func (d *Directory) EndGrant(ctx context.Context, id string) error {
	if d.hasEnded(id) {
		return nil
	}
	_, err := d.People.records().Take(ctx, grantPrefix+id)
	if err != nil && !errors.Is(err, state.ErrNotFound) {
		return &UnavailableError{err}
	}
	d.rememberGrant(id, nil)
	return nil
}

// GrantsOf returns the IDs of a person's grants in the copy, starting with the one that expires first.
func (d *Directory) GrantsOf(person ID) []string {
	d.mu.Lock()
	defer d.mu.Unlock()
	var ids []string
	for id, grant := range d.grants {
		if grant != nil && grant.Holder() == person {
			ids = append(ids, id)
		}
	}
	slices.SortFunc(ids, func(a, b string) int { return d.grants[a].Expires.Compare(d.grants[b].Expires) })
	return ids
}

func (d *Directory) isRevoked(id ID) bool {
	person, _ := d.cached(id)
	return person.IsRevoked()
}

func (d *Directory) hasEnded(id string) bool {
	grant, found := d.cachedGrant(id)
	return found && grant == nil
}

func (d *Directory) cachedGrant(id string) (grant *Grant, found bool) {
	d.mu.Lock()
	defer d.mu.Unlock()
	grant, found = d.grants[id]
	return grant, found
}

// rememberGrant takes nil for a grant that has ended, which nothing undoes.
func (d *Directory) rememberGrant(id string, grant *Grant) {
	d.mu.Lock()
	defer d.mu.Unlock()
	known, found := d.grants[id]
	if !found || known != nil {
		d.grants[id] = grant
	}
}
