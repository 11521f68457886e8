package stack

import (
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/s3/types"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
)

// A Deployment is a stack that has just been deployed.
type Deployment struct {
	URL    string
	SignIn oauth.Mode
	// NeedsKey says that its backend is FourA, and that no key is stored.
	NeedsKey bool
}

// Deploy builds and deploys the checkout in the working folder. A parameter with no override keeps its value.
func (s *Stack) Deploy(ctx context.Context, overrides []string) (*Deployment, error) {
	// Reading this first also proves the credentials before the slow steps.
	hasKey, err := s.Secrets.Has(ctx, config.APIKey)
	if err != nil {
		return nil, err
	}
	hasBrowser, err := s.Secrets.Has(ctx, browserRecord)
	if err != nil {
		return nil, err
	}
	if err := s.run(ctx, "build"); err != nil {
		return nil, err
	}
	if wantsBrowser(overrides, hasBrowser) {
		if err := s.deployBrowser(ctx); err != nil {
			return nil, err
		}
	}
	if err := s.run(ctx, slices.Concat([]string{"deploy", "--config-env", configEnv(s.stage), "--s3-prefix", s.Name},
		s.where(s.Name), []string{"--parameter-overrides", "Stage=" + s.stage}, overrides)...); err != nil {
		return nil, err
	}
	outputs, err := s.outputs(ctx)
	if err != nil {
		return nil, err
	}
	if outputs["Endpoint"] == "" {
		return nil, fmt.Errorf("the stack %s was not created, so no secret was stored", s.Name)
	}
	if outputs["Browser"] != "true" {
		if err := s.destroyBrowser(ctx); err != nil {
			return nil, err
		}
	}
	needsKey := !hasKey && config.Backend(outputs["Backend"]) != config.Direct
	return &Deployment{URL: outputs["Endpoint"], SignIn: oauth.Mode(outputs["SignIn"]), NeedsKey: needsKey}, nil
}

// configEnv picks the stage's own section of samconfig.toml, if it has one.
func configEnv(stage string) string {
	text, _ := os.ReadFile("samconfig.toml") // sam reports what it then lacks.
	if strings.Contains(string(text), "\n["+stage+".deploy.parameters]") {
		return stage
	}
	return "default"
}

// Destroy deletes the stack and its secrets if confirm returns nil, and names the secrets that it deleted.
// It can be run again after any step has failed.
func (s *Stack) Destroy(ctx context.Context, confirm func() error) (deleted []string, err error) {
	outputs, err := s.outputs(ctx)
	if err == nil {
		err = confirm()
	}
	if err != nil {
		return nil, err
	}
	// CloudFormation deletes only an empty bucket, and knows nothing of the secrets.
	if bucket := outputs["PayloadsBucket"]; bucket != "" {
		if err := s.emptyBucket(ctx, bucket); err != nil {
			return nil, fmt.Errorf("cannot empty the bucket %s: %w", bucket, err)
		}
	}
	if err := s.delete(ctx, s.Name); err != nil {
		return nil, fmt.Errorf("%w\nThe secrets are still there. "+
			"If a late call wrote to the bucket, running this again is enough", err)
	}
	if err := s.destroyBrowser(ctx); err != nil {
		return nil, fmt.Errorf("%w\nThe browser's stack and the secrets are still there: run this again", err)
	}
	return s.Secrets.DeleteAll(ctx)
}

func (s *Stack) emptyBucket(ctx context.Context, bucket string) error {
	client, err := s.AWS.S3()
	if err != nil {
		return err
	}
	for {
		// One page is the most that one request deletes.
		page, err := client.ListObjectsV2(ctx, &s3.ListObjectsV2Input{Bucket: &bucket})
		if _, gone := errors.AsType[*types.NoSuchBucket](err); gone {
			return nil
		} else if err != nil || len(page.Contents) == 0 {
			return err
		}
		batch := &types.Delete{Quiet: new(true)}
		for _, object := range page.Contents {
			batch.Objects = append(batch.Objects, types.ObjectIdentifier{Key: object.Key})
		}
		result, err := client.DeleteObjects(ctx, &s3.DeleteObjectsInput{Bucket: &bucket, Delete: batch})
		if err != nil {
			return err
		}
		if len(result.Errors) > 0 {
			return errors.New(aws.ToString(result.Errors[0].Message))
		}
	}
}
