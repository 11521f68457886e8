package state

import (
	"context"
	"errors"
)

// TakeAll deletes the records whose values match, and returns how many it deleted.
func (r Records[T]) TakeAll(ctx context.Context, matches func(T) bool) (taken int, _ error) {
	records, err := r.List(ctx)
	if err != nil {
		return 0, err
	}
	for _, record := range records {
		if !matches(record.Value) {
			continue
		}
		switch _, err := r.Take(ctx, record.ID); {
		case err == nil:
			taken++
		case !errors.Is(err, ErrNotFound):
			return taken, err
		}
	}
	return taken, nil
}
