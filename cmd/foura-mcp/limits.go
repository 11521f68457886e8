package main

import (
	"cmp"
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
	// isList means that the flag may be repeated.
	isList bool
	parse  func(text string) (func(*auth.Person), error)
}

var limitFlags = []limitFlag{
	{"budget", "the `credits` it may spend, as in 5000/month or 200/day; or unlimited, or default", false, func(text string) (func(*auth.Person), error) {
		budget, err := policy.ParseBudget(text)
		return func(p *auth.Person) { p.Limits.Budget = budget }, err
	}},
	{"rate", "the tool `calls` it may make a minute; or unlimited, or default", false, func(text string) (func(*auth.Person), error) {
		rate, err := policy.ParseRate(text)
		return func(p *auth.Person) { p.Limits.Rate = rate }, err
	}},
	{"allow-sites", "the only `sites` it may fetch, as in a.com,b.org, with their subdomains; or default", true, func(text string) (func(*auth.Person), error) {
		sites, err := policy.ParseSites(config.SplitList(text))
		return func(p *auth.Person) { p.Limits.Sites.Allow = sites }, err
	}},
	{"block-sites", "`sites` it may not fetch, with their subdomains; or default", true, func(text string) (func(*auth.Person), error) {
		sites, err := policy.ParseSites(config.SplitList(text))
		return func(p *auth.Person) { p.Limits.Sites.Block = sites }, err
	}},
	{"expires", "a `lifetime` such as 90d or 12h, the last day as YYYY-MM-DD, or never", false, func(text string) (func(*auth.Person), error) {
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
		change, err := flag.read(values)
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

func (f limitFlag) read(values []string) (func(*auth.Person), error) {
	text := strings.Join(values, ",")
	switch {
	case len(values) > 1 && !f.isList:
		return nil, errors.New("give it once, since a token has only one")
	case len(config.SplitList(text)) == 0:
		// A shell variable that is not set must not lift a limit.
		return nil, errors.New("the value is empty; to take the limit away, write " + byDefault)
	case strings.EqualFold(config.Trim(text), "none"):
		return nil, errors.New("to take the token's own limit away, write " + byDefault + "; see --help for the other values")
	case strings.EqualFold(config.Trim(text), byDefault):
		return f.parse("")
	}
	return f.parse(config.Trim(text))
}

// limitPhrases names each limit that is set, as its flag does.
func limitPhrases(limits policy.Limits) (phrases []string) {
	add := func(label, value string) {
		if value != "" {
			phrases = append(phrases, label+" "+value)
		}
	}
	add("budget", limits.Budget.String())
	add("rate", limits.Rate.String())
	add("allow-sites", strings.Join(limits.Sites.Allow, ","))
	add("block-sites", strings.Join(limits.Sites.Block, ","))
	if limits.ReadOnly {
		phrases = append(phrases, "read-only")
	}
	return phrases
}

// describeLimits names a person's own limits. The server's defaults are not known here.
func describeLimits(person auth.Person) string {
	phrases := limitPhrases(person.Limits)
	if !person.Expires.IsZero() {
		phrases = append(phrases, "until "+person.Expires.UTC().Format(minuteLayout))
	}
	return cmp.Or(strings.Join(phrases, "; "), "the server's defaults")
}
