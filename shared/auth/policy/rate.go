package policy

import (
	"fmt"
	"strconv"
	"strings"
)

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
