package main

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/ops/clientconfig"
	"foura-mcp/shared/ops/secrets"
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
			s, err := openStack(cmd, &t)
			if err != nil {
				return err
			}
			if !anyRegion && !template.HasFunctionURLs(s.store.Region()) {
				return fmt.Errorf("the region %s has no Lambda Function URLs, which the server needs: choose another with AWS_REGION or --region. "+
					"If AWS has added them since, run `%s deploy --any-region`", s.store.Region(), os.Args[0])
			}
			return deploy(s, &t, overrides)
		},
	}
	t.addFlags(command)
	command.Flags().BoolVar(&anyRegion, "any-region", false, "deploy even to a region that is listed as having no Function URLs")
	return command
}

func deploy(s *stack, t *target, overrides []string) error {
	ctx, out := s.cmd.Context(), s.cmd.OutOrStdout()
	// Reading this first also proves the credentials before the slow steps.
	hasKey, err := s.store.Has(ctx, config.APIKey)
	if err != nil {
		return err
	}

	if err := s.run("build"); err != nil {
		return err
	}
	// sam gives each parameter that is left out its previous value.
	if err := s.run(slices.Concat([]string{"deploy", "--config-env", configEnv(t.stage), "--s3-prefix", s.name}, s.where,
		[]string{"--parameter-overrides", "Stage=" + t.stage}, overrides)...); err != nil {
		return err
	}
	outputs, err := s.outputs()
	if err != nil {
		return err
	}
	url := outputs["Endpoint"]
	if url == "" {
		return fmt.Errorf("the stack %s was not created, so no secret was stored", s.name)
	}

	lacksKey := false
	if !hasKey && config.Backend(outputs["Backend"]) != config.Direct {
		err := setKey(s.cmd, s.store)
		if lacksKey = errors.Is(err, secrets.ErrEmpty); err != nil && !lacksKey {
			return fmt.Errorf("%w\nThe stack is deployed. Run this again to give the key and get a token", err)
		}
	}
	if err := addFirstToken(s, url); err != nil {
		return fmt.Errorf("%w\nThe stack is deployed. Run this again to get a token", err)
	}
	// What was given to make as a variable will not be set when the user runs these.
	flags := " --stage " + t.stage + " --region " + s.store.Region()
	if profile := cmp.Or(t.profile, os.Getenv("AWS_PROFILE")); profile != "" {
		flags += " --profile " + profile
	}
	fmt.Fprint(out, signInSteps(oauth.Mode(outputs["SignIn"]), url, flags))
	fmt.Fprintf(out, "\nCheck it:      %[1]s doctor %[2]s\nAdd a client:  %[1]s token add NAME%[3]s\n", os.Args[0], url, flags)
	if lacksKey {
		s.cmd.PrintErrf("\nNo FourA key is stored, so calls with a token fail until you run: %s key set%s\n", os.Args[0], flags)
	}
	return nil
}

// addFirstToken makes a token unless the stage has ever had one.
func addFirstToken(s *stack, url string) error {
	ctx, opened := s.cmd.Context(), &team{where: " in " + s.store.Region()}
	hasList, err := s.store.Has(ctx, config.ClientTokens)
	if err != nil {
		return err
	}
	if err := opened.useTable(ctx, stackTable(s.store.Prefix), s.aws); err != nil {
		return err
	}
	people, err := opened.People.List(ctx)
	if err != nil {
		return err
	}
	if hasList || len(people) > 0 {
		fmt.Fprintf(s.cmd.OutOrStdout(), "\nThe endpoint is %s, and its tokens are unchanged.\n", url)
		return nil
	}
	return addToken(s.cmd, opened, auth.Person{Name: "first"}, url)
}

// configEnv picks the stage's own section of samconfig.toml, if it has one.
func configEnv(stage string) string {
	text, _ := os.ReadFile("samconfig.toml") // sam reports what it then lacks.
	if strings.Contains(string(text), "\n["+stage+".deploy.parameters]") {
		return stage
	}
	return "default"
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
			strings.TrimSuffix(url, oauth.ResourcePath)+oauth.CallbackPath, os.Args[0], flags, clientconfig.ConnectorSteps(url, "allow it and sign in"))
	}
	return "\nclaude.ai and ChatGPT connect through sign-in, which is off. To switch it on, deploy with SignIn=token.\n"
}
