// Package jq runs a caller's jq program. Such a program can take any time and memory within a single step,
// so it runs in a worker: a copy of this process, with no environment, that is killed at its limits.
package jq

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/itchyny/gojq"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/read/jsondoc"
	"foura-mcp/shared/toolerr"
)

// longestProgram bounds compiling, which is the only part that runs in the server itself.
const longestProgram = 8000

// An Input is what a program runs on.
type Input struct {
	jsondoc.Document
	// OneByOne has the program run on each of the document's lines in turn, and not on their array.
	OneByOne bool
}

// A Result is what a program gave.
type Result struct {
	// Text has one output a line, compact, with strings raw. It stays charged to the call's memory.Arena.
	Text []byte `json:"-"`
	// IsBlank is set if the outputs, if any, hold nothing but nulls.
	IsBlank bool `json:"is_blank"`
	// RanOnEach is set if the program was written for one line of the input, and so ran on each.
	RanOnEach bool `json:"ran_on_each"`
}

// Check returns the bad_request for a program that does not compile, or nil.
func Check(program string) error {
	if len(program) > longestProgram {
		return toolerr.Invalid("jq is longer than the limit of %d bytes", longestProgram)
	}
	query, err := gojq.Parse(program)
	if err == nil {
		_, err = compile(query)
	}
	if err == nil {
		return nil
	}
	problem := chars.Clip(err.Error(), 200)
	if syntax, isSyntax := errors.AsType[*gojq.ParseError](err); isSyntax {
		problem += fmt.Sprintf(", at byte %d", syntax.Offset)
	}
	return toolerr.Invalid("jq does not compile: %s", problem).
		Then("Give the program alone, with no flags or shell quotes. " +
			"Records and JSON Lines come as one array, so it needs no inputs.")
}

// Run runs a program that has passed Check, within ctx's time and memory.
// A program that fails or passes a limit is a bad_request.
func Run(ctx context.Context, program string, input Input) (Result, error) {
	return inWorker(ctx, job{Program: program, IsLines: input.IsLines, OneByOne: input.OneByOne}, input.Text)
}

// FromYAML restates YAML as JSON, and several documents as JSON Lines.
// It takes a worker too, since a few aliases can stand for gigabytes.
func FromYAML(ctx context.Context, text []byte) (jsondoc.Document, error) {
	result, err := inWorker(ctx, job{IsYAML: true}, text)
	if err != nil {
		return jsondoc.Document{}, err
	}
	return jsondoc.Parse(result.Text)
}

// prelude has what jq has and gojq leaves to its command. Objects keep no order, so keys_unsorted matches .[].
const prelude = `def keys_unsorted: keys; def leaf_paths: paths(scalars); def debug: .; def stderr: .;`

type preludeLoader struct{}

// LoadInitModules is all that the loader has, so a program can import nothing.
func (preludeLoader) LoadInitModules() ([]*gojq.Query, error) {
	definitions, err := gojq.Parse(prelude)
	return []*gojq.Query{definitions}, err
}

func compile(query *gojq.Query, options ...gojq.CompilerOption) (*gojq.Code, error) {
	if len(query.Imports) > 0 {
		return nil, errors.New("there are no modules to import")
	}
	return gojq.Compile(query, append(options, gojq.WithModuleLoader(preludeLoader{}))...)
}

// sentence makes a program's own error fit for a result.
func sentence(err error) string {
	const longest = 300
	return chars.Clip(strings.ToValidUTF8(err.Error(), "\uFFFD"), longest)
}
