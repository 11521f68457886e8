// Package toolkit is the framework that runs tools: it reads their arguments, gives them the caller's
// fetcher and store, presents their output and logs the call. It knows no tool itself.
package toolkit

import (
	"context"
	"strings"
	"time"

	"github.com/segmentio/encoding/json"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read/cache"
	"foura-mcp/shared/toolkit/present"
	"foura-mcp/shared/toolkit/schema"
)

// A Tool is a definition and its handler.
type Tool struct {
	// Name is "foura_" and one of offer.Names.
	Name        string
	Title       string
	Description string
	// ReadOnly tools change nothing at the target.
	ReadOnly bool
	// Input is both the published schema and the reader of the arguments.
	Input  schema.Type
	Output OutputSchema
	// Timeout applies when the arguments have no timeout_ms.
	Timeout time.Duration
	Run     Handler
}

// IsIn reports whether a set has the tool.
func (t *Tool) IsIn(tools offer.Set) bool { return tools&offer.Tool(t.Name) != 0 }

// service is the tool's name in an error's envelope.
func (t *Tool) service() string { return strings.TrimPrefix(t.Name, "foura_") }

// A Handler runs one call. It returns an error for a failure with nothing else to show,
// and otherwise sets the Output's Err.
type Handler func(ctx context.Context, call *Call) (*present.Output, error)

// Typed makes a Handler of a function that takes the arguments as a struct.
func Typed[Arguments any](run func(context.Context, *Call, Arguments) (*present.Output, error)) Handler {
	return func(ctx context.Context, call *Call) (*present.Output, error) {
		var arguments Arguments
		if err := json.Unmarshal(call.Arguments, &arguments); err != nil {
			return nil, err
		}
		return run(ctx, call, arguments)
	}
}

// A Session is who is calling, under which settings, and how much their transport can carry.
type Session struct {
	Principal auth.Principal
	Settings  *config.Settings
	Limit     present.Limit
}

// A Call is what a handler has to work with. Handlers do not modify it, and may share it between goroutines.
type Call struct {
	Principal auth.Principal
	Settings  *config.Settings
	// Arguments have been checked, and are in canonical form.
	Arguments rawjson.Value
	// Timeout is the time for fetching. The handler's context lasts a little longer, for finishing.
	Timeout time.Duration
	// Fetcher is the only way out. It has the caller's key, and every check that applies to the caller.
	Fetcher fetch.Fetcher
	// Cache has the caller's copies of pages, and knows the max_age argument.
	Cache *cache.Cache
	// Meter is already a part of Fetcher. It also knows what requests cost.
	Meter *meter.Call
	// Presenter has the transport's Limit, and the caller's Payloads and Offer.
	present.Presenter
}
