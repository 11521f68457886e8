// The Lambda function behind the Function URL.
package main

import (
	"cmp"
	"net/http"
	"os"

	"github.com/aws/aws-lambda-go/lambda"

	"foura-mcp/shared/app"
	"foura-mcp/shared/base/calllog"
	"foura-mcp/shared/base/version"
	"foura-mcp/shared/server"
	"foura-mcp/shared/server/funcurl"
	"foura-mcp/shared/toolkit/present"
)

func main() {
	// The runtime client copies this transport, and sends replies in chunks of 32 KiB: one write each, not three.
	http.DefaultTransport.(*http.Transport).WriteBufferSize = 33 << 10

	log := calllog.NewLambda(os.Stdout, cmp.Or(os.Getenv("AWS_LAMBDA_FUNCTION_NAME"), version.Name))
	handler := newHandler(app.Config{Getenv: os.Getenv, Environ: os.Environ(), Log: log})
	if application, isSetUp := handler.HTTP.(*app.App); isSetUp {
		application.Memory.LimitHeap()
	}
	lambda.Start(handler)
}

// newHandler never fails: a crash at start would reach the operator only as a bare 502.
func newHandler(config app.Config) funcurl.Handler {
	config.Limit = present.Limit{Bytes: funcurl.MaxReplyBytes, Quoted: true}
	config.Freezes = true
	application, err := app.New(config)
	if err != nil {
		config.Log.Error("the environment is not valid; refusing calls", "error", err)
		return funcurl.Handler{HTTP: server.Unavailable(err), Log: config.Log}
	}
	return funcurl.Handler{HTTP: application, Log: config.Log}
}
