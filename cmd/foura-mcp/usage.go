package main

import (
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth/meter"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/ops/roster"
)

func newUsage(env getenv) *cobra.Command {
	var t rosterTarget
	var from, to, token string
	var asJSON, asCSV bool
	command := &cobra.Command{
		Use:     "usage",
		Short:   "Print calls, errors, credits and searches by token and day",
		Example: "  foura-mcp usage --stage prod\n  foura-mcp usage --local --from 2030-01-01 --to 2030-01-31 --csv",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return errors.New("this takes no argument: name a token with --token, and days with --from and --to")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			if asJSON && asCSV {
				return errors.New("give --json or --csv, not both")
			}
			first, last, err := parseDays(from, to, time.Now().UTC())
			if err != nil {
				return err
			}
			opened, err := t.openRoster(cmd.Context())
			if err != nil {
				return err
			}
			rows, err := opened.Usage(cmd.Context(), first, last)
			if err != nil {
				return err
			}
			token = strings.TrimSpace(token)
			rows = slices.DeleteFunc(rows, func(row roster.Row) bool { return token != "" && !strings.EqualFold(row.Token, token) })
			switch {
			case asJSON:
				return printJSON(cmd.OutOrStdout(), rows)
			case asCSV:
				return printUsageCSV(cmd.OutOrStdout(), rows)
			case len(rows) == 0:
				cmd.PrintErrf("There is no usage to show from %s to %s in %s.\n", first.Format(time.DateOnly), last.Format(time.DateOnly), opened.where)
				return nil
			}
			return printUsageTable(cmd.OutOrStdout(), rows)
		},
	}
	t.addFlags(command, env)
	flags := command.Flags()
	flags.StringVar(&from, "from", "", "the first `day`, as YYYY-MM-DD in UTC (default: the first of the last day's month)")
	flags.StringVar(&to, "to", "", "the last `day` (default: today)")
	flags.StringVar(&token, "token", "", "only the token with this `name`")
	flags.BoolVar(&asJSON, "json", false, "print JSON")
	flags.BoolVar(&asCSV, "csv", false, "print CSV")
	return command
}

// parseDays returns the days to report, cut to those for which usage can exist.
func parseDays(from, to string, now time.Time) (first, last time.Time, err error) {
	const day = 24 * time.Hour
	today := now.Truncate(day)
	last, err = parseDay("--to", to, today)
	if err != nil {
		return first, last, err
	}
	first, err = parseDay("--from", from, last.AddDate(0, 0, 1-last.Day()))
	if err != nil {
		return first, last, err
	}
	if first.After(last) {
		return first, last, errors.New("--from is after --to, which is today unless it is given")
	}
	oldest := today.Add(-meter.Retention).AddDate(0, -1, 0)
	if first.Before(oldest) {
		first = oldest
	}
	if last.After(today) {
		last = today
	}
	return first, last, nil
}

func parseDay(flag, text string, fallback time.Time) (time.Time, error) {
	text = strings.TrimSpace(text)
	if text == "" {
		return fallback, nil
	}
	day, err := time.Parse(time.DateOnly, text)
	if err != nil {
		return day, fmt.Errorf("%s is %q, but must be a day written as YYYY-MM-DD", flag, text)
	}
	return day, nil
}

func printUsageTable(w io.Writer, rows []roster.Row) error {
	table := newTable(w)
	fmt.Fprintln(table, "DATE\tTOKEN\tCALLS\tERRORS\tCREDITS\tSEARCHES")
	var total meter.Day
	for _, row := range rows {
		credits := policy.CreditsOf(row.Credits)
		fmt.Fprintf(table, "%s\t%s\t%d\t%d\t%s\t%d\n", row.Date, cell(row.Token), row.Calls, row.Errors, credits, row.Searches)
		total = total.Plus(meter.Day{Calls: row.Calls, Errors: row.Errors, Credits: credits, Searches: row.Searches})
	}
	fmt.Fprintf(table, "Total\t\t%d\t%d\t%s\t%d\n", total.Calls, total.Errors, total.Credits, total.Searches)
	return table.Flush()
}

func printUsageCSV(w io.Writer, rows []roster.Row) error {
	records := [][]string{{"date", "token", "calls", "errors", "credits", "searches"}}
	for _, row := range rows {
		name := spreadsheetCell(cell(row.Token))
		records = append(records, []string{row.Date, name, strconv.FormatInt(row.Calls, 10), strconv.FormatInt(row.Errors, 10),
			policy.CreditsOf(row.Credits).String(), strconv.FormatInt(row.Searches, 10)})
	}
	return csv.NewWriter(w).WriteAll(records)
}
