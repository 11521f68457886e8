// Package roster is the operator's view of who may call: the people in the state,
// the tokens in the settings, and what each of them has used.
package roster

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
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

// BudgetLeft returns what is left of the member's own budget, or nil if there is none. The server's default is not known here.
func (m *Member) BudgetLeft() *policy.Credits {
	budget := m.Limits.Budget
	if !budget.Applies() {
		return nil
	}
	return new(max(budget.Credits-m.Usage.Spent(budget.Period, time.Now()), 0))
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

// ErrNoSuchName does not repeat the name, in case that is the token itself.
var ErrNoSuchName = errors.New("no token of that name")

// Find returns those of a name who are not revoked. Tokens in the settings may share a name. Letter case counts only
// to tell two of them apart. With nobody to return, it fails with ErrNoSuchName or an *auth.EndedError.
func (r Roster) Find(ctx context.Context, name string) ([]Member, error) {
	members, err := r.Members(ctx)
	if err != nil {
		return nil, err
	}
	named := slices.DeleteFunc(members, func(m Member) bool { return !strings.EqualFold(m.Name, name) })
	if len(named) == 0 {
		return nil, fmt.Errorf("%s has %w; `foura-mcp token list` shows the names", r.People.Store, ErrNoSuchName)
	}
	revoked := &auth.EndedError{Name: named[0].Name, How: auth.Revoked}
	bySpelling := map[string][]Member{}
	for _, member := range named {
		if !member.IsRevoked() {
			bySpelling[member.Name] = append(bySpelling[member.Name], member)
		}
	}
	switch spellings := slices.Sorted(maps.Keys(bySpelling)); {
	case len(spellings) == 0:
		return nil, revoked
	case len(spellings) == 1:
		return bySpelling[spellings[0]], nil
	case bySpelling[name] == nil:
		return nil, fmt.Errorf("that could mean any of %q: type one of them exactly", spellings)
	}
	return bySpelling[name], nil
}

// Add makes a token with the person's name, limits and expiry, and returns its secret for the only time.
// The name must be nobody's, in any letter case, so that limits and revocations reach the person who is meant.
func (r Roster) Add(ctx context.Context, person auth.Person) (token string, err error) {
	members, err := r.Members(ctx)
	if err != nil {
		return "", err
	}
	for _, member := range members {
		if strings.EqualFold(member.Name, person.Name) && !member.IsRevoked() {
			return "", &auth.NameTakenError{Name: member.Name}
		}
	}
	return r.People.Add(ctx, person)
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
func (r Roster) Revoke(ctx context.Context, name string) (stored string, wasRevoked bool, err error) {
	members, err := r.Find(ctx, name)
	if ended, ok := errors.AsType[*auth.EndedError](err); ok {
		return ended.Name, true, nil
	}
	if err != nil {
		return "", false, err
	}
	for _, member := range members {
		if err := r.People.Revoke(ctx, member.Person); err != nil {
			return "", false, err
		}
	}
	return members[0].Name, false, nil
}

// A Row is what the tokens of one name did on one day in UTC.
type Row struct {
	Date     string  `json:"date"`
	Token    string  `json:"token"`
	Calls    int64   `json:"calls"`
	Errors   int64   `json:"errors"`
	Credits  float64 `json:"credits"`
	Searches int64   `json:"searches"`
}

// Usage returns a row for each day from first to last and each name that was active on it.
func (r Roster) Usage(ctx context.Context, first, last time.Time) ([]Row, error) {
	rows := []Row{}
	var month []meter.Usage
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		if day.Equal(first) || day.Day() == 1 {
			var err error
			month, err = meter.ReadMonth(ctx, r.People.Store, day)
			if err != nil {
				return nil, err
			}
		}
		rows = append(rows, rowsOn(day, month)...)
	}
	return rows, nil
}

func rowsOn(day time.Time, month []meter.Usage) []Row {
	byName := map[string]meter.Day{}
	for _, usage := range month {
		figures := usage.On(day)
		if figures != (meter.Day{}) {
			byName[usage.Name] = byName[usage.Name].Plus(figures)
		}
	}
	var rows []Row
	for _, name := range slices.SortedFunc(maps.Keys(byName), compareNames) {
		sum := byName[name]
		rows = append(rows, Row{Date: day.Format(time.DateOnly), Token: name, Calls: sum.Calls, Errors: sum.Errors,
			Credits: sum.Credits.Float(), Searches: sum.Searches})
	}
	return rows
}
