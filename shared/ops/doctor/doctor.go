// Package doctor checks a running endpoint from outside, through whatever stands in front of it.
package doctor

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"iter"
	"net/http"
	"net/url"
	"strings"
	"time"

	"foura-mcp/shared/base/chars"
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
	// hasRead and hasBrowser are known once the tools have been listed.
	hasRead, hasBrowser bool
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

const (
	protocol = "2025-11-25"
	ping     = `{"jsonrpc":"2.0","id":1,"method":"ping"}`
	// requestTimeout covers a cold start and the default budget of foura_read.
	requestTimeout = 65 * time.Second
	longestReply   = 8 << 20

	proxyRemedy = "Something in front of the server changes this exchange, or the server is another version. " +
		"Look at any proxy, CDN or firewall between."
)

// A request is a ping without a credential, but for the fields that are set.
type request struct {
	method, body string
	// path takes the place of /mcp.
	path                          string
	host, origin, protocol, token string
}

type reply struct {
	status int
	header http.Header
	body   []byte

	Result json.RawMessage
	Error  *struct {
		Code    int
		Message string
	}
}

func (d *doctor) send(ctx context.Context, r request) (*reply, error) {
	ctx, cancel := context.WithTimeout(ctx, requestTimeout)
	defer cancel()
	if r.method == "" {
		r.method, r.body = http.MethodPost, cmp.Or(r.body, ping)
	}
	target := strings.TrimSuffix(d.URL.String(), "/mcp") + cmp.Or(r.path, "/mcp")
	out, err := http.NewRequestWithContext(ctx, r.method, target, strings.NewReader(r.body))
	if err != nil {
		return nil, err
	}
	out.Host = r.host
	out.Header.Set("Content-Type", "application/json")
	out.Header.Set("Accept", "application/json, text/event-stream")
	out.Header.Set("MCP-Protocol-Version", cmp.Or(r.protocol, protocol))
	if r.origin != "" {
		out.Header.Set("Origin", r.origin)
	}
	if r.token != "" {
		out.Header.Set("Authorization", "Bearer "+r.token)
	}
	response, err := d.http.Do(out)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	got := &reply{status: response.StatusCode, header: response.Header}
	if got.body, err = io.ReadAll(io.LimitReader(response.Body, longestReply)); err != nil {
		return nil, err
	}
	if json.Unmarshal(got.body, got) != nil {
		got.Result, got.Error = nil, nil
	}
	return got, nil
}

// call makes a JSON-RPC request with the token, and decodes its result.
func (d *doctor) call(ctx context.Context, method, params string, result any) error {
	got, err := d.send(ctx, request{token: d.Token, body: fmt.Sprintf(`{"jsonrpc":"2.0","id":1,"method":%q,"params":%s}`, method, params)})
	switch {
	case err != nil:
		return err
	case got.refuses(http.StatusUnauthorized, "This token is "):
		return &problem{got.Error.Message, "Make another with `foura-mcp token add NAME`, or extend an expired one with `foura-mcp token set NAME --expires 90d`."}
	case got.refuses(http.StatusUnauthorized, ""):
		return &problem{"the server does not know this token", "See `foura-mcp token list`, or make one with `foura-mcp token add NAME`. " +
			"A new token takes up to a minute. If the token is good, a proxy drops the Authorization header."}
	case got.status != http.StatusOK || json.Unmarshal(got.Result, result) != nil:
		return got.unexpected("a result")
	}
	return nil
}

// refuses reports whether this is a JSON-RPC error with a status and the start of a message.
func (r *reply) refuses(status int, message string) bool {
	return r.status == status && r.Error != nil && strings.HasPrefix(r.Error.Message, message)
}

// unexpected describes a reply that is not the wanted one, with the likeliest remedy.
func (r *reply) unexpected(wanted string) error {
	said, remedy := string(r.body), proxyRemedy
	if r.Error != nil {
		said = r.Error.Message
	}
	switch {
	case r.status/100 == 3:
		said, remedy = "a redirect to "+r.header.Get("Location"), "The token never follows a redirect. If you trust that address, check it instead."
	case r.refuses(http.StatusForbidden, "Host "):
		remedy = "That is the Host that the server sees. Add it with `make deploy AllowedHosts=NAME`, or to FOURA_MCP_ALLOWED_HOSTS."
	case r.refuses(http.StatusServiceUnavailable, ""):
		remedy = "Mend what the message names. The server's log has the cause."
	case r.Error != nil:
	case r.status == http.StatusForbidden:
		remedy = "AWS or a proxy refused this before the server saw it. Check the URL, and that the Function URL has AuthType NONE " +
			"and lets anyone use lambda:InvokeFunctionUrl and lambda:InvokeFunction."
	case r.status == http.StatusTooManyRequests:
		remedy = "The function is throttled. Raise MaxConcurrency, or the account's Lambda concurrency."
	case r.status >= http.StatusInternalServerError:
		remedy = "The server crashed, timed out or cannot be reached from the proxy. Read its log."
	case r.status == http.StatusNotFound:
		remedy = "Check the URL: nothing serves this path there."
	}
	return &problem{fmt.Sprintf("wanted %s, got %d: %s", wanted, r.status, cmp.Or(chars.Clip(said, 300), "no body")), remedy}
}
