package main

import (
	"errors"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/ops/secrets"
	"foura-mcp/shared/ops/stack"
)

const takesEffect = "The server picks this up within a minute."

// A target is the deployment that the flags name.
type target struct{ stack.Target }

func (t *target) addFlags(command *cobra.Command) {
	flags := command.PersistentFlags()
	flags.StringVar(&t.Stage, "stage", "dev", "the deployment; its parameters are under /foura-mcp/STAGE")
	flags.StringVar(&t.Profile, "profile", "", "AWS profile; also AWS_PROFILE")
	flags.StringVar(&t.Region, "region", "", "AWS region; also AWS_REGION, or the profile's")
}

// addPrefixFlags is for the commands that also serve a server which the template did not set up.
func (t *target) addPrefixFlags(command *cobra.Command, env getenv) {
	t.addFlags(command)
	command.PersistentFlags().StringVar(&t.Prefix, "prefix", "", "SSM prefix, in place of --stage; also FOURA_MCP_SSM_PREFIX")
	command.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		hasStage, hasPrefix := cmd.Flag("stage").Changed, cmd.Flag("prefix").Changed
		switch {
		case hasStage && hasPrefix:
			return errors.New("give --stage or --prefix, not both")
		case hasPrefix && t.Prefix == "":
			return errors.New("--prefix is empty")
		case !hasStage && !hasPrefix:
			t.Prefix = strings.TrimSpace(env("FOURA_MCP_SSM_PREFIX"))
		}
		return nil
	}
}

func (t *target) openStack(cmd *cobra.Command) (*stack.Stack, error) {
	console := stack.Console{Out: cmd.OutOrStdout(), Err: cmd.ErrOrStderr()}
	// Piped input is a secret or a confirmation, and not for sam's questions.
	if _, ok := terminal(cmd.InOrStdin()); ok {
		console.In = cmd.InOrStdin()
	}
	return stack.Open(cmd.Context(), t.Target, console)
}

// withSecrets runs a command on the target's parameters.
func (t *target) withSecrets(cmd *cobra.Command, run func(*cobra.Command, secrets.Store) error) error {
	store, _, err := t.Connect(cmd.Context())
	if err != nil {
		return err
	}
	return run(cmd, store)
}
