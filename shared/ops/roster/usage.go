package roster

import (
	"context"
	"maps"
	"slices"
	"time"

	"foura-mcp/shared/auth/meter"
)

// A Row is what the tokens of one name did on one day in UTC.
type Row struct {
	Date    string  `json:"date"`
	Token   string  `json:"token"`
	Calls   int64   `json:"calls"`
	Errors  int64   `json:"errors"`
	Credits float64 `json:"credits"`
}

// Usage returns a row for each day from first to last and each name that was active on it.
func (r Roster) Usage(ctx context.Context, first, last time.Time) ([]Row, error) {
	rows := []Row{}
	var month []meter.Usage
	for day := first; !day.After(last); day = day.AddDate(0, 0, 1) {
		if day.Equal(first) || day.Day() == 1 {
			var err error
			month, err = meter.ReadMonth(ctx, r.People.Store, day)
			if err != nil {
				return nil, err
			}
		}
		rows = append(rows, rowsOn(day, month)...)
	}
	return rows, nil
}

func rowsOn(day time.Time, month []meter.Usage) []Row {
	byName := map[string]meter.Day{}
	for _, usage := range month {
		figures := usage.On(day)
		if figures != (meter.Day{}) {
			byName[usage.Name] = byName[usage.Name].Plus(figures)
		}
	}
	var rows []Row
	for _, name := range slices.SortedFunc(maps.Keys(byName), compareNames) {
		sum := byName[name]
		rows = append(rows, Row{Date: day.Format(time.DateOnly), Token: name, Calls: sum.Calls, Errors: sum.Errors, Credits: sum.Credits.Float()})
	}
	return rows
}
