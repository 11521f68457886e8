package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/config"
	"foura-mcp/shared/config/awsclient"
	"foura-mcp/shared/ops/roster"
	"foura-mcp/shared/ops/secrets"
	"foura-mcp/shared/ops/stack"
	"foura-mcp/shared/store/state"
)

// A rosterTarget is the server whose tokens the flags and variables name.
type rosterTarget struct {
	target
	local   bool
	env     getenv
	command *cobra.Command
}

func (t *rosterTarget) addFlags(command *cobra.Command, env getenv) {
	t.env, t.command = env, command
	t.addPrefixFlags(command, env)
	command.PersistentFlags().BoolVar(&t.local, "local", false, "use the state of serve on this machine, in place of a stage's table")
}

// A team is a server's roster, and the parts of its settings that the token commands need.
type team struct {
	roster.Roster
	// parameters is nil if the server reads none.
	parameters *secrets.Store
	// stored is the list of tokens in SSM.
	stored secrets.List
	// where names the state for the operator, who may have picked the wrong stage or region.
	where string
	// isStack is true of a server that the template set up. For any other, variables is what this shell's say of it.
	isStack   bool
	variables roster.Endpoint
}

// takesEffect says how soon a server sees a change to the tokens.
func (t *team) takesEffect() string {
	if state.IsFile(t.People.Store) {
		return "A running server picks this up within a second."
	}
	return takesEffect
}

// openRoster finds the state as a server with the same variables would. A stage given by its flag ignores them.
func (t *rosterTarget) openRoster(ctx context.Context) (*team, error) {
	env := func(name string) string { return config.Trim(t.env(name)) }
	if t.command.Flag("stage").Changed {
		if t.local {
			return nil, errors.New("give --stage or --local, not both")
		}
		env = func(string) string { return "" }
	}
	table := env(config.StateTableVariable)
	if t.local && table != "" {
		return nil, fmt.Errorf("%s is set, so serve uses that table: leave out --local, or unset it", config.StateTableVariable)
	}
	local := t.local || table == "" && env(config.StateDirVariable) != "" && !t.command.Flag("prefix").Changed
	isStack := !local && table == ""

	opened := &team{isStack: isStack, variables: roster.Endpoint{
		URL: env("FOURA_MCP_SIGN_IN_ISSUER"), SignIn: oauth.Mode(strings.ToLower(env("FOURA_MCP_SIGN_IN")))}}
	var clients *awsclient.Clients
	if !local || t.Prefix != "" {
		parameters, aws, err := t.Connect(ctx)
		if err != nil {
			return nil, fmt.Errorf("%w\nFor the tokens of `serve` on this machine, add --local", err)
		}
		clients, opened.where = aws, " in "+parameters.Region()
		if isStack || t.Prefix != "" {
			opened.parameters = &parameters
		}
	}
	if local {
		opened.People.Store = &state.File{Dir: config.StateDir(env)}
		opened.where = opened.People.Store.String()
	} else {
		if isStack {
			table = stack.TableName(opened.parameters.Prefix)
		}
		if err := opened.useTable(ctx, table, clients); err != nil {
			return nil, err
		}
	}
	// The variable wins over SSM, but a stack does not have this shell's.
	if list := env(config.ClientTokens.Variable); list != "" && !isStack {
		return opened, opened.listVariable(list)
	}
	return opened, opened.listParameter(ctx)
}

func (t *team) useTable(ctx context.Context, name string, clients *awsclient.Clients) error {
	t.People.Store = state.Table{Name: name, Client: clients.DynamoDB}
	t.where = t.People.Store.String() + t.where
	_, err := t.People.Get(ctx, auth.ID{})
	if _, missing := errors.AsType[*types.ResourceNotFoundException](err); missing {
		return fmt.Errorf("found no deployment, since %s does not exist. Check --stage and --region, or run `make deploy`, "+
			"which also adds the table to a stack of 0.1.0. For `serve`, add --local or set %s", t.where, config.StateTableVariable)
	}
	if errors.Is(err, state.ErrNotFound) {
		return nil
	}
	return err
}

func (t *team) listVariable(list string) error {
	for i, text := range config.SplitList(list) {
		entry, err := auth.ParseEntry(text)
		if err != nil {
			return fmt.Errorf("%s: entry %d %w", config.ClientTokens.Variable, i+1, err)
		}
		t.Listed = append(t.Listed, entry)
	}
	return nil
}

func (t *team) listParameter(ctx context.Context) (err error) {
	if t.parameters == nil {
		return nil
	}
	t.stored, err = t.parameters.Tokens(ctx)
	for _, entry := range t.stored {
		if !entry.Malformed() {
			t.Listed = append(t.Listed, entry.Entry)
		}
	}
	return err
}

// findEndpoint returns what the server says of itself: a stack through its template, and serve through its state.
// Where serve has said nothing, this shell's variables stand in.
func (t *team) findEndpoint(ctx context.Context) (roster.Endpoint, error) {
	if t.isStack {
		mode, issuer, err := t.parameters.SignIn(ctx)
		return roster.Endpoint{URL: issuer, SignIn: oauth.Mode(mode)}, err
	}
	found, err := t.Endpoint(ctx)
	found.URL = cmp.Or(found.URL, t.variables.URL)
	found.SignIn = cmp.Or(found.SignIn, t.variables.SignIn)
	return found, err
}

// defaultAddress is for a server that has not said where it is. Only SSM's is more than a guess.
func (t *rosterTarget) defaultAddress(ctx context.Context, opened *team) (address string, isGuess bool, err error) {
	if state.IsFile(opened.People.Store) || opened.parameters == nil {
		return "127.0.0.1:" + portOf(t.env), true, nil
	}
	host, err := opened.parameters.Host(ctx)
	if err == nil && host == "" {
		err = fmt.Errorf("the server's address is not known, since %s does not exist: pass --url", opened.parameters.Where(config.AllowedHosts))
	}
	return host, false, err
}
