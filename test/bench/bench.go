package main

import (
	"context"
	"fmt"
	"log"
	"slices"
	"testing"

	"foura-mcp/test/harness"
	"foura-mcp/test/localaws"
	"foura-mcp/test/mockapi"
	"foura-mcp/test/original"
)

// A bench is everything around the servers.
type bench struct {
	options
	effort
	folder   string
	original *original.Package
	corpus   *corpus
	site     *site
	apiBase  string
	// awsEnv gives the Lambda binary its settings in SSM, its bucket and its table, as the template does.
	awsEnv []string
	warm   map[kind]*server
}

func newBench(o options, folder string) (*bench, error) {
	b := &bench{options: o, effort: fullEffort, folder: folder, site: new(site), warm: map[kind]*server{}}
	if o.quick {
		b.effort = quickEffort
	}
	var err error
	if b.original, err = original.Find(); err != nil {
		return nil, err
	}
	if b.corpus, err = readCorpus(o.pages); err != nil {
		return nil, err
	}
	if b.apiBase, err = startReplay(mockapi.Start(untilExit{}, b.site)); err != nil {
		return nil, err
	}
	aws := localaws.Start(untilExit{})
	aws.Set("api-key", mockapi.Key)
	aws.Set("client-tokens", clientTokens)
	aws.Set("allowed-hosts", harness.FunctionHost)
	b.awsEnv = append(aws.Env(), "FOURA_MCP_SSM_PREFIX="+aws.Prefix, "FOURA_MCP_PAYLOADS_BUCKET="+aws.NewBucket(),
		"FOURA_MCP_STATE_TABLE="+aws.NewTable().Name)
	return b, nil
}

// wants reports whether any of these rows of a table was asked for.
func (b *bench) wants(table string, rows ...string) bool {
	return b.only.FindString(table) == table || slices.ContainsFunc(rows, b.only.MatchString)
}

// warmed returns running servers, which have all had the same warm-up.
func (b *bench) warmed(kinds ...kind) ([]*server, error) {
	var servers []*server
	for _, k := range kinds {
		if b.warm[k] == nil {
			s, err := b.start(k)
			if err != nil {
				return nil, err
			}
			b.warm[k] = s
			if err := s.repeat(b.pageCall(smallPage), b.warmCalls); err != nil {
				return nil, fmt.Errorf("warming up: %w", err)
			}
		}
		servers = append(servers, b.warm[k])
	}
	return servers, nil
}

func (b *bench) stopWarm() {
	for _, s := range b.warm {
		s.stop()
	}
}

// untilExit lets the tests' stand-ins run outside a test, for as long as the process.
type untilExit struct{ testing.TB }

func (untilExit) Helper()                  {}
func (untilExit) Cleanup(func())           {}
func (untilExit) Context() context.Context { return context.Background() }
func (untilExit) Fatal(args ...any)        { log.Fatal(args...) }
