package main

import (
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/ops/roster"
)

const minuteLayout = "2006-01-02 15:04 UTC"

// A listing is one token in the output of token list --json.
type listing struct {
	auth.Person
	Status         string  `json:"status"`
	SpentToday     float64 `json:"spent_today"`
	SpentThisMonth float64 `json:"spent_this_month"`
	// BudgetLeft is nil without a budget of the token's own.
	BudgetLeft *float64  `json:"budget_left,omitempty"`
	LastUse    time.Time `json:"last_use,omitzero"`
}

func newTokenList(t *rosterTarget) *cobra.Command {
	var all, asJSON bool
	command := &cobra.Command{
		Use:     "list",
		Aliases: []string{"ls"},
		Short:   "Print the tokens, with their limits, spending and last use",
		Long: "Print the tokens, with their limits, the credits that they have spent, and their last use. Days and months are those of UTC.\n" +
			"LEFT is shown for a token with a budget of its own, since this command cannot see the server's defaults.",
		Args: cobra.NoArgs,
		RunE: func(cmd *cobra.Command, _ []string) error {
			opened, err := t.openRoster(cmd.Context())
			if err != nil {
				return err
			}
			members, err := opened.Members(cmd.Context())
			if err != nil {
				return err
			}
			members = slices.DeleteFunc(members, func(m roster.Member) bool { return m.IsRevoked() && !all })
			switch {
			case asJSON:
				err = printJSON(cmd.OutOrStdout(), listings(members))
			case len(members) == 0:
				cmd.PrintErrf("There are no tokens in %s.\n", opened.where)
			default:
				err = printMembers(cmd.OutOrStdout(), members)
			}
			if err != nil {
				return err
			}
			for i, entry := range opened.stored {
				if entry.Malformed() {
					cmd.PrintErrf("Entry %d is malformed.\n", i+1)
				}
			}
			return opened.stored.Check()
		},
	}
	command.Flags().BoolVar(&all, "all", false, "include revoked tokens")
	command.Flags().BoolVar(&asJSON, "json", false, "print JSON")
	return command
}

func status(member roster.Member) string {
	switch {
	case member.IsRevoked():
		return auth.Revoked
	case member.IsExpired():
		return auth.Expired
	case member.Kind == auth.Awaited:
		return "awaited"
	case member.Kind == auth.Configured && !member.Listed:
		return "unlisted" // It works only if the server's own settings have it.
	}
	return "active"
}

func listings(members []roster.Member) []listing {
	now, all := time.Now(), make([]listing, len(members))
	for i, member := range members {
		all[i] = listing{Person: member.Person, Status: status(member), LastUse: member.LastUse,
			SpentToday: member.Usage.Spent(policy.Day, now).Float(), SpentThisMonth: member.Usage.Spent(policy.Month, now).Float()}
		if left := member.BudgetLeft(); left != nil {
			all[i].BudgetLeft = new(left.Float())
		}
	}
	return all
}

func printMembers(w io.Writer, members []roster.Member) error {
	table, now := newTable(w), time.Now()
	fmt.Fprintln(table, "NAME\tKIND\tSTATUS\tSPENT TODAY\tTHIS MONTH\tLEFT\tLAST USE\tLIMITS")
	for _, member := range members {
		kind, left, lastUse := string(member.Kind), "-", "-"
		if member.Plain {
			kind += " (not hashed)"
		}
		if credits := member.BudgetLeft(); credits != nil {
			left = credits.String()
		}
		if !member.LastUse.IsZero() {
			lastUse = member.LastUse.Format(minuteLayout)
		}
		fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%s\t%s\t%s\n", cell(member.Name), kind, status(member),
			member.Usage.Spent(policy.Day, now), member.Usage.Spent(policy.Month, now), left, lastUse, describeLimits(member.Person))
	}
	return table.Flush()
}
