package policy

import (
	"errors"
	"strconv"
	"strings"
	"time"
)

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
