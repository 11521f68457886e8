// Package stack deploys and destroys a stage's CloudFormation stack, through the SAM CLI.
package stack

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path"
	"regexp"
	"slices"
	"strings"

	awsconfig "github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials/stscreds"

	"foura-mcp/shared/base/version"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/ops/secrets"
)

// A Console is where sam asks and reports. With a nil In, it gets no answers.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

// A Stack is one stage's resources, whether or not they exist yet.
type Stack struct {
	Name    string
	Secrets secrets.Store
	AWS     *awsclient.Clients

	stage, profile string
	console        Console
}

// Open checks that sam, a region and credentials are all there.
func Open(ctx context.Context, t Target, console Console) (*Stack, error) {
	var missing error
	if _, err := exec.LookPath("sam"); err != nil {
		missing = errors.New("the AWS SAM CLI (`sam`) is not on PATH: see " +
			"https://docs.aws.amazon.com/serverless-application-model/latest/developerguide/install-sam-cli.html")
	}
	store, clients, err := t.Connect(ctx)
	if err := errors.Join(missing, err); err != nil {
		return nil, err
	}
	return &Stack{
		Name: version.Name + "-" + t.Stage, Secrets: store, AWS: clients,
		stage: t.Stage, profile: t.Profile, console: console,
	}, nil
}

// where makes sam act on a stack in the same account and region as the store.
func (s *Stack) where(stack string) []string {
	flags := []string{"--stack-name", stack, "--region", s.Secrets.Region()}
	if s.profile != "" {
		flags = append(flags, "--profile", s.profile)
	}
	return flags
}

func (s *Stack) delete(ctx context.Context, stack string) error {
	return s.run(ctx, append([]string{"delete", "--no-prompts", "--s3-prefix", stack}, s.where(stack)...)...)
}

func (s *Stack) sam(ctx context.Context, args ...string) *exec.Cmd {
	process := exec.CommandContext(ctx, "sam", args...)
	process.Cancel = func() error { return process.Process.Signal(os.Interrupt) }
	process.Stdin = s.console.In
	return process
}

// run shows the command and its output.
func (s *Stack) run(ctx context.Context, args ...string) error {
	fmt.Fprintln(s.console.Err, "+ sam "+strings.Join(args, " "))
	process := s.sam(ctx, args...)
	process.Stdout, process.Stderr = s.console.Out, s.console.Err
	if err := process.Run(); err != nil {
		return fmt.Errorf("`sam %s` failed (%w); its own message is above", args[0], err)
	}
	return nil
}

// outputs returns the template's outputs by name. A stack that is absent or was never completed has none.
func (s *Stack) outputs(ctx context.Context) (map[string]string, error) {
	var complaint bytes.Buffer
	process := s.sam(ctx, append([]string{"list", "stack-outputs", "--output", "json"}, s.where(s.Name)...)...)
	process.Stderr = &complaint
	text, err := process.Output()
	if err != nil && strings.Contains(complaint.String(), "not exist") && strings.Contains(complaint.String(), "input stack") {
		return nil, nil
	}
	var list []struct{ OutputKey, OutputValue string }
	if err == nil {
		err = json.NewDecoder(bytes.NewReader(text)).Decode(&list)
	}
	if err != nil {
		return nil, fmt.Errorf("`sam list stack-outputs` failed: %w\n%s", err, bytes.TrimSpace(complaint.Bytes()))
	}
	outputs := map[string]string{}
	for _, output := range list {
		outputs[output.OutputKey] = output.OutputValue
	}
	return outputs, nil
}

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
