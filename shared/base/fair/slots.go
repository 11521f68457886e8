package fair

import (
	"context"
	"slices"
	"sync"
)

// Slots limit how many of something run at once. A caller leaves an eighth of what the others have not taken,
// and at least one of three or more. They are safe for concurrent use.
type Slots struct {
	size int

	mu    sync.Mutex
	taken Tally
	queue []*waiter
}

type waiter struct {
	caller  Caller
	granted chan struct{}
}

// NewSlots returns that many slots.
func NewSlots(size int) *Slots { return &Slots{size: size} }

// Size returns how many slots there are.
func (s *Slots) Size() int { return s.size }

// Taken returns how many slots ctx's caller has, and how many the others have.
func (s *Slots) Taken(ctx context.Context) (own, others int) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.taken.Of(CallerOf(ctx))
}

// TryTake takes a slot for ctx's caller, if they may have one now. Call release once, to give it back.
func (s *Slots) TryTake(ctx context.Context) (release func(), ok bool) {
	caller := CallerOf(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.grant(caller) {
		return nil, false
	}
	return func() { s.release(caller) }, true
}

// Take is TryTake that waits for the caller's turn. Its error is ctx's.
func (s *Slots) Take(ctx context.Context) (release func(), err error) {
	caller := CallerOf(ctx)
	s.mu.Lock()
	defer s.mu.Unlock()
	if !s.grant(caller) {
		waiting := &waiter{caller, make(chan struct{})}
		s.queue = append(s.queue, waiting)
		s.mu.Unlock()
		select {
		case <-waiting.granted:
		case <-ctx.Done():
		}
		s.mu.Lock()
		if place := slices.Index(s.queue, waiting); place >= 0 {
			s.queue = slices.Delete(s.queue, place, place+1)
			return nil, ctx.Err()
		}
	}
	return func() { s.release(caller) }, nil
}

func (s *Slots) grant(caller Caller) bool {
	own, others := s.taken.Of(caller)
	share := s.size - others
	if share >= 3 && caller != (Caller{}) {
		share -= max(share/8, 1)
	}
	if own >= share {
		return false
	}
	s.taken.Add(caller, 1)
	return true
}

func (s *Slots) release(caller Caller) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.taken.Add(caller, -1)
	SendToBack(s.queue, func(waiting *waiter) bool { return waiting.caller == caller })
	s.queue = slices.DeleteFunc(s.queue, func(waiting *waiter) bool {
		isGranted := s.grant(waiting.caller)
		if isGranted {
			close(waiting.granted)
		}
		return isGranted
	})
}
