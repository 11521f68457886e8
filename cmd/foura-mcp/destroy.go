package main

import (
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"foura-mcp/shared/ops/stack"
)

func newDestroy() *cobra.Command {
	var t target
	command := &cobra.Command{
		Use:   "destroy",
		Short: "Delete a stage's stack, stored pages, logs, key, tokens and usage",
		Long:  "Delete a stage's stack, stored pages, logs, key, tokens and usage. To confirm, type the stack's name or pipe it in.",
		Args: func(_ *cobra.Command, args []string) error {
			if len(args) > 0 {
				return fmt.Errorf("%q means nothing here: give the stage with --stage, or to make as STAGE=", args[0])
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, _ []string) error {
			s, err := t.openStack(cmd)
			if err != nil {
				return err
			}
			deleted, err := s.Destroy(cmd.Context(), func() error { return confirmDestroy(cmd, s) })
			for _, name := range deleted {
				fmt.Fprintln(cmd.OutOrStdout(), "Deleted", name)
			}
			return err
		},
	}
	t.addFlags(command)
	return command
}

func confirmDestroy(cmd *cobra.Command, s *stack.Stack) error {
	cmd.PrintErrf("This deletes the stack %s in %s for good, with its URL, logs and stored pages, "+
		"its table %s of tokens, limits and usage, and the key and settings under %s.\n",
		s.Name, s.Secrets.Region(), stack.TableName(s.Secrets.Prefix), s.Secrets.Prefix)
	if answer, err := askLine(cmd, "Type "+s.Name+" to go on"); err != nil || answer != s.Name {
		return errors.Join(err, errors.New("nothing was deleted"))
	}
	return nil
}
