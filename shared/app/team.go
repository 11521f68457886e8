package app

import (
	"fmt"

	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/config"
	"foura-mcp/shared/store/state"
)

func newStore(c Config, env *config.Env) (state.Store, error) {
	if env.StateTable != "" {
		return state.Table{Name: env.StateTable, Client: c.AWS.DynamoDB}, nil
	}
	if env.StateDir == "" && (env.Budget.Applies() || env.TotalBudget.Applies() || env.Rate.Applies()) {
		return nil, fmt.Errorf("a budget or a rate needs a state, and %w", state.ErrNoFolder)
	}
	return &state.File{Dir: env.StateDir}, nil
}

func newMeter(c Config, env *config.Env, store state.Store) *meter.Meter {
	holds := env.Holds
	if env.Backend == config.Direct {
		holds = nil // The built-in engine costs no credits.
	}
	return meter.New(meter.Config{Store: store, Log: c.Log.Logger, Total: env.TotalBudget, Holds: holds, Freezes: c.Freezes})
}
