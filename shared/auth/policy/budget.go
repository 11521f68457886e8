package policy

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"
)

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
	amount, unit, _ := cutPer(text, "credits")
	credits, err := ParseCredits(amount)
	period := Period(unit)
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

// Holds are credits by service. For an endpoint of FourA's, they are what a request reserves before FourA says
// what it cost. For anything else that the operator pays for, they are its fixed price.
type Holds map[string]Credits

// The services with a fixed price: a search on a paid provider, and a call of the browser function.
const (
	Search = "search"
	Render = "render"
)

// fixedPrices are the defaults for what is not FourA's. They hold on either backend, and may be set to zero.
var fixedPrices = Holds{Search: Credit, Render: Credit}

// DefaultHolds has the fixed prices, and the most that each endpoint was seen to cost in FourA's published
// benchmarks of late 2026.
var DefaultHolds = func() Holds {
	holds := Holds{"single": 2 * Credit, "proxy": 4 * Credit, "browser": 10 * Credit, "auto": 160 * Credit}
	maps.Copy(holds, fixedPrices)
	return holds
}()

// WithoutFourA returns only the fixed prices.
func (h Holds) WithoutFourA() Holds {
	prices := Holds{}
	for service := range fixedPrices {
		prices[service] = h[service]
	}
	return prices
}

// ParseHolds reads entries such as browser:30, each of which replaces a default.
func ParseHolds(entries []string) (Holds, error) {
	holds := maps.Clone(DefaultHolds)
	for _, entry := range entries {
		service, amount, _ := strings.Cut(strings.ReplaceAll(strings.ToLower(entry), "=", ":"), ":")
		service = strings.TrimSpace(service)
		credits, err := ParseCredits(amount)
		if err != nil || DefaultHolds[service] == 0 || credits == 0 && fixedPrices[service] == 0 {
			return nil, fmt.Errorf("%q is not a hold: write single, proxy, browser or auto and 1 credit or more, "+
				"as in browser:30, or a price for %s", entry, strings.Join(slices.Sorted(maps.Keys(fixedPrices)), " or "))
		}
		holds[service] = credits
	}
	return holds, nil
}
