package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"foura-mcp/test/e2e/original"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
	"foura-mcp/test/score"
)

// errMissing marks a program or a manual that is not installed. The run says so, and goes on with the next table.
var errMissing = errors.New("it needs")

// The Debian packages whose manuals serve as real sites.
const postgres, python = "postgresql-doc-15", "python3.11-doc"

// A bench is everything around the servers.
type bench struct {
	options
	effort
	folder   string
	original *original.Package
	html     sampleHTML
	words    prose
	site     *site
	api      *mockapi.API
	// apiBase leads to api, with no delay and no compression.
	apiBase string
	// awsEnv gives the Lambda binary its settings in SSM, its bucket and its table, as the template does.
	awsEnv  []string
	manuals map[string]score.Manual
	// realPages has a few pages for each of pageSizes.
	realPages map[int][]string
	// converters are those that have been timed, ours first.
	converters []*converter
}

func newBench(o options, folder string) (*bench, error) {
	b := &bench{options: o, effort: fullEffort, folder: folder, site: new(site), manuals: map[string]score.Manual{}}
	if o.quick {
		b.effort = quickEffort
	}
	var err error
	if b.original, err = original.Find(); err != nil {
		return nil, err
	}
	if b.html, err = goDocumentation(); err != nil {
		return nil, err
	}
	b.words = b.html.words()
	b.api = mockapi.Start(untilExit{}, b.site)
	if b.apiBase, err = startReplay(b.api, 0); err != nil {
		return nil, err
	}
	for _, name := range []string{postgres, python} {
		if manual, _, err := score.OpenManual("/", name); err == nil {
			b.manuals[name] = manual
			b.site.manuals.Handle("/"+name+"/", http.StripPrefix("/"+name, manual))
		}
	}
	aws := localaws.Start(untilExit{})
	aws.Set("api-key", mockapi.Key)
	aws.Set("client-tokens", clientTokens)
	aws.Set("allowed-hosts", harness.FunctionHost)
	b.awsEnv = append(aws.Env(), "FOURA_MCP_SSM_PREFIX="+aws.Prefix, "FOURA_MCP_PAYLOADS_BUCKET="+aws.NewBucket(),
		"FOURA_MCP_STATE_TABLE="+aws.NewTable().Name)
	return b, b.choosePages()
}

func (b *bench) needManuals() error {
	if b.manuals[postgres] == "" || b.manuals[python] == "" {
		return fmt.Errorf("%w Debian's packages %s and %s", errMissing, postgres, python)
	}
	return nil
}

// A manualPage is a real page. Its path is the one that the site has it under.
type manualPage struct{ path, html string }

// manualPages returns the pages of a manual whose names match a pattern.
func (b *bench) manualPages(name, pattern string) ([]manualPage, error) {
	if err := b.needManuals(); err != nil {
		return nil, err
	}
	folder := string(b.manuals[name])
	files, err := filepath.Glob(filepath.Join(folder, pattern))
	if len(files) == 0 {
		return nil, errors.Join(err, fmt.Errorf("%s has no %s", folder, pattern))
	}
	pages := make([]manualPage, len(files))
	for i, file := range files {
		html, err := os.ReadFile(file)
		if err != nil {
			return nil, err
		}
		pages[i] = manualPage{"/" + name + strings.TrimPrefix(file, folder), string(html)}
	}
	return pages, nil
}

// untilExit lets the tests' stand-ins run outside a test, for as long as the process.
type untilExit struct{ testing.TB }

func (untilExit) Helper()                  {}
func (untilExit) Cleanup(func())           {}
func (untilExit) Context() context.Context { return context.Background() }
func (untilExit) Fatal(args ...any)        { log.Fatal(args...) }
