package secrets

import (
	"context"
	"strings"

	"foura-mcp/shared/config"
)

// SignIn returns a stack's SignIn and SignInIssuer, which its template publishes for the commands.
// Both are empty for a stack of release 0.2.0.
func (s Store) SignIn(ctx context.Context) (mode, issuer string, err error) {
	value, err := s.get(ctx, config.Setting{Parameter: "sign-in"})
	mode, issuer, _ = strings.Cut(value, ",")
	return mode, issuer, err
}
