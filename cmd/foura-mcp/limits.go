package main

import (
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/config"
)

// byDefault is the value that takes a token's own limit away.
const byDefault = "default"

// A limitFlag parses its value into a change to a person. Empty text stands for byDefault.
type limitFlag struct {
	name, usage string
	parse       func(text string) (func(*auth.Person), error)
}

var limitFlags = []limitFlag{
	{"budget", "`credits` by UTC, as in 5000/month or 200/day; or unlimited, or default", func(text string) (func(*auth.Person), error) {
		budget, err := policy.ParseBudget(text)
		return func(p *auth.Person) { p.Limits.Budget = budget }, err
	}},
	{"rate", "tool `calls` a minute; or unlimited, or default", func(text string) (func(*auth.Person), error) {
		rate, err := policy.ParseRate(text)
		return func(p *auth.Person) { p.Limits.Rate = rate }, err
	}},
	{"allow-sites", "the only `sites` to fetch, each with its subdomains; or default", func(text string) (func(*auth.Person), error) {
		sites, err := policy.ParseSites(config.SplitList(text))
		return func(p *auth.Person) { p.Limits.Sites.Allow = sites }, err
	}},
	{"block-sites", "`sites` not to fetch, each with its subdomains; or default", func(text string) (func(*auth.Person), error) {
		sites, err := policy.ParseSites(config.SplitList(text))
		return func(p *auth.Person) { p.Limits.Sites.Block = sites }, err
	}},
	{"expires", "a `lifetime` such as 90d or 12h, the last day as YYYY-MM-DD, or never", func(text string) (func(*auth.Person), error) {
		var expires time.Time
		var err error
		if text != "" {
			expires, err = policy.ParseExpiry(text, time.Now())
		}
		return func(p *auth.Person) { p.Expires = expires }, err
	}},
}

func addLimitFlags(command *cobra.Command) {
	for _, flag := range limitFlags {
		command.Flags().StringArray(flag.name, nil, flag.usage)
	}
	command.Flags().Bool("read-only", false, "allow only GET and HEAD, and no browser steps; --read-only=false undoes it")
}

// limitChanges are what the flags ask for.
type limitChanges []func(*auth.Person)

func (changes limitChanges) apply(person *auth.Person) {
	for _, change := range changes {
		change(person)
	}
}

func readLimitFlags(cmd *cobra.Command) (limitChanges, error) {
	var changes limitChanges
	for _, flag := range limitFlags {
		if !cmd.Flag(flag.name).Changed {
			continue
		}
		values, _ := cmd.Flags().GetStringArray(flag.name) // addLimitFlags made it one.
		change, err := flag.read(strings.Join(values, ","))
		if err != nil {
			return nil, fmt.Errorf("--%s: %w", flag.name, err)
		}
		changes = append(changes, change)
	}
	if cmd.Flag("read-only").Changed {
		readOnly, _ := cmd.Flags().GetBool("read-only")
		changes = append(changes, func(p *auth.Person) { p.Limits.ReadOnly = readOnly })
	}
	return changes, nil
}

func (f limitFlag) read(text string) (func(*auth.Person), error) {
	switch {
	case len(config.SplitList(text)) == 0:
		// A shell variable that is not set must not lift a limit.
		return nil, errors.New("the value is empty; to take the limit away, write " + byDefault)
	case strings.EqualFold(config.Trim(text), byDefault):
		return f.parse("")
	}
	return f.parse(config.Trim(text))
}

// describeLimits names a person's own limits. The server's defaults are not known here.
func describeLimits(person auth.Person) string {
	var parts []string
	add := func(label, value string) {
		if value != "" {
			parts = append(parts, label+" "+value)
		}
	}
	add("budget", person.Limits.Budget.String())
	add("rate", person.Limits.Rate.String())
	add("only", strings.Join(person.Limits.Sites.Allow, ","))
	add("not", strings.Join(person.Limits.Sites.Block, ","))
	if person.Limits.ReadOnly {
		parts = append(parts, "read-only")
	}
	if !person.Expires.IsZero() {
		add("until", person.Expires.UTC().Format(minuteLayout))
	}
	if len(parts) == 0 {
		return byDefault
	}
	return strings.Join(parts, "; ")
}
