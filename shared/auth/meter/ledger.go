package meter

import (
	"context"
	"crypto/rand"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
)

// The ledger has one item for each person and month, whose Data is the person's name.
// Counters have short names because DynamoDB bills a write by the kilobyte of the whole item.
const (
	spentInMonth = "spent"
	lastUse      = "last"
	// These are followed by the day of the month.
	spentOnDay    = "s"
	callsOnDay    = "c"
	errorsOnDay   = "e"
	searchesOnDay = "q"
	// These are followed by a Unix minute, and are removed once that is long past.
	callsInMinute = "m"
	callMark      = "h"
	writeMark     = "w"
)

const (
	// Retention is how long a month's usage is kept after the month ends.
	Retention = 400 * 24 * time.Hour
	// longestCall is beyond any call's deadline, counted from the start of its minute.
	longestCall = 5 * time.Minute
	// markLife is when a mark is taken for a crash's, and removed.
	markLife = time.Hour
	// writeMarkLife is how long a write can be repeated without counting twice, if its own process does not tidy up.
	writeMarkLife = 15 * time.Minute
	monthLayout   = "2006-01"
)

func usageKind(at time.Time) string { return "usage " + at.UTC().Format(monthLayout) }

func usageKey(id auth.ID, at time.Time) state.Key {
	return state.Key{Kind: usageKind(at), ID: auth.FormatID(id)}
}

func onDay(counter string, at time.Time) string { return counter + strconv.Itoa(at.UTC().Day()) }

func inMinute(counter string, at time.Time) string {
	return counter + strconv.FormatInt(at.Unix()/60, 10)
}

// newMark names a counter of its own: a callMark, in which a call notes what it has been charged so far,
// or a writeMark, which shows that a write has landed.
func newMark(kind string, at time.Time) string {
	const randomLength = 10
	return inMinute(kind, at) + "_" + strings.ToLower(rand.Text()[:randomLength])
}

// markFor returns what a mark holds: one more than the charge, because a counter at zero cannot be told from a missing one.
func markFor(charge policy.Credits) int64 { return int64(charge) + 1 }

func chargeIn(mark int64) policy.Credits { return policy.Credits(max(mark-1, 0)) }

// spentIn names the counter that a budget limits.
func spentIn(period policy.Period, at time.Time) string {
	if period == policy.Day {
		return onDay(spentOnDay, at)
	}
	return spentInMonth
}

// spending returns a change that adds an amount, which may be negative, to a day and its month.
func spending(key state.Key, at time.Time, amount policy.Credits) state.Change {
	return state.Change{Key: key, Set: state.Counters{}, Expires: policy.Month.End(at).Add(Retention),
		Add: state.Counters{spentInMonth: int64(amount), onDay(spentOnDay, at): int64(amount)}}
}

// parseTemporary returns the kind of a counter that is named after a minute, and when that began. For any other, the kind is "".
func parseTemporary(name string) (kind string, minute time.Time) {
	digits, _, _ := strings.Cut(name[1:], "_")
	number, err := strconv.ParseInt(digits, 10, 64)
	if err != nil || !slices.Contains([]string{callsInMinute, callMark, writeMark}, name[:1]) {
		return "", time.Time{}
	}
	return name[:1], time.Unix(number*60, 0)
}

// staleCounters returns some of the minutes that have passed and the marks that crashes left.
func staleCounters(counters state.Counters, now time.Time) []string {
	var stale []string
	for name := range counters {
		kind, minute := parseTemporary(name)
		age := now.Sub(minute)
		isStale := kind == callsInMinute && age > 2*time.Minute || kind == callMark && age > markLife ||
			kind == writeMark && age > writeMarkLife
		if isStale && len(stale) < mostRemoved {
			stale = append(stale, name)
		}
	}
	return stale
}

// runningCharges returns what the calls that may still be running have been charged.
func runningCharges(counters state.Counters, now time.Time) (sum policy.Credits) {
	for name, mark := range counters {
		if kind, minute := parseTemporary(name); kind == callMark && now.Sub(minute) <= longestCall {
			sum += chargeIn(mark)
		}
	}
	return sum
}

// Usage is what one person did in one month.
type Usage struct {
	ID       auth.ID
	Name     string
	counters state.Counters
}

// A Day is what one person did on one day. Credits include the holds of calls that are running or that crashed.
type Day struct {
	Calls, Errors, Searches int64
	Credits                 policy.Credits
}

// Plus returns the sum of two days.
func (d Day) Plus(other Day) Day {
	return Day{Calls: d.Calls + other.Calls, Errors: d.Errors + other.Errors,
		Searches: d.Searches + other.Searches, Credits: d.Credits + other.Credits}
}

// On returns the figures for a day of the month.
func (u Usage) On(day time.Time) Day {
	return Day{Calls: u.counters[onDay(callsOnDay, day)], Errors: u.counters[onDay(errorsOnDay, day)],
		Searches: u.counters[onDay(searchesOnDay, day)], Credits: u.Spent(policy.Day, day)}
}

// Spent returns the credits of the month, or of one day in it.
func (u Usage) Spent(period policy.Period, at time.Time) policy.Credits {
	return policy.Credits(u.counters[spentIn(period, at)])
}

// LastUse returns when the month's last call began, or the zero time.
func (u Usage) LastUse() time.Time {
	if u.counters[lastUse] == 0 {
		return time.Time{}
	}
	return time.Unix(u.counters[lastUse], 0).UTC()
}

// ReadMonth returns the usage of everyone who called in the month that holds a time.
func ReadMonth(ctx context.Context, store state.Store, at time.Time) ([]Usage, error) {
	items, err := store.List(ctx, usageKind(at))
	if err != nil {
		return nil, err
	}
	usages := make([]Usage, len(items))
	for i, item := range items {
		id, ok := auth.ParseID(item.ID)
		if !ok {
			return nil, fmt.Errorf("some usage in %s has a damaged id", store)
		}
		usages[i] = Usage{ID: id, Name: item.Data, counters: item.Counters}
	}
	return usages, nil
}
