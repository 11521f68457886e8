// Package awsclient builds the AWS SDK's clients, with timing that suits a request in flight.
package awsclient

import (
	"context"
	"net/http"
	"sync"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/ratelimit"
	"github.com/aws/aws-sdk-go-v2/aws/retry"
	awshttp "github.com/aws/aws-sdk-go-v2/aws/transport/http"
	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/smithy-go/logging"

	"foura-mcp/shared/fetch"
)

// Clients are made on first use, so a process that needs no AWS pays nothing for it.
type Clients struct {
	SSM      func() (*ssm.Client, error)
	S3       func() (*s3.Client, error)
	DynamoDB func() (*dynamodb.Client, error)

	load func() (aws.Config, error)
}

// New follows the AWS CLI's conventions for credentials, region and endpoint. Options adjust them.
func New(options ...func(*config.LoadOptions) error) *Clients {
	load := sync.OnceValues(func() (aws.Config, error) {
		transport := awshttp.NewBuildableClient().WithTransportOptions(func(t *http.Transport) {
			t.IdleConnTimeout = fetch.IdleTimeout
		})
		return config.LoadDefaultConfig(context.Background(), append(options,
			config.WithHTTPClient(transport), config.WithRetryer(quickRetryer), config.WithLogger(logging.Nop{}))...)
	})
	return &Clients{
		load: load,
		SSM: sync.OnceValues(func() (*ssm.Client, error) {
			cfg, err := load()
			return ssm.NewFromConfig(cfg), err
		}),
		DynamoDB: sync.OnceValues(func() (*dynamodb.Client, error) {
			cfg, err := load()
			return dynamodb.NewFromConfig(cfg), err
		}),
		S3: sync.OnceValues(func() (*s3.Client, error) {
			cfg, err := load()
			return s3.NewFromConfig(cfg, func(o *s3.Options) {
				// Stand-ins for S3 have no host name for each bucket.
				o.UsePathStyle = o.BaseEndpoint != nil
				// Reads are ranges, which have no checksum to compare.
				o.ResponseChecksumValidation = aws.ResponseChecksumValidationWhenRequired
			}), err
		}),
	}
}

// quickRetryer waits a fraction of a second, where the default waits up to twenty.
func quickRetryer() aws.Retryer {
	return retry.NewStandard(func(o *retry.StandardOptions) {
		o.Backoff = retry.NewExponentialJitterBackoff(100 * time.Millisecond)
		// Once the default quota of retries is spent, its error hides what the service said.
		o.RateLimiter = ratelimit.None
	})
}

// Parameters reads and decrypts SSM parameters in one call. Missing ones are left out.
func (c *Clients) Parameters(ctx context.Context, names []string) (map[string]string, error) {
	client, err := c.SSM()
	if err != nil {
		return nil, err
	}
	out, err := client.GetParameters(ctx, &ssm.GetParametersInput{Names: names, WithDecryption: new(true)})
	if err != nil {
		return nil, err
	}
	values := map[string]string{}
	for _, parameter := range out.Parameters {
		values[aws.ToString(parameter.Name)] = aws.ToString(parameter.Value)
	}
	return values, nil
}
