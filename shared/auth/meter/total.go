package meter

import (
	"context"
	"errors"
	"time"

	"foura-mcp/shared/store/state"
)

// totalKey names the item that counts what everyone spent in a month. It is written only while there is a total budget.
func totalKey(at time.Time) state.Key {
	return state.Key{Kind: "total", ID: at.UTC().Format(monthLayout)}
}

// openTotal brings the total's item up to date, once a month in each process. It does nothing without a total budget.
func (m *Meter) openTotal(ctx context.Context, at time.Time) error {
	if !m.config.Total.Applies() {
		return nil
	}
	select {
	case m.opening <- struct{}{}:
		defer func() { <-m.opening }()
	case <-ctx.Done():
		return ctx.Err()
	}
	if m.openedTotal == totalKey(at) {
		return nil
	}
	err := m.addUncounted(ctx, at)
	if err == nil {
		m.openedTotal = totalKey(at)
	}
	return err
}

// addUncounted adds to the total what was spent while there was no total budget.
func (m *Meter) addUncounted(ctx context.Context, at time.Time) error {
	total, err := m.config.Store.Get(ctx, totalKey(at))
	if err != nil && !errors.Is(err, state.ErrNotFound) {
		return err
	}
	usages, err := ReadMonth(ctx, m.config.Store, at)
	if err != nil {
		return err
	}
	change := spending(totalKey(at), at, 0)
	for counter := range change.Add {
		counted := total.Counters[counter]
		missing := -counted
		for _, usage := range usages {
			// Running calls are left out, since the two items of one may be settled a moment apart.
			missing += max(usage.counters[counter]-int64(runningCharges(usage.counters, at)), 0)
		}
		if missing > 0 {
			change.Add[counter] = missing
			change.Require = append(change.Require, state.Range{Counter: counter, Min: counted, Max: counted})
		}
	}
	if len(change.Require) == 0 {
		return nil
	}
	// If the total has moved, the process that moved it had brought it up to date first.
	_, err = m.config.Store.Count(ctx, change)
	if _, moved := errors.AsType[*state.RefusedError](err); moved {
		return nil
	}
	return err
}
