// Package localaws runs SSM, S3 and DynamoDB on loopback for the real AWS SDK to talk to.
package localaws

import (
	"crypto/rand"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/aws/aws-sdk-go-v2/config"
	"github.com/aws/aws-sdk-go-v2/credentials"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"
	"github.com/sivchari/kumo"

	"foura-mcp/shared/config/awsclient"
	"foura-mcp/test/testenv"
)

// Region is the region of every request.
const Region = "us-east-1"

// The emulator's state is global, so tests share one and keep apart by prefix and bucket.
var emulator = sync.OnceValue(kumo.NewServer)

// admin bypasses faults and counts.
var admin = sync.OnceValue(func() *awsclient.Clients { return clientsFor(emulator().URL) })

// AWS is one test's view of the emulator.
type AWS struct {
	URL string
	// Prefix is this test's own, for SSM parameters.
	Prefix string
	// Emulator answers as AWS does, for a fault that lets some requests through.
	Emulator http.Handler
	// SSMReads counts GetParameters requests.
	SSMReads atomic.Int64
	// TableRequests counts requests to DynamoDB.
	TableRequests atomic.Int64

	t     testing.TB
	fault atomic.Pointer[http.HandlerFunc]
}

// Start returns an endpoint that lasts as long as the test.
func Start(t testing.TB) *AWS {
	t.Helper()
	a := &AWS{t: t, Prefix: "/foura-mcp/" + uniqueName()}
	target, err := url.Parse(emulator().URL)
	if err != nil {
		t.Fatal(err)
	}
	forward := testenv.BodyFirst(httputil.NewSingleHostReverseProxy(target))
	front := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.Header.Get("X-Amz-Target") == "AmazonSSM.GetParameters" {
			a.SSMReads.Add(1)
		}
		if IsForTable(r) {
			a.TableRequests.Add(1)
		}
		if fault := a.fault.Load(); fault != nil && *fault != nil {
			(*fault)(w, r)
			return
		}
		forward.ServeHTTP(w, r)
	}))
	t.Cleanup(front.Close)
	a.URL, a.Emulator = front.URL, forward
	return a
}

func uniqueName() string { return "t" + strings.ToLower(rand.Text()[:12]) }

func clientsFor(endpoint string) *awsclient.Clients {
	return awsclient.New(config.WithBaseEndpoint(endpoint), config.WithRegion(Region),
		config.WithCredentialsProvider(credentials.NewStaticCredentialsProvider("test", "test", "")),
		config.WithSharedConfigFiles([]string{}), config.WithSharedCredentialsFiles([]string{}))
}

// Clients are for code in this process.
func (a *AWS) Clients() *awsclient.Clients {
	clients := clientsFor(a.URL)
	_, _ = clients.DynamoDB() // This loads the SDK's settings, which would otherwise count against the first timeout.
	return clients
}

// Env points another process here, and away from the user's own AWS files.
func (a *AWS) Env() []string {
	return []string{"AWS_ENDPOINT_URL=" + a.URL, "AWS_REGION=" + Region, "AWS_ACCESS_KEY_ID=test", "AWS_SECRET_ACCESS_KEY=test",
		"AWS_EC2_METADATA_DISABLED=true", "AWS_CONFIG_FILE=" + os.DevNull, "AWS_SHARED_CREDENTIALS_FILE=" + os.DevNull}
}

// Fail answers every request with fault from now on. Nil mends it.
func (a *AWS) Fail(fault http.HandlerFunc) { a.fault.Store(&fault) }

// Set stores a parameter under Prefix.
func (a *AWS) Set(name, value string) {
	a.t.Helper()
	client, err := admin().SSM()
	if err == nil {
		_, err = client.PutParameter(a.t.Context(), &ssm.PutParameterInput{
			Name: new(a.Prefix + "/" + name), Value: &value, Type: types.ParameterTypeSecureString, Overwrite: new(true)})
	}
	if err != nil {
		a.t.Fatal(err)
	}
}

// Get returns a parameter under Prefix, or "" if there is none.
func (a *AWS) Get(name string) string {
	a.t.Helper()
	values, err := admin().Parameters(a.t.Context(), []string{a.Prefix + "/" + name})
	if err != nil {
		a.t.Fatal(err)
	}
	return values[a.Prefix+"/"+name]
}

// NewBucket creates a bucket and returns its name.
func (a *AWS) NewBucket() string {
	a.t.Helper()
	name := uniqueName()
	client, err := admin().S3()
	if err == nil {
		_, err = client.CreateBucket(a.t.Context(), &s3.CreateBucketInput{Bucket: &name})
	}
	if err != nil {
		a.t.Fatal(err)
	}
	return name
}
