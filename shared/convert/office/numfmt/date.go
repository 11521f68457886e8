package numfmt

import (
	"fmt"
	"math"
	"strings"
	"time"
)

const (
	secondsPerDay = 24 * 60 * 60
	// afterLastDay is 1 January 10000.
	afterLastDay = 2958466
	// firstOfMarch1900 is the first day after 29 February 1900, which spreadsheets count although there was none.
	firstOfMarch1900 = 61
)

// date shows a number of days. One that is no date is shown as a number, where a sheet would show ####.
func (s *section) date(days float64, from1904 bool) string {
	if math.Abs(days) >= afterLastDay || days < 0 && !s.has(elapsed) {
		return shortest(days)
	}
	var out strings.Builder
	if days < 0 {
		out.WriteString("-")
	}
	const mostPlaces = 3
	places := min(count(s.tokens[index(s.tokens, point):], digit), mostPlaces)
	ticksPerSecond := int64(math.Pow10(places))
	ticks := int64(math.Round(math.Abs(days) * secondsPerDay * float64(ticksPerSecond)))
	seconds := ticks / ticksPerSecond
	fraction := fmt.Sprintf("%0*d", places, ticks%ticksPerSecond)
	moment := time.Unix(epoch(days, from1904).Unix()+seconds, 0).UTC()

	for i, t := range s.tokens {
		switch {
		case t.kind == datePart:
			out.WriteString(s.datePart(i, moment))
		case t.kind == elapsed:
			unit := map[byte]int64{'h': 60 * 60, 'm': 60, 's': 1}[t.text[0]]
			fmt.Fprintf(&out, "%0*d", len(t.text), seconds/unit)
		case t.kind == meridiem:
			morning, afternoon, _ := strings.Cut(t.text, "/")
			out.WriteString([]string{morning, afternoon}[moment.Hour()/12])
		case t.kind == digit && places > 0 && fraction != "":
			out.WriteString(fraction[:1])
			fraction = fraction[1:]
		default:
			out.WriteString(t.text)
		}
	}
	return strings.TrimSpace(out.String())
}

func epoch(days float64, from1904 bool) time.Time {
	switch {
	case from1904:
		return time.Date(1904, time.January, 1, 0, 0, 0, 0, time.UTC)
	case days < firstOfMarch1900:
		return time.Date(1899, time.December, 31, 0, 0, 0, 0, time.UTC)
	}
	return time.Date(1899, time.December, 30, 0, 0, 0, 0, time.UTC)
}

// layouts has Go's layout for one letter of a date part, for two, and so on. The last serves for any more.
// Years of an era (e and g) are given as those of the common one.
var layouts = map[byte][]string{
	'y': {"06", "06", "2006"}, 'e': {"2006"}, 'g': {""}, 'm': {"1", "01", "Jan", "January"},
	'd': {"2", "02", "Mon", "Monday"}, 'a': {"", "", "Mon", "Monday"}, 's': {"5", "05"},
}

func (s *section) datePart(i int, moment time.Time) string {
	letters := s.tokens[i].text
	choices := layouts[letters[0]]
	switch {
	case letters[0] == 'h' && s.has(meridiem):
		choices = []string{"3", "03"}
	case letters[0] == 'h':
		return fmt.Sprintf("%0*d", min(len(letters), 2), moment.Hour())
	case letters == "mmmmm":
		return moment.Month().String()[:1]
	case (letters == "m" || letters == "mm") && (s.neighbour(i, -1) == 'h' || s.neighbour(i, 1) == 's'):
		choices = []string{"4", "04"} // Minutes, not months.
	}
	return moment.Format(choices[min(len(letters), len(choices))-1])
}

// neighbour returns the letter of the nearest date part in a direction, or 0.
func (s *section) neighbour(i, step int) byte {
	for i += step; i >= 0 && i < len(s.tokens); i += step {
		if t := s.tokens[i]; t.kind == datePart || t.kind == elapsed {
			return t.text[0]
		}
	}
	return 0
}
