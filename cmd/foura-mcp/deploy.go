package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/secrets"
	"foura-mcp/shared/ops/stack"
	"foura-mcp/shared/ops/template"
)

func newDeploy() *cobra.Command {
	var t target
	var anyRegion bool
	command := &cobra.Command{
		Use:   "deploy [Parameter=value...]",
		Short: "Build and deploy the checkout with the SAM CLI, as `make deploy` does",
		Long: "Build and deploy the checkout in this folder with the SAM CLI. The first run asks for the FourA key and makes a token.\n" +
			"Later runs change no secret, and a template parameter keeps its value until it is given again.",
		Example: "  foura-mcp deploy --stage prod Backend=direct LogRetentionDays=7",
		RunE: func(cmd *cobra.Command, args []string) error {
			text, err := os.ReadFile("template.yaml")
			if err != nil {
				return fmt.Errorf("run this in a checkout of foura-mcp: %w", err)
			}
			overrides, err := template.Overrides(text, args)
			if err != nil {
				return err
			}
			s, err := t.openStack(cmd)
			if err != nil {
				return err
			}
			if !anyRegion && !stack.HasFunctionURLs(s.Secrets.Region()) {
				return fmt.Errorf("the region %s has no Lambda Function URLs, which the server needs: choose another with AWS_REGION or --region. "+
					"If AWS has added them since, run `%s deploy --any-region`", s.Secrets.Region(), os.Args[0])
			}
			deployed, err := s.Deploy(cmd.Context(), overrides)
			if err != nil {
				return err
			}
			return finishSetup(cmd, &t, s, deployed)
		},
	}
	t.addFlags(command)
	command.Flags().BoolVar(&anyRegion, "any-region", false, "deploy even to a region that is listed as having no Function URLs")
	return command
}

// finishSetup asks for the key and makes a token if they are missing, and says what to do next.
func finishSetup(cmd *cobra.Command, t *target, s *stack.Stack, deployed *stack.Deployment) error {
	out, url := cmd.OutOrStdout(), deployed.URL
	lacksKey := false
	if deployed.NeedsKey {
		err := setKey(cmd, s.Secrets)
		if lacksKey = errors.Is(err, secrets.ErrEmpty); err != nil && !lacksKey {
			return fmt.Errorf("%w\nThe stack is deployed. Run this again to give the key and get a token", err)
		}
	}
	if err := addFirstToken(cmd, s, url); err != nil {
		return fmt.Errorf("%w\nThe stack is deployed. Run this again to get a token", err)
	}
	// What was given to make as a variable will not be set when the user runs these.
	flags := " --stage " + t.Stage + " --region " + s.Secrets.Region()
	if profile := cmp.Or(t.Profile, os.Getenv("AWS_PROFILE")); profile != "" {
		flags += " --profile " + profile
	}
	fmt.Fprint(out, signInSteps(deployed.SignIn, url, flags))
	fmt.Fprintf(out, "\nCheck it:      %[1]s doctor %[2]s\nAdd a client:  %[1]s token add NAME%[3]s\n", os.Args[0], url, flags)
	if lacksKey {
		cmd.PrintErrf("\nNo FourA key is stored, so calls with a token fail until you run: %s key set%s\n", os.Args[0], flags)
	}
	return nil
}

// addFirstToken makes a token unless the stage has ever had one.
func addFirstToken(cmd *cobra.Command, s *stack.Stack, url string) error {
	ctx, opened := cmd.Context(), &team{where: " in " + s.Secrets.Region()}
	hasList, err := s.Secrets.Has(ctx, config.ClientTokens)
	if err != nil {
		return err
	}
	if err := opened.useTable(ctx, stack.TableName(s.Secrets.Prefix), s.AWS); err != nil {
		return err
	}
	people, err := opened.People.List(ctx)
	if err != nil {
		return err
	}
	if hasList || len(people) > 0 {
		fmt.Fprintf(cmd.OutOrStdout(), "\nThe endpoint is %s, and its tokens are unchanged.\n", url)
		return nil
	}
	return addToken(cmd, opened, auth.Person{Name: "first"}, url)
}

// signInSteps tells the operator of a stack how people connect from claude.ai and ChatGPT. The flags name the stack.
func signInSteps(mode oauth.Mode, url, flags string) string {
	switch mode {
	case oauth.Token:
		return fmt.Sprintf("\nSign-in is on. Invite someone: %s token invite NAME%s\n%s",
			os.Args[0], flags, clientconfig.ConnectorSteps(url, "paste a token or an invitation"))
	case oauth.OIDC:
		return fmt.Sprintf("\nSign-in is on. If you have not yet:\n"+
			"  1. Register a web app at your identity provider, with the redirect URL %s\n"+
			"  2. Run: %s identity-provider set ISSUER CLIENT_ID%s\n"+
			"  3. List who may sign in, by deploying with SignInAllowed=example.com\n%s",
			callbackURL(url), os.Args[0], flags, clientconfig.ConnectorSteps(url, "allow it and sign in"))
	}
	return "\nclaude.ai and ChatGPT connect through sign-in, which is off. To switch it on, deploy with SignIn=token.\n"
}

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
