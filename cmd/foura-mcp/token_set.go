package main

import (
	"fmt"
	"strings"

	"github.com/spf13/cobra"
)

func newTokenSet(t *rosterTarget) *cobra.Command {
	command := &cobra.Command{
		Use:     "set NAME",
		Short:   "Change a token's limits; those that are not given stay",
		Example: "  foura-mcp token set ana --stage prod --budget 200/day --allow-sites docs.python.org,pypi.org --rate default",
		Args:    oneArgument("the token's NAME"),
		RunE: func(cmd *cobra.Command, args []string) error {
			changes, err := readLimitFlags(cmd)
			if err != nil {
				return err
			}
			if len(changes) == 0 {
				return fmt.Errorf("give a limit to change; see `%s --help`", cmd.CommandPath())
			}
			opened, err := t.openRoster(cmd.Context())
			if err != nil {
				return err
			}
			members, err := opened.Set(cmd.Context(), strings.TrimSpace(args[0]), changes.apply)
			if err != nil {
				return err
			}
			for _, member := range members {
				fmt.Fprintf(cmd.OutOrStdout(), "The limits of %q in %s are now: %s.\n", member.Name, opened.where, describeLimits(member.Person))
			}
			fmt.Fprintln(cmd.OutOrStdout(), opened.takesEffect())
			return nil
		},
	}
	addLimitFlags(command)
	return command
}
