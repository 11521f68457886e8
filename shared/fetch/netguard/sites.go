package netguard

import "context"

type siteRuleKey struct{}

// WithSiteRule gives ctx a caller's own rule, which returns an error for a host that is off limits to them.
func WithSiteRule(ctx context.Context, rule func(host string) error) context.Context {
	return context.WithValue(ctx, siteRuleKey{}, rule)
}

// CheckSite applies ctx's rule, if it has one, to a host and its optional port. Callers share
// pooled connections, so it must be asked for each request and not only for each dial.
func CheckSite(ctx context.Context, host string) error {
	rule, _ := ctx.Value(siteRuleKey{}).(func(string) error)
	if rule == nil {
		return nil
	}
	return rule(host)
}
