package main

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/doctor"
)

const tokenVariable = "FOURA_MCP_TOKEN"

func newDoctor(env getenv) *cobra.Command {
	var config doctor.Config
	command := &cobra.Command{
		Use:   "doctor URL",
		Short: "Check a running endpoint, local or deployed",
		Long: "Check a running endpoint: connect, provoke each HTTP refusal and list the tools. Nothing is fetched without --fetch.\n" +
			"The token comes from " + tokenVariable + ", a hidden prompt or standard input, never from an argument.",
		Example: "  foura-mcp doctor localhost:3076\n  foura-mcp doctor https://HOST/mcp --fetch https://example.com",
		Args:    oneArgument("the endpoint's URL"),
		RunE: func(cmd *cobra.Command, args []string) (err error) {
			if config.URL, err = clientconfig.ParseURL(args[0]); err != nil {
				return err
			}
			if config.URL.Scheme == "http" && !clientconfig.IsLoopback(config.URL) {
				cmd.PrintErrln("This URL is not https, so the token will cross the network unencrypted.")
			}
			if config.Token = auth.TrimPasted(env(tokenVariable)); config.Token == "" {
				if config.Token, err = askSecret(cmd, "Client token"); err != nil {
					return err
				}
			}
			if !auth.IsCredential(config.Token) {
				return errors.New("a client token is needed, as one word: set " + tokenVariable + ", or give it at the prompt or on standard input")
			}
			config.Fetch = clientconfig.WithScheme(config.Fetch)
			return printFindings(cmd, config)
		},
	}
	command.Flags().StringVar(&config.Fetch, "fetch", "", "also read this `page` through the endpoint, which may cost credits")
	return command
}

func printFindings(cmd *cobra.Command, config doctor.Config) error {
	// On one line, the server's words cannot pass for a finding of ours.
	quote := func(text string) string {
		return chars.Clip(strings.ReplaceAll(cell(text), config.Token, "[token]"), 500)
	}
	out := cmd.OutOrStdout()
	fmt.Fprintf(out, "Checking %s\n", config.URL)
	checks, failures := 0, 0
	for finding := range doctor.Run(cmd.Context(), config) {
		checks++
		if finding.Remedy == "" {
			fmt.Fprintf(out, "pass  %-14s %s\n", finding.Check, quote(finding.Detail))
			continue
		}
		failures++
		fmt.Fprintf(out, "FAIL  %-14s %s\n%21s%s\n", finding.Check, quote(finding.Detail), "", quote(finding.Remedy))
		if finding.Final {
			return fmt.Errorf("the %s check failed, so the rest did not run", finding.Check)
		}
	}
	switch {
	case cmd.Context().Err() != nil:
		return errInterrupted
	case failures > 0:
		return fmt.Errorf("%d of %d checks failed", failures, checks)
	}
	fmt.Fprintf(out, "All %d checks passed.\n", checks)
	if config.Fetch == "" {
		fmt.Fprintln(out, "To check the backend and its key too, add --fetch https://example.com")
	}
	return nil
}
