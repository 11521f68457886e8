package meter

import (
	"context"
	"fmt"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/store/state"
)

// Usage is what one person did in one month.
type Usage struct {
	ID       auth.ID
	Name     string
	counters state.Counters
}

// A Day is what one person did on one day. Credits include the holds of calls that are running or that crashed.
type Day struct {
	Calls, Errors int64
	Credits       policy.Credits
}

// Plus returns the sum of two days.
func (d Day) Plus(other Day) Day {
	return Day{Calls: d.Calls + other.Calls, Errors: d.Errors + other.Errors, Credits: d.Credits + other.Credits}
}

// On returns the figures for a day of the month.
func (u Usage) On(day time.Time) Day {
	return Day{Calls: u.counters[onDay(callsOnDay, day)], Errors: u.counters[onDay(errorsOnDay, day)], Credits: u.Spent(policy.Day, day)}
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
