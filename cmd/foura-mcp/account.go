package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"regexp"
	"strings"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"
	"github.com/spf13/cobra"

	"foura-mcp/shared/base/version"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/ops/secrets"
)

const (
	defaultStage = "dev"
	// stagePattern is the template's.
	stagePattern = "[a-z][a-z0-9-]{0,19}"
	takesEffect  = "The server picks this up within a minute."
)

// A target is the deployment that the flags name.
type target struct{ stage, prefix, profile, region string }

func (t *target) addFlags(command *cobra.Command) {
	flags := command.PersistentFlags()
	flags.StringVar(&t.stage, "stage", defaultStage, "the deployment; its parameters are under /foura-mcp/STAGE")
	flags.StringVar(&t.profile, "profile", "", "AWS profile; also AWS_PROFILE")
	flags.StringVar(&t.region, "region", "", "AWS region; also AWS_REGION, or the profile's")
}

// addPrefixFlags is for the commands that also serve a server which the template did not set up.
func (t *target) addPrefixFlags(command *cobra.Command, env getenv) {
	t.addFlags(command)
	command.PersistentFlags().StringVar(&t.prefix, "prefix", "", "SSM prefix, in place of --stage; also FOURA_MCP_SSM_PREFIX")
	command.PersistentPreRunE = func(cmd *cobra.Command, _ []string) error {
		hasStage, hasPrefix := cmd.Flag("stage").Changed, cmd.Flag("prefix").Changed
		switch {
		case hasStage && hasPrefix:
			return errors.New("give --stage or --prefix, not both")
		case hasPrefix && t.prefix == "":
			return errors.New("--prefix is empty")
		case !hasStage && !hasPrefix:
			t.prefix = strings.TrimSpace(env("FOURA_MCP_SSM_PREFIX"))
		}
		return nil
	}
}

// open finds the region and credentials first, because the SDK's own errors for their absence name no remedy.
func (t *target) open(ctx context.Context) (secrets.Store, *awsclient.Clients, error) {
	if !regexp.MustCompile("^" + stagePattern + "$").MatchString(t.stage) {
		return secrets.Store{}, nil, fmt.Errorf("the stage is %q, but must be up to 20 lower-case letters, digits and hyphens, starting with a letter", t.stage)
	}
	clients := awsclient.New(awsconfig.WithSharedConfigProfile(t.profile), awsconfig.WithRegion(t.region),
		awsconfig.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.TokenProvider = stscreds.StdinTokenProvider }))
	client, err := clients.SSM()
	if err != nil {
		return secrets.Store{}, nil, fmt.Errorf("the AWS configuration cannot be used: %w", err)
	}
	store := secrets.Store{SSM: client, Prefix: cmp.Or(t.prefix, "/"+version.Name+"/"+t.stage)}
	if store.Region() == "" {
		return store, nil, errors.New("no AWS region is set: set AWS_REGION, pass --region, or run `aws configure`")
	}
	if _, err := client.Options().Credentials.Retrieve(ctx); err != nil {
		return store, nil, fmt.Errorf("no AWS credentials were found: run `aws configure` or `aws sso login`, or choose a profile with AWS_PROFILE or --profile\n(%w)", err)
	}
	return store, clients, nil
}
