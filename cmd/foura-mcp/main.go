// foura-mcp runs the MCP server on this machine, and manages a deployed one.
package main

import (
	"context"
	"fmt"
	"os"
	"os/signal"
	"strings"
	"syscall"

	"github.com/spf13/cobra"

	"foura-mcp/shared/base/version"
)

func main() {
	signalled, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	ctx, cancel := context.WithCancel(context.Background())
	context.AfterFunc(signalled, func() {
		stop() // A second signal ends the process at once, so this comes before any command learns of the first.
		cancel()
	})
	if err := newRoot(os.Getenv).ExecuteContext(ctx); err != nil {
		fmt.Fprintln(os.Stderr, version.Name+":", printable(err.Error()))
		os.Exit(1)
	}
}

type getenv = func(name string) string

func newRoot(env getenv) *cobra.Command {
	root := &cobra.Command{
		Use:           version.Name,
		Short:         "An MCP server that gives AI agents web access",
		Version:       version.Number,
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		// For -kSECRET, the parser would repeat the whole word.
		problem, _, _ := strings.Cut(err.Error(), " in -")
		return fmt.Errorf("%s; see `%s --help`", problem, cmd.CommandPath())
	})
	addSection(root, "Run the server:", newServe(env), newStdio(env), newDoctor(env), newHealth(env))
	addSection(root, "Use the web from this shell:", newRead(env), newCrawl(env), newSearch(env))
	addSection(root, "Manage a team:", newToken(env), newUsage(env))
	addSection(root, "Run it on AWS:", newDeploy(), newDestroy(), newKey(env), newSearchProvider(env), newIdentityProvider(env))
	return root
}

// addSection adds commands that the help lists under one title.
func addSection(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, command := range commands {
		command.GroupID = title
	}
	root.AddCommand(commands...)
}

// group is a command that only holds others. Unlike cobra's default, it fails on an unknown
// word, and does not repeat it: that word may be a secret.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	command := &cobra.Command{Use: name, Short: short, RunE: func(cmd *cobra.Command, args []string) error {
		if len(args) == 0 {
			return cmd.Help()
		}
		var uses []string
		for _, command := range commands {
			uses = append(uses, command.Use)
		}
		return fmt.Errorf("after `%s` comes one of: %s", cmd.CommandPath(), strings.Join(uses, ", "))
	}}
	command.AddCommand(commands...)
	return command
}

func oneArgument(what string) cobra.PositionalArgs {
	return func(cmd *cobra.Command, args []string) error {
		switch {
		case len(args) > 1:
			return fmt.Errorf("give %s, and no other argument: put quotes around a value that has spaces; see `%s --help`", what, cmd.CommandPath())
		case len(args) == 0 || strings.TrimSpace(args[0]) == "":
			return fmt.Errorf("give %s; see `%s --help`", what, cmd.CommandPath())
		}
		return nil
	}
}
