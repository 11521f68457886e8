// Package doctor checks a running endpoint from outside, through whatever stands in front of it.
package doctor

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"net/url"
)

// Config says what to check.
type Config struct {
	// URL ends in /mcp.
	URL   *url.URL
	Token string
	// Fetch is a page to read through the endpoint, which may cost credits. Empty means none.
	Fetch string
}

// A Finding is the outcome of one check. Detail may quote the server.
type Finding struct {
	Check  string
	Detail string
	// Remedy is empty if the check passed.
	Remedy string
	// Final is set on a failure that leaves the remaining checks without meaning.
	Final bool
}

type check struct {
	name string
	run  func(ctx context.Context) (detail string, err error)
	// essential checks end the run if they fail.
	essential bool
}

// A problem is a failure whose remedy is known.
type problem struct{ detail, remedy string }

func (p *problem) Error() string { return p.detail }

type doctor struct {
	Config
	http *http.Client
	// hasSignIn is known once the challenge has been checked.
	hasSignIn bool
}

// Run yields each finding as it is made. The token is not sent until the endpoint has refused a request as this server does.
func Run(ctx context.Context, config Config) iter.Seq[Finding] {
	return func(yield func(Finding) bool) {
		d := &doctor{Config: config, http: &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}}
		for _, c := range d.checks() {
			detail, err := c.run(ctx)
			if ctx.Err() != nil {
				return
			}
			finding := Finding{Check: c.name, Detail: detail}
			if err != nil {
				finding.Detail, finding.Final = err.Error(), c.essential
				finding.Remedy = "Check the URL, the network, and that the server is running."
				if known, ok := errors.AsType[*problem](err); ok {
					finding.Remedy = known.remedy
				}
			}
			if !yield(finding) || finding.Final {
				return
			}
		}
	}
}
