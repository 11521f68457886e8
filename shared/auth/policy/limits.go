// Package policy says what a caller may do: how much, how often, where and with which methods.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"time"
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

// A Rate is the most tool calls in a minute. Zero is not set.
type Rate int

// UnlimitedRate is set, but limits nothing.
const UnlimitedRate Rate = -1

// Applies reports whether the rate limits anything.
func (r Rate) Applies() bool { return r > 0 }

// ParseRate reads 60, 60/minute or unlimited. Empty text is no rate.
func ParseRate(text string) (Rate, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "":
		return 0, nil
	case unlimited:
		return UnlimitedRate, nil
	}
	amount, unit, hasUnit := cutPer(text, "calls")
	calls, err := strconv.ParseInt(amount, 10, 32)
	if err != nil || calls < 1 || hasUnit && unit != "minute" && unit != "min" {
		return 0, fmt.Errorf("%q is not a rate: write the tool calls a minute, 1 or more, as in 60", text)
	}
	return Rate(calls), nil
}

func (r Rate) String() string {
	switch r {
	case 0:
		return ""
	case UnlimitedRate:
		return unlimited
	}
	return strconv.Itoa(int(r)) + "/minute"
}

// ParseExpiry reads a lifetime such as 90d or 12h, a date, an RFC 3339 time, or never, which is the zero time.
// A date lasts to its end in UTC.
func ParseExpiry(text string, now time.Time) (time.Time, error) {
	text = strings.ToUpper(strings.TrimSpace(text))
	if text == "NEVER" {
		return time.Time{}, nil
	}
	expiry, ok := parseMoment(text, now)
	switch {
	case !ok:
		return time.Time{}, errors.New("write days or hours, as in 90d or 12h, a date such as 2030-06-30, or never")
	case !expiry.After(now):
		return time.Time{}, errors.New("that time has passed; to end a token now, revoke it")
	}
	return expiry.UTC().Truncate(time.Second), nil
}

func parseMoment(text string, now time.Time) (time.Time, bool) {
	const day = 24 * time.Hour
	units := map[string]time.Duration{"D": day, "DAY": day, "DAYS": day, "H": time.Hour, "HOUR": time.Hour, "HOURS": time.Hour}
	suffix := strings.TrimLeft(text, "0123456789")
	count, err := strconv.ParseUint(strings.TrimSuffix(text, suffix), 10, 16)
	if unit := units[strings.TrimSpace(suffix)]; unit != 0 && err == nil {
		return now.Add(time.Duration(count) * unit), true
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return Day.End(date), true
	}
	moment, err := time.Parse(time.RFC3339, text)
	return moment, err == nil
}
