package stack

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"regexp"
	"slices"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"

	"foura-mcp/shared/base/version"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/ops/secrets"
)

// StagePattern is the template's.
const StagePattern = "[a-z][a-z0-9-]{0,19}"

// A Target names a deployment. An empty Prefix is the stage's own, and an empty Profile or Region the SDK's choice.
type Target struct{ Stage, Prefix, Profile, Region string }

// TableName is the name that the template gives the table of the stage with this SSM prefix.
func TableName(prefix string) string { return version.Name + "-" + path.Base(prefix) }

// Connect finds the region and credentials first, because the SDK's own errors for their absence name no remedy.
func (t Target) Connect(ctx context.Context) (secrets.Store, *awsclient.Clients, error) {
	if !regexp.MustCompile("^" + StagePattern + "$").MatchString(t.Stage) {
		return secrets.Store{}, nil, fmt.Errorf("the stage is %q, but must be up to 20 lower-case letters, "+
			"digits and hyphens, starting with a letter", t.Stage)
	}
	clients := awsclient.New(awsconfig.WithSharedConfigProfile(t.Profile), awsconfig.WithRegion(t.Region),
		awsconfig.WithAssumeRoleCredentialOptions(func(o *stscreds.AssumeRoleOptions) { o.TokenProvider = stscreds.StdinTokenProvider }))
	client, err := clients.SSM()
	if err != nil {
		return secrets.Store{}, nil, fmt.Errorf("the AWS configuration cannot be used: %w", err)
	}
	store := secrets.Store{SSM: client, Prefix: cmp.Or(t.Prefix, "/"+version.Name+"/"+t.Stage)}
	if store.Region() == "" {
		return store, nil, errors.New("no AWS region is set: set AWS_REGION, pass --region, or run `aws configure`")
	}
	if _, err := client.Options().Credentials.Retrieve(ctx); err != nil {
		return store, nil, fmt.Errorf("no AWS credentials were found: run `aws configure` or `aws sso login`, "+
			"or choose a profile with AWS_PROFILE or --profile\n(%w)", err)
	}
	return store, clients, nil
}

// regionsWithoutFunctionURLs are those named in https://docs.aws.amazon.com/lambda/latest/dg/lambda-urls.html.
var regionsWithoutFunctionURLs = []string{
	"ap-east-2", "ap-south-2", "ap-southeast-4", "ap-southeast-5", "ap-southeast-6", "ap-southeast-7",
	"ca-west-1", "eu-central-2", "eu-south-2", "il-central-1", "me-central-1",
}

// HasFunctionURLs reports whether the template's endpoint can be created in a region.
func HasFunctionURLs(region string) bool { return !slices.Contains(regionsWithoutFunctionURLs, region) }
