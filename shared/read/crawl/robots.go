package crawl

import (
	"context"
	"net/url"
	"strings"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/read/robots"
	"foura-mcp/shared/toolerr"
)

const (
	// agent is the name under which robots.txt can address this crawler.
	agent = "foura-mcp"
	// mostRobotsWork is about a second of comparing. Only rules that are made to be slow come near it.
	mostRobotsWork = 500_000_000
)

// A robotsFile is what a site's robots.txt says.
type robotsFile struct {
	*robots.File
	origin, text string
	// wasRefused is set if the route that was tried got a refusal, or a page that may be a bot check.
	wasRefused bool
}

func parseRobots(origin, text string) *robotsFile {
	return &robotsFile{File: robots.Parse(text, agent), origin: origin, text: text}
}

// isAllowed reports whether nothing speaks against a target. It is the one place that tests a link against robots.txt,
// so that is done only once the link is about to be fetched or listed.
func (f *frontier) isAllowed(t *target) bool {
	if t.refusal == "" && !t.isTested && f.robots.HasRules() {
		t.isTested, t.refusal = true, untested
		if address, err := url.Parse(t.url); err == nil && f.robotsWork < mostRobotsWork {
			allows, work := f.robots.Test(address)
			if t.refusal, f.robotsWork = "", f.robotsWork+work; !allows {
				t.refusal = byRobots
			}
		}
	}
	return f.refusalOf(t) == ""
}

func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

// loadRobots reads the rules of an address's origin. As RFC 9309 says, a missing file allows
// everything, and one that cannot be reached allows nothing.
func (c *crawl) loadRobots(ctx context.Context, address *url.URL) error {
	ctx, arena := memory.Fork(ctx)
	defer arena.Release()
	source, _, failure := c.fetchFile(ctx, originOf(address)+"/robots.txt", 0)
	text := ""
	switch {
	case failure == nil && source.IsText:
		text = strings.ToValidUTF8(string(robots.Clip(source.Text())), "")
	case failure == nil:
	case failure.Source == toolerr.FromTarget && failure.Code.IsTransient():
		failure.Message = "The site's robots.txt cannot be read, so it is not crawled: " + failure.Message
		return failure.Then("Try again later. foura_read can read single pages now.")
	case c.robots != nil && c.robots.origin == originOf(address):
		// This was a second try, by a route that may not be set up.
	case failure.Source != toolerr.FromTarget || failure.Reason == toolerr.ReasonNoSuchHost:
		return failure
	}
	c.obey(parseRobots(originOf(address), text))
	c.robots.wasRefused = failure == nil && source.Type.IsHTML() || failure != nil && failure.Code == toolerr.Forbidden
	return nil
}

func (c *crawl) obey(r *robotsFile) {
	c.robots = r
	c.gate.keepGap(r.Delay)
}
