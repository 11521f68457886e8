// Package policy says what a caller may do: how much, how often, where and with which methods.
package policy

import (
	"cmp"
	"errors"
	"fmt"
	"math"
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

// Credits are counted in thousandths, so that sums are exact.
type Credits int64

// Credit is one whole credit.
const Credit Credits = 1000

// mostCredits keeps sums far from overflow.
const mostCredits = 1e12

// CreditsOf converts an amount that FourA reported.
func CreditsOf(amount float64) Credits {
	return Credits(math.Round(min(max(amount, 0), mostCredits) * float64(Credit)))
}

// Float returns the number of whole credits.
func (c Credits) Float() float64 { return float64(c) / float64(Credit) }

func (c Credits) String() string { return strconv.FormatFloat(c.Float(), 'f', -1, 64) }

// ParseCredits reads a whole number of credits, which may be written as 5,000 or 5_000.
func ParseCredits(text string) (Credits, error) {
	const digitsInGroup = 3
	groups := strings.Split(strings.ReplaceAll(strings.TrimSpace(text), "_", ","), ",")
	amount, err := strconv.ParseUint(strings.Join(groups, ""), 10, 64)
	for _, group := range groups[1:] {
		if len(group) != digitsInGroup {
			err = strconv.ErrSyntax
		}
	}
	if err != nil || amount > mostCredits {
		return 0, fmt.Errorf("%q is not a whole number of credits", text)
	}
	return Credits(amount) * Credit, nil
}

// A Period is a calendar day or month in UTC.
type Period string

// The periods.
const (
	Day   Period = "day"
	Month Period = "month"
)

// End returns when the period that holds now is over.
func (p Period) End(now time.Time) time.Time {
	year, month, day := now.UTC().Date()
	if p == Day {
		return time.Date(year, month, day+1, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(year, month+1, 1, 0, 0, 0, 0, time.UTC)
}

// A Budget is the most credits that may be spent in a period. The zero value is not set.
type Budget struct {
	Credits Credits
	Period  Period
}

// UnlimitedBudget is set, but limits nothing.
var UnlimitedBudget = Budget{Credits: -1}

// Applies reports whether the budget limits anything.
func (b Budget) Applies() bool { return b.Period != "" }

// ParseBudget reads 5000/month, 200/day or unlimited. Empty text is no budget.
func ParseBudget(text string) (Budget, error) {
	text = strings.ToLower(strings.TrimSpace(text))
	switch text {
	case "":
		return Budget{}, nil
	case unlimited:
		return UnlimitedBudget, nil
	}
	amount, unit, _ := strings.Cut(text, "/")
	credits, err := ParseCredits(amount)
	period := Period(strings.TrimSpace(unit))
	if err != nil || period != Day && period != Month {
		return Budget{}, fmt.Errorf("%q is not a budget: write whole credits and a period, as in 5000/month or 200/day", text)
	}
	return Budget{credits, period}, nil
}

func (b Budget) String() string {
	switch b {
	case Budget{}:
		return ""
	case UnlimitedBudget:
		return unlimited
	}
	return b.Credits.String() + "/" + string(b.Period)
}

// MarshalText writes the budget as people do.
func (b Budget) MarshalText() ([]byte, error) { return []byte(b.String()), nil }

// UnmarshalText reads what MarshalText wrote.
func (b *Budget) UnmarshalText(text []byte) (err error) {
	*b, err = ParseBudget(string(text))
	return err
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
	amount, unit, hasUnit := strings.Cut(text, "/")
	unit = strings.TrimSpace(unit)
	calls, err := strconv.ParseInt(strings.TrimSpace(amount), 10, 32)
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
	for suffix, unit := range map[string]time.Duration{"D": 24 * time.Hour, "H": time.Hour} {
		digits, found := strings.CutSuffix(text, suffix)
		count, err := strconv.ParseUint(strings.TrimSpace(digits), 10, 16)
		if found && err == nil {
			return now.Add(time.Duration(count) * unit), true
		}
	}
	if date, err := time.Parse(time.DateOnly, text); err == nil {
		return Day.End(date), true
	}
	moment, err := time.Parse(time.RFC3339, text)
	return moment, err == nil
}
