// Package policy says what a caller may do: how much, how often, where and with which methods.
package policy

import (
	"cmp"
	"strings"
)

// Limits are the ones set for a person, or the defaults for everyone. The zero value sets none.
type Limits struct {
	Budget   Budget `json:"budget,omitzero"`
	Rate     Rate   `json:"rate,omitzero"`
	Sites    Sites  `json:"sites,omitzero"`
	ReadOnly bool   `json:"read_only,omitzero"`
}

// Rules are the limits in force for a caller. The zero value allows everything.
type Rules struct {
	Budget Budget
	Rate   Rate
	// ServerSites and OwnSites must both allow a site, so a person's rules can only narrow the server's.
	ServerSites, OwnSites Sites
	ReadOnly              bool
}

// Over returns the rules for a person with these limits, on a server with the given defaults.
func (l Limits) Over(defaults Limits) Rules {
	return Rules{Budget: cmp.Or(l.Budget, defaults.Budget), Rate: cmp.Or(l.Rate, defaults.Rate),
		ServerSites: defaults.Sites, OwnSites: l.Sites, ReadOnly: l.ReadOnly || defaults.ReadOnly}
}

// unlimited is the word that exempts a person from a default budget or rate.
const unlimited = "unlimited"

// cutPer splits lower-case text such as "5000/month" or "5000 credits a month" into an amount and a unit.
func cutPer(text, noun string) (amount, unit string, hasUnit bool) {
	text = strings.Replace(strings.Replace(text, " per ", "/", 1), " a ", "/", 1)
	amount, unit, hasUnit = strings.Cut(text, "/")
	return strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(amount), noun)), strings.TrimSpace(unit), hasUnit
}
