package config

import (
	"errors"
	"path/filepath"
	"runtime"

	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/base/version"
)

// The variables that say where the state is.
const (
	StateTableVariable = "FOURA_MCP_STATE_TABLE"
	StateDirVariable   = "FOURA_MCP_STATE_DIR"
)

// Team is where the state is, and the limits that stay the same for the life of the process.
type Team struct {
	// StateTable wins over StateDir.
	StateTable string
	// StateDir is empty if none is set and the user has no home folder.
	StateDir    string
	Budget      policy.Budget
	TotalBudget policy.Budget
	Rate        policy.Rate
	Holds       policy.Holds
}

func readTeam(get func(name string) string) (Team, error) {
	team := Team{StateTable: get(StateTableVariable), StateDir: StateDir(get)}
	return team, errors.Join(
		readInto(&team.Budget, get, "FOURA_MCP_BUDGET", policy.ParseBudget),
		readInto(&team.TotalBudget, get, "FOURA_MCP_TOTAL_BUDGET", policy.ParseBudget),
		readInto(&team.Rate, get, "FOURA_MCP_RATE", policy.ParseRate),
		readInto(&team.Holds, get, "FOURA_MCP_HOLDS", asList(policy.ParseHolds)))
}

// StateDir returns the folder of the local state. The default is not a cache folder, since losing it would undo revocations.
func StateDir(getenv func(name string) string) string {
	if dir := Trim(getenv(StateDirVariable)); dir != "" {
		return dir
	}
	base, below := getenv("HOME"), filepath.Join(".local", "state")
	switch xdg := getenv("XDG_STATE_HOME"); {
	case filepath.IsAbs(xdg):
		base, below = xdg, ""
	case runtime.GOOS == "windows":
		base, below = getenv("APPDATA"), ""
	case runtime.GOOS == "darwin":
		below = filepath.Join("Library", "Application Support")
	}
	if base == "" {
		return ""
	}
	return filepath.Join(base, below, version.Name)
}
