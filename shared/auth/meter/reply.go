package meter

import "foura-mcp/shared/fetch"

// ShowIn puts so many purchases of a service among a reply's credits, where tools and the log count them.
// They are then no longer part of Bought. The reply must not pass through Fetcher afterwards.
func (c *Call) ShowIn(reply *fetch.Reply, service string, purchases int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for price := c.meter.config.Holds[service]; purchases > 0 && price > 0; purchases-- {
		c.bought -= price
		reply.API.Credits, reply.API.HasCredits = reply.API.Credits+price.Float(), true
	}
}
