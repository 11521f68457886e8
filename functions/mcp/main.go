// The Lambda function behind the Function URL.
package main

import (
	"cmp"
	"net/http"
	"os"
	"runtime/debug"

	"github.com/aws/aws-lambda-go/lambda"
	"github.com/aws/aws-lambda-go/lambdacontext"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/server"
	"foura-mcp/shared/server/funcurl"
	"foura-mcp/shared/tools"
)

func main() {
	// Left alone, the collector lets garbage grow as large as a 64 MiB reply's live data.
	if lambdacontext.MemoryLimitInMB > 0 {
		debug.SetMemoryLimit(int64(lambdacontext.MemoryLimitInMB) << 20 * 6 / 10)
	}
	// The runtime client copies this transport, and sends replies in chunks of 32 KiB: one write each, not three.
	http.DefaultTransport.(*http.Transport).WriteBufferSize = 33 << 10

	log := calllog.NewLambda(os.Stdout, cmp.Or(os.Getenv("AWS_LAMBDA_FUNCTION_NAME"), version.Name))
	lambda.Start(newHandler(app.Config{Getenv: os.Getenv, Log: log, OnOverlap: app.UseOneCore()}))
}

// newHandler never fails: a crash at start would reach the operator only as a bare 502.
func newHandler(config app.Config) funcurl.Handler {
	config.Limit = tools.Limit{Bytes: funcurl.MaxReplyBytes, Quoted: true}
	application, err := app.New(config)
	if err != nil {
		config.Log.Error("the environment is not valid; refusing calls", "error", err)
		return funcurl.Handler{HTTP: server.Unavailable(err), Log: config.Log}
	}
	return funcurl.Handler{HTTP: application, Log: config.Log}
}
