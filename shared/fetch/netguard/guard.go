// Package netguard keeps callers away from private and reserved addresses.
package netguard

import (
	"context"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"sync"
	"time"

	"code.dny.dev/ssrf"

	"foura-mcp/shared/base/refresh"
	"foura-mcp/shared/toolerr"
)

// Config sets up a Guard.
type Config struct {
	// Allowed networks are exempt from the guard. Zero means none.
	Allowed []netip.Prefix
	// Resolve looks up a host name. Zero means the system's resolver.
	Resolve func(ctx context.Context, host string) ([]netip.Addr, error)
	// Dial connects to a checked address. Zero means TCP.
	Dial func(ctx context.Context, network, address string) (net.Conn, error)
}

// A Guard checks names and addresses, and dials only what it has checked.
type Guard struct {
	config Config
	public *ssrf.Guardian

	mu      sync.Mutex
	answers map[string]answer
}

type answer struct {
	addresses []netip.Addr
	at        time.Time
}

const (
	defaultDNSAge = 30 * time.Second
	lookupTimeout = 10 * time.Second
	maxAnswers    = 1024
)

// New returns a Guard.
func New(config Config) *Guard {
	if config.Resolve == nil {
		config.Resolve = func(ctx context.Context, host string) ([]netip.Addr, error) {
			return net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		}
	}
	if config.Dial == nil {
		config.Dial = new(net.Dialer).DialContext
	}
	return &Guard{config: config, public: ssrf.New(), answers: map[string]answer{}}
}

type dnsAgeKey struct{}

// WithDNSAge sets how old a remembered DNS answer may be for lookups under ctx.
func WithDNSAge(ctx context.Context, age time.Duration) context.Context {
	return context.WithValue(ctx, dnsAgeKey{}, age)
}

// Lookup returns a host's addresses, IPv4 first, unless any of them is off limits.
func (g *Guard) Lookup(ctx context.Context, host string) ([]netip.Addr, error) {
	if address, err := netip.ParseAddr(strings.Trim(host, "[]")); err == nil {
		return g.check(host, "is", []netip.Addr{address.Unmap()})
	}
	// Browsers and some resolvers answer these names themselves (RFC 6761, 6.3).
	if strings.HasSuffix("."+strings.ToLower(strings.TrimSuffix(host, ".")), ".localhost") {
		return g.check(host, "is", []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})})
	}
	addresses, err := g.resolve(ctx, host)
	if err != nil {
		return nil, err
	}
	return g.check(host, "resolves to", addresses)
}

func (g *Guard) check(host, verb string, addresses []netip.Addr) ([]netip.Addr, error) {
	for _, address := range addresses {
		allowed := slices.ContainsFunc(g.config.Allowed, func(network netip.Prefix) bool { return network.Contains(address) })
		if !allowed && (address.Zone() != "" || g.public.SafeAddr(address) != nil) {
			return nil, toolerr.New(toolerr.SSRFBlocked, toolerr.FromRequest, "%s %s a private or reserved address", host, verb)
		}
	}
	return addresses, nil
}

func (g *Guard) resolve(ctx context.Context, host string) ([]netip.Addr, error) {
	maxAge, ok := ctx.Value(dnsAgeKey{}).(time.Duration)
	if !ok {
		maxAge = defaultDNSAge
	}
	now := refresh.WallClock()
	g.mu.Lock()
	known := g.answers[host]
	g.mu.Unlock()
	if now.Sub(known.at) < maxAge {
		return known.addresses, nil
	}

	ctx, cancel := context.WithTimeout(ctx, lookupTimeout)
	defer cancel()
	found, err := g.config.Resolve(ctx, host)
	if dnsErr, ok := errors.AsType[*net.DNSError](err); ok && dnsErr.IsNotFound || err == nil && len(found) == 0 {
		return nil, toolerr.New(toolerr.NotFound, toolerr.FromRequest, "No such host: %s", host).Because(toolerr.ReasonNoSuchHost)
	} else if err != nil && errors.Is(ctx.Err(), context.Canceled) {
		return nil, ctx.Err() // The caller left, which is no fault of DNS.
	} else if err != nil {
		return nil, toolerr.New(toolerr.ServiceUnavailable, toolerr.FromServer, "DNS gave no answer for %s", host)
	}
	addresses := make([]netip.Addr, len(found))
	for i, address := range found {
		addresses[i] = address.Unmap()
	}
	slices.SortStableFunc(addresses, func(a, b netip.Addr) int { return a.BitLen() - b.BitLen() })

	g.mu.Lock()
	defer g.mu.Unlock()
	if len(g.answers) >= maxAnswers {
		clear(g.answers)
	}
	g.answers[host] = answer{addresses, now}
	return addresses, nil
}

// DialContext connects to an address that passed the check, so a name cannot change its answer in between.
func (g *Guard) DialContext(ctx context.Context, _, address string) (net.Conn, error) {
	return g.DialThrough(ctx, address, g.config.Dial)
}

// DialThrough is DialContext over another way to connect, such as a proxy's tunnel.
func (g *Guard) DialThrough(ctx context.Context, address string, dial func(ctx context.Context, network, address string) (net.Conn, error)) (net.Conn, error) {
	host, port, err := net.SplitHostPort(address)
	if err != nil {
		return nil, err
	}
	addresses, err := g.Lookup(ctx, host)
	if err != nil {
		return nil, err
	}
	// One dead address must not use up the time of the next.
	const attemptTimeout = 2 * time.Second
	if len(addresses) > 1 {
		attempt, cancel := context.WithTimeout(ctx, attemptTimeout)
		conn, err := dial(attempt, "tcp", net.JoinHostPort(addresses[0].String(), port))
		if cancel(); err == nil {
			return conn, nil
		}
		// Hosts without IPv6 are common, so the second choice stays in the family when it can.
		if addresses[1].BitLen() == addresses[0].BitLen() || !errors.Is(attempt.Err(), context.DeadlineExceeded) {
			addresses = addresses[1:]
		}
	}
	return dial(ctx, "tcp", net.JoinHostPort(addresses[0].String(), port))
}

// DialTrusted connects without a check, for addresses that the operator configured.
func (g *Guard) DialTrusted(ctx context.Context, network, address string) (net.Conn, error) {
	return g.config.Dial(ctx, network, address)
}
