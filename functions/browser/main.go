// The Lambda function that runs Chromium for the main one. It holds no secret, and stores nothing.
package main

import (
	"cmp"
	"log"
	"os"
	"path/filepath"

	"github.com/aws/aws-lambda-go/lambda"

	"foura-mcp/shared/config"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/direct/remote"
	"foura-mcp/shared/fetch/netguard"
)

func main() {
	env, err := config.ReadEnv(os.Getenv)
	// All that Chromium writes goes under these two.
	dir := filepath.Join(os.TempDir(), "foura-browser")
	if err := cmp.Or(err, os.Setenv("TMPDIR", dir), os.Setenv("HOME", dir)); err != nil {
		log.Fatal(err)
	}
	lambda.Start(&remote.Handler{Dir: dir, NewBrowser: func() direct.Browser {
		guard := netguard.New(netguard.Config{Allowed: env.AllowedNetworks})
		return direct.New(direct.Config{Guard: guard, Chromium: env.Chromium, IsBrowserFunction: true}).Browser()
	}})
}
