package direct

import (
	"maps"
	"slices"
	"sync"
	"time"

	"foura-mcp/shared/fetch/exits"
)

// health spreads calls over the exits, and remembers which ones just failed. It is safe for concurrent use.
type health struct {
	mu       sync.Mutex
	turn     int
	failedAt map[string]time.Time
}

// order puts the exits that failed in the last minute at the end, the latest last.
func (h *health) order(candidates []exits.Exit) []exits.Exit {
	h.mu.Lock()
	defer h.mu.Unlock()
	now := time.Now().Round(0)
	maps.DeleteFunc(h.failedAt, func(_ string, at time.Time) bool { return now.Sub(at) > time.Minute })
	first := h.turn % max(1, len(candidates))
	h.turn++
	candidates = slices.Concat(candidates[first:], candidates[:first])
	slices.SortStableFunc(candidates, func(a, b exits.Exit) int { return h.failedAt[a.ID].Compare(h.failedAt[b.ID]) })
	return candidates
}

func (h *health) record(exit exits.Exit, worked bool) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.failedAt == nil {
		h.failedAt = map[string]time.Time{}
	}
	if worked {
		delete(h.failedAt, exit.ID)
	} else {
		h.failedAt[exit.ID] = time.Now().Round(0) // Wall-clock time, which goes on while Lambda is frozen.
	}
}
