package awsclient

import (
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/config"
)

// LambdaRequest returns a signed POST to a path of Lambda's API. The one call that is needed does not
// earn the SDK's client its place in every cold start.
func (c *Clients) LambdaRequest(ctx context.Context, path string, body []byte) (*http.Request, error) {
	cfg, err := c.load()
	if err != nil {
		return nil, err
	}
	if cfg.Region == "" {
		return nil, errors.New("no AWS region is set")
	}
	credentials, err := cfg.Credentials.Retrieve(ctx)
	if err != nil {
		return nil, errors.New("no AWS credentials were found")
	}
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, lambdaEndpoint(ctx, cfg)+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	request.Header.Set("Content-Type", "application/json")
	hash := fmt.Sprintf("%x", sha256.Sum256(body))
	return request, v4.NewSigner().SignHTTP(ctx, credentials, request, hash, "lambda", cfg.Region, time.Now())
}

// lambdaEndpoint heeds AWS_ENDPOINT_URL_LAMBDA and AWS_ENDPOINT_URL, as the SDK's clients do.
func lambdaEndpoint(ctx context.Context, cfg aws.Config) string {
	usual := "https://lambda." + cfg.Region + ".amazonaws.com"
	if strings.HasPrefix(cfg.Region, "cn-") {
		usual += ".cn"
	}
	own, _, _ := config.EnvConfig{}.GetServiceBaseEndpoint(ctx, "Lambda") // It only reads the variable.
	return strings.TrimSuffix(cmp.Or(own, aws.ToString(cfg.BaseEndpoint), usual), "/")
}
