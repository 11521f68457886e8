package secrets

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/config"
)

var (
	// ErrOverwrote comes with a change that was stored, but over someone else's.
	ErrOverwrote = errors.New("someone else changed the tokens at the same moment, and this change may have undone theirs. " +
		"Run `foura-mcp token list`: revoke again any token that is back, and add again any that is missing")
	// ErrMalformed means that the server cannot load the list.
	ErrMalformed = errors.New("the list has a malformed entry, so the server takes no change to it and soon refuses every call. " +
		"Run `foura-mcp token revoke --malformed`")
)

// An Entry is one item of the stored list.
type Entry struct {
	// Name is empty if the entry is malformed, since any part of it could be a secret.
	Name string
	// Plain is true of a hand-written entry that holds the token itself.
	Plain bool
	text  string
}

// Malformed reports whether the server would refuse the entry.
func (e Entry) Malformed() bool { return e.Name == "" }

// A List is the client tokens, in their stored order.
type List []Entry

func parseList(value string) List {
	var list List
	for _, text := range config.SplitList(value) {
		parsed, _ := auth.ParseEntry(text) // A malformed entry is kept, with no name.
		list = append(list, Entry{Name: parsed.Name, Plain: parsed.Plain, text: text})
	}
	return list
}

// value writes an empty list as a lone comma, because SSM holds no empty value.
func (l List) value() string {
	texts := make([]string, len(l))
	for i, entry := range l {
		texts[i] = entry.text
	}
	return cmp.Or(strings.Join(texts, ","), ",")
}

// Check returns ErrMalformed if the server would refuse the list.
func (l List) Check() error {
	if slices.ContainsFunc(l, Entry.Malformed) {
		return ErrMalformed
	}
	return nil
}

// Tokens reads the list.
func (s Store) Tokens(ctx context.Context) (List, error) {
	value, _, err := s.get(ctx, config.ClientTokens)
	return parseList(value), err
}

// AddToken stores the hash of a new token. It returns the secret if it was stored, as it is with ErrOverwrote.
func (s Store) AddToken(ctx context.Context, name string) (secret string, err error) {
	if err := auth.CheckName(name); err != nil {
		return "", fmt.Errorf("a token %w", err)
	}
	token, secret := auth.NewToken(name)
	added := Entry{Name: name, text: token.String()}
	stored, err := s.edit(ctx, func(list List) (List, error) {
		switch {
		case slices.Contains(list, added): // The SDK repeated a write whose answer was lost.
			return list, nil
		case slices.ContainsFunc(list, func(e Entry) bool { return e.Name == name }):
			return nil, fmt.Errorf("a token named %q exists: choose another name, or revoke that one first", name)
		}
		if list = append(list, added); len(list.value()) > maxValueBytes {
			return nil, fmt.Errorf("%s is full: its %d tokens leave no room in the 4 KB of an SSM parameter. Revoke one first",
				s.Where(config.ClientTokens), len(list)-1)
		}
		return list, list.Check()
	})
	if stored == nil {
		return "", err
	}
	return secret, err
}

// Revoke removes the entries with a name, or the malformed ones if name is empty.
// It returns those that remain, or nil if nothing was stored.
func (s Store) Revoke(ctx context.Context, name string) (List, error) {
	return s.edit(ctx, func(list List) (List, error) {
		kept := slices.DeleteFunc(slices.Clone(list), func(e Entry) bool { return e.Name == name })
		switch {
		case len(kept) < len(list):
			return kept, nil
		case name == "":
			return nil, fmt.Errorf("%s has no malformed entry", s.Where(config.ClientTokens))
		}
		// The name is not repeated, in case it is the token itself.
		return nil, errors.Join(fmt.Errorf("%s has no token of that name; `foura-mcp token list` shows the names", s.Where(config.ClientTokens)), list.Check())
	})
}

// edit reads, changes and writes the list, and returns what it wrote. SSM can make only
// the first write conditional. After that, a skipped version number is the sign of a race.
func (s Store) edit(ctx context.Context, change func(List) (List, error)) (List, error) {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		value, read, err := s.get(ctx, config.ClientTokens)
		if err != nil {
			return nil, err
		}
		list, err := change(parseList(value))
		if err != nil {
			return nil, err
		}
		written, err := s.put(ctx, config.ClientTokens, list.value(), read != 0)
		_, exists := errors.AsType[*types.ParameterAlreadyExists](err)
		_, busy := errors.AsType[*types.TooManyUpdates](err)
		switch {
		case (exists || busy) && attempt < attempts:
			time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
		case err != nil:
			return nil, err
		case read != 0 && written != read+1:
			return list, ErrOverwrote
		default:
			return list, nil
		}
	}
}
