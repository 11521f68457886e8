package crawl

import (
	"fmt"

	"foura-mcp/shared/read/passage"
)

// unreadLead names the unread link that is likeliest to have what an answer lacks, if there is one.
func (c *crawl) unreadLead(answer passage.Answer) []string {
	var best *target
	var most float64
	for _, t := range c.frontier.targets {
		if t.isTaken {
			continue
		}
		if fit := c.ranking.Lead(answer, t.title) * t.preference; fit > most && c.frontier.isAllowed(t) {
			best, most = t, fit
		}
	}
	if best == nil {
		return nil
	}
	return []string{fmt.Sprintf("An unread link says %q (%s).", best.title, best.url)}
}
