package crawl

import (
	"context"
	"net/url"
	"regexp"
	"strings"

	"github.com/temoto/robotstxt"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolerr"
)

const (
	// agent is the name under which robots.txt can address this crawler.
	agent = "foura-mcp"
	// longestRobots is the least that RFC 9309 has a crawler read.
	longestRobots = 500 << 10
)

// robots is what a site's robots.txt says.
type robots struct {
	origin, text string
	// wasRefused is set if the route that was tried got a refusal, or a page that may be a bot check.
	wasRefused bool
	rules      *robotstxt.Group
	sitemaps   []string
}

var crawlDelayLines = regexp.MustCompile(`(?im)^\s*crawl-?delay.*$`)

func parseRobots(origin, text string) *robots {
	// The parser refuses a whole file for a rule before the first agent, or for a delay that is no number.
	const noAgent = "User-agent: -\nDisallow: /\n"
	data, err := robotstxt.FromString(noAgent + text)
	if err != nil {
		data, err = robotstxt.FromString(noAgent + crawlDelayLines.ReplaceAllString(text, ""))
	}
	if err != nil {
		data = new(robotstxt.RobotsData)
	}
	return &robots{origin: origin, text: text, rules: data.FindGroup(agent), sitemaps: data.Sitemaps}
}

// allows tests the address as it is sent and as people write it, since rules come in both forms.
func (r *robots) allows(address *url.URL) bool {
	sent := address.RequestURI()
	written, err := url.PathUnescape(sent)
	return r.rules.Test(sent) && (err != nil || written == sent || r.rules.Test(written))
}

func originOf(address *url.URL) string { return address.Scheme + "://" + address.Host }

// loadRobots reads the rules of an address's origin. As RFC 9309 says, a missing file allows
// everything, and one that cannot be reached allows nothing.
func (c *crawl) loadRobots(ctx context.Context, address *url.URL) error {
	ctx, arena := memory.Fork(ctx)
	defer arena.Release()
	source, failure := c.fetchFile(ctx, originOf(address)+"/robots.txt", c.route.step.Service)
	text := ""
	switch {
	case failure == nil && source.IsText:
		whole := media.WithoutBOM(source.Text())
		text = strings.ToValidUTF8(string(whole[:min(len(whole), longestRobots)]), "")
	case failure == nil:
	case failure.Source == toolerr.FromTarget && failure.Code.IsTransient():
		failure.Message = "The site's robots.txt cannot be read, so it is not crawled: " + failure.Message
		return failure.Then("Try again later, or read single pages with foura_read.")
	case c.robots != nil && c.robots.origin == originOf(address):
		// This was a second try, by a route that may not be set up.
	case failure.Source != toolerr.FromTarget || failure.Reason == toolerr.ReasonNoSuchHost:
		return failure
	}
	c.obey(parseRobots(originOf(address), text))
	c.robots.wasRefused = failure == nil && source.Type.IsHTML() || failure != nil && failure.Code == toolerr.Forbidden
	return nil
}

func (c *crawl) obey(r *robots) {
	c.robots = r
	c.gate.keepGap(r.rules.CrawlDelay)
}
