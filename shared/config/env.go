// Package config reads the environment once, and the settings in SSM about once a minute.
package config

import (
	"cmp"
	"errors"
	"fmt"
	"net/netip"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/base/version"
)

// Backend names what fetches the pages.
type Backend string

// The backends.
const (
	FourA  Backend = "foura"
	Direct Backend = "direct"
)

const (
	defaultMaxConcurrency       = 128
	leastMemoryMB, mostMemoryMB = 128, 1 << 20
)

// Env is what stays the same for the life of the process.
type Env struct {
	Backend         Backend
	APIBase         string
	SearchBase      string
	Passthrough     bool
	AllowedNetworks []netip.Prefix
	PayloadsBucket  string
	PayloadsDir     string
	Chromium        string
	// BrowserFunction is the Lambda function that renders in place of a Chromium here, if there is one.
	BrowserFunction string
	// OwnBrowser has the built-in engine do what FourA's browser cannot. BrowserFunction implies it.
	OwnBrowser     bool
	MaxConcurrency int
	// MemoryMB is what the process should stay within. Zero means that it has to find out.
	MemoryMB  int
	SSMPrefix string
	// Tools are those that the operator lets callers see and call.
	Tools offer.Set
	Team
	SignIn oauth.Settings

	// overrides are the variables that win over their SSM parameters.
	overrides map[Setting]string
}

// ReadEnv reads and checks the environment variables.
func ReadEnv(getenv func(string) string) (*Env, error) {
	get := func(name string) string { return Trim(getenv(name)) }
	env := &Env{
		Backend:        Backend(strings.ToLower(cmp.Or(get("FOURA_MCP_BACKEND"), string(FourA)))),
		APIBase:        get("FOURA_API_BASE"),
		SearchBase:     get("FOURA_MCP_SEARCH_BASE"),
		PayloadsBucket: get("FOURA_MCP_PAYLOADS_BUCKET"),
		PayloadsDir:    cmp.Or(get("FOURA_MCP_PAYLOADS_DIR"), defaultPayloadsDir()),
		Chromium:       get("FOURA_MCP_CHROMIUM"),
		SSMPrefix:      get("FOURA_MCP_SSM_PREFIX"),
		overrides:      map[Setting]string{},
	}
	for _, setting := range AllSettings {
		if value := get(setting.Variable); value != "" {
			env.overrides[setting] = value
		}
	}

	if env.Backend != FourA && env.Backend != Direct {
		return nil, fmt.Errorf("FOURA_MCP_BACKEND is %q, but must be %s or %s", env.Backend, FourA, Direct)
	}
	for _, name := range []string{"FOURA_API_BASE", "FOURA_MCP_SEARCH_BASE"} {
		base, err := url.Parse(get(name))
		if get(name) != "" && (err != nil || base.Scheme != "http" && base.Scheme != "https" || base.Host == "") {
			return nil, fmt.Errorf("%s must be an http:// or https:// URL", name)
		}
	}
	var err error
	env.Team, err = readTeam(get)
	if err != nil {
		return nil, err
	}
	env.SignIn, err = readSignIn(get)
	if err != nil {
		return nil, err
	}
	env.Passthrough, err = strconv.ParseBool(strings.ToLower(cmp.Or(get("FOURA_MCP_PASSTHROUGH"), "false")))
	if err != nil {
		return nil, errors.New("FOURA_MCP_PASSTHROUGH must be true or false")
	}
	env.OwnBrowser, err = strconv.ParseBool(strings.ToLower(cmp.Or(get("FOURA_MCP_OWN_BROWSER"), "false")))
	if err != nil {
		return nil, errors.New("FOURA_MCP_OWN_BROWSER must be true or false")
	}
	env.BrowserFunction = get("FOURA_MCP_BROWSER_FUNCTION")
	env.OwnBrowser = env.OwnBrowser || env.BrowserFunction != ""
	env.MaxConcurrency, err = strconv.Atoi(cmp.Or(get("FOURA_MCP_MAX_CONCURRENCY"),
		strconv.Itoa(defaultMaxConcurrency)))
	if err != nil || env.MaxConcurrency < 1 {
		return nil, errors.New("FOURA_MCP_MAX_CONCURRENCY must be a whole number, 1 or more")
	}
	env.MemoryMB, err = strconv.Atoi(cmp.Or(get("FOURA_MCP_MEMORY_MB"), get("AWS_LAMBDA_FUNCTION_MEMORY_SIZE"), "0"))
	if err != nil || env.MemoryMB != 0 && (env.MemoryMB < leastMemoryMB || env.MemoryMB > mostMemoryMB) {
		return nil, fmt.Errorf("FOURA_MCP_MEMORY_MB must be a whole number from %d to %d", leastMemoryMB, mostMemoryMB)
	}
	if err := readInto(&env.AllowedNetworks, get, "FOURA_MCP_ALLOWED_NETWORKS", asList(parseNetworks)); err != nil {
		return nil, err
	}
	if err := readInto(&env.Tools, get, "FOURA_MCP_TOOLS", offer.Parse); err != nil {
		return nil, err
	}
	return env, nil
}

// HasEngine reports whether any request can go through the built-in engine.
func (e *Env) HasEngine() bool { return e.Backend == Direct || e.OwnBrowser }

func defaultPayloadsDir() string {
	cache, _ := os.UserCacheDir() // Lambda has none.
	return filepath.Join(cmp.Or(cache, os.TempDir()), version.Name, "payloads")
}

func parseNetworks(entries []string) ([]netip.Prefix, error) {
	var networks []netip.Prefix
	for _, entry := range entries {
		network, err := netip.ParsePrefix(entry)
		if address, notAddress := netip.ParseAddr(entry); notAddress == nil {
			network, err = address.Prefix(address.BitLen())
		}
		if err != nil {
			return nil, fmt.Errorf("%q is not a network such as 10.0.0.0/8", entry)
		}
		networks = append(networks, network.Masked())
	}
	return networks, nil
}

// CheckVariable returns the error that the server would give if this were the only variable set.
func CheckVariable(name, value string) error {
	for _, setting := range AllSettings {
		if setting.Variable == name {
			return setting.Check(value)
		}
	}
	variables := map[string]string{name: value}
	_, err := ReadEnv(func(name string) string { return variables[name] })
	return err
}

func readSignIn(get func(name string) string) (oauth.Settings, error) {
	var settings oauth.Settings
	err := errors.Join(
		readInto(&settings.Mode, get, "FOURA_MCP_SIGN_IN", oauth.ParseMode),
		readInto(&settings.Issuer, get, "FOURA_MCP_SIGN_IN_ISSUER", oauth.ParseIssuer),
		readInto(&settings.Redirects, get, "FOURA_MCP_SIGN_IN_REDIRECTS", asList(oauth.ParseRedirects)),
		readInto(&settings.Allowed, get, "FOURA_MCP_SIGN_IN_ALLOWED", asList(oauth.ParseAllowlist)))
	return settings, err
}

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

// StateDir returns the folder of the local state.
// The default is not a cache folder, since losing it would undo revocations.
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
