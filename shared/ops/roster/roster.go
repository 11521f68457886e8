// Package roster is the operator's view of who may call: the people in the state,
// the tokens in the settings, and what each of them has used.
package roster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
)

// A Roster reads and changes the callers of one server.
type Roster struct {
	People auth.People
	// Listed are the tokens in the server's settings, as far as the operator can see them.
	Listed []auth.Entry
}

// A Member is someone who may call, or who once could.
type Member struct {
	auth.Person
	// Listed is true of a token that was found in the settings, and Plain of one that is there unhashed.
	Listed, Plain bool
	// Usage is this month's.
	Usage meter.Usage
	// LastUse is zero if there was no call this month or last.
	LastUse time.Time
}

// Members returns everyone, revoked or not, ordered by name. A token in settings
// that the operator cannot see, such as another machine's variables, is known once it has called.
func (r Roster) Members(ctx context.Context) ([]Member, error) {
	people, err := r.People.List(ctx)
	if err != nil {
		return nil, err
	}
	byID := map[auth.ID]*Member{}
	for _, person := range people {
		byID[person.ID] = &Member{Person: person}
	}
	find := func(id auth.ID, name string) *Member {
		if byID[id] == nil {
			byID[id] = &Member{Person: auth.Person{ID: id, Name: name, Kind: auth.Configured}}
		}
		return byID[id]
	}
	for _, entry := range r.Listed {
		member := find(entry.Hash, entry.Name)
		member.Name, member.Listed, member.Plain = entry.Name, true, entry.Plain
	}
	now := time.Now().UTC()
	lastMonth := now.AddDate(0, 0, -now.Day())
	for _, month := range []time.Time{now, lastMonth} {
		usages, err := meter.ReadMonth(ctx, r.People.Store, month)
		if err != nil {
			return nil, err
		}
		for _, usage := range usages {
			if usage.Name == auth.Local.Name && byID[usage.ID] == nil {
				continue // This is stdio, or a token that lasted for one run of serve.
			}
			member := find(usage.ID, usage.Name)
			member.LastUse = cmp.Or(member.LastUse, usage.LastUse())
			if month.Equal(now) {
				member.Usage = usage
			}
		}
	}
	members := make([]Member, 0, len(byID))
	for _, member := range byID {
		members = append(members, *member)
	}
	slices.SortFunc(members, func(a, b Member) int {
		return cmp.Or(compareNames(a.Name, b.Name), a.Created.Compare(b.Created), slices.Compare(a.ID[:], b.ID[:]))
	})
	return members, nil
}

func compareNames(a, b string) int {
	return cmp.Or(strings.Compare(strings.ToLower(a), strings.ToLower(b)), strings.Compare(a, b))
}

// Find returns those of a name who are not revoked. Tokens in the settings may share a name.
// If no name is spelt exactly so, one that differs only in letter case will do.
func (r Roster) Find(ctx context.Context, name string) ([]Member, error) {
	members, err := r.Members(ctx)
	if err != nil {
		return nil, err
	}
	found := slices.DeleteFunc(members, func(m Member) bool { return !strings.EqualFold(m.Name, name) })
	isOtherThan := func(spelling string) func(Member) bool { return func(m Member) bool { return m.Name != spelling } }
	if slices.ContainsFunc(found, func(m Member) bool { return m.Name == name }) {
		found = slices.DeleteFunc(found, isOtherThan(name))
	}
	if len(found) == 0 || slices.ContainsFunc(found, isOtherThan(found[0].Name)) {
		// The name is not repeated, in case it is the token itself.
		return nil, fmt.Errorf("%s has no token of that name; `foura-mcp token list` shows the names", r.People.Store)
	}
	revoked := &auth.EndedError{Name: found[0].Name, How: auth.Revoked}
	found = slices.DeleteFunc(found, func(m Member) bool { return m.IsRevoked() })
	if len(found) == 0 {
		return nil, revoked
	}
	return found, nil
}

// Add makes a token, and returns its secret for the only time.
func (r Roster) Add(ctx context.Context, name string, limits policy.Limits, expires time.Time) (token string, err error) {
	for _, entry := range r.Listed {
		if entry.Name != name {
			continue
		}
		person, _ := r.People.Get(ctx, entry.Hash) // Without a record, it is not revoked.
		if !person.IsRevoked() {
			return "", &auth.NameTakenError{Name: name}
		}
	}
	return r.People.Add(ctx, auth.Person{Name: name, Limits: limits, Expires: expires})
}

// Set changes everyone of a name, and returns them as they now are.
func (r Roster) Set(ctx context.Context, name string, change func(*auth.Person)) ([]Member, error) {
	members, err := r.Find(ctx, name)
	if err != nil {
		return nil, err
	}
	for i, member := range members {
		members[i].Person, err = r.People.Update(ctx, member.Person, change)
		if err != nil {
			return nil, err
		}
	}
	return members, nil
}

// Revoke ends the access of everyone of a name, and returns the name as it is stored. Doing so twice is no error.
func (r Roster) Revoke(ctx context.Context, name string) (string, error) {
	members, err := r.Find(ctx, name)
	if ended, already := errors.AsType[*auth.EndedError](err); already {
		return ended.Name, nil
	}
	if err != nil {
		return "", err
	}
	for _, member := range members {
		if err := r.People.Revoke(ctx, member.Person); err != nil {
			return "", err
		}
	}
	return members[0].Name, nil
}
