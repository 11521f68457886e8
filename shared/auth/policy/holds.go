package policy

import (
	"fmt"
	"maps"
	"strings"
)

// Holds are the credits that a request reserves before FourA says what it cost, by FourA's endpoint.
type Holds map[string]Credits

// DefaultHolds are the most that each endpoint was seen to cost in FourA's published benchmarks of late 2026.
var DefaultHolds = Holds{"single": 2 * Credit, "proxy": 4 * Credit, "browser": 10 * Credit, "auto": 160 * Credit}

// ParseHolds reads entries such as browser:30, each of which replaces a default.
func ParseHolds(entries []string) (Holds, error) {
	holds := maps.Clone(DefaultHolds)
	for _, entry := range entries {
		service, amount, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(entry), "=", ":"), ":")
		service = strings.TrimSpace(service)
		credits, err := ParseCredits(amount)
		if err != nil || credits == 0 || holds[service] == 0 {
			return nil, fmt.Errorf("%q is not a hold: write single, proxy, browser or auto and 1 credit or more, as in browser:30", entry)
		}
		holds[service] = credits
	}
	return holds, nil
}
