package crawl

import (
	"testing"
	"testing/synctest"

	"foura-mcp/shared/base/memory"
)

func TestACrawlStopsOnceItsCallerHoldsTheWholeBudget(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		budget := memory.NewBudget(64 << 20)
		_, earlierCrawls := budget.NewArena(t.Context())
		for _, want := range []Stop{Done, TooLarge} {
			ctx, arena := budget.NewArena(t.Context())
			result, err := Run(ctx, newSite().numbered(10).plan("stone"))
			if arena.Release(); err != nil || result.Stopped != want {
				t.Errorf("with %d bytes held, it stopped as %q, with %v", budget.Held(), result.Stopped, err)
			}
			earlierCrawls.Settle(63 << 20)
		}
	})
}
