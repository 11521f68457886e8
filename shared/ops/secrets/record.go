package secrets

import (
	"context"

	"foura-mcp/shared/config"
)

// Record stores a parameter that only the commands read, and that the server so has no parser for.
func (s Store) Record(ctx context.Context, name config.Setting, value string) error {
	return s.put(ctx, name, value)
}
