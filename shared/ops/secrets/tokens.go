package secrets

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/config"
)

// ErrMalformed means that the server cannot load the list.
var ErrMalformed = errors.New("the list of tokens in SSM has a malformed entry, so the server takes no change to it and soon refuses every call. " +
	"Run `foura-mcp token revoke --malformed`")

// An Entry is one item of the stored list. A malformed one has no name, since any part of it could be a secret.
type Entry struct {
	auth.Entry
	text string
}

// Malformed reports whether the server would refuse the entry.
func (e Entry) Malformed() bool { return e.Name == "" }

// A List is the client tokens, in their stored order.
type List []Entry

func parseList(value string) List {
	var list List
	for _, text := range config.SplitList(value) {
		parsed, _ := auth.ParseEntry(text) // A malformed entry is kept, with no name.
		list = append(list, Entry{Entry: parsed, text: text})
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
	value, err := s.get(ctx, config.ClientTokens)
	return parseList(value), err
}

// Remove takes entries out of the list. SSM has no conditional write, so a racing change can put
// one back. That admits nobody where the state holds the revocation.
func (s Store) Remove(ctx context.Context, unwanted func(Entry) bool) error {
	const attempts = 4
	for attempt := 1; ; attempt++ {
		list, err := s.Tokens(ctx)
		if err != nil || !slices.ContainsFunc(list, unwanted) {
			return err
		}
		err = s.Put(ctx, config.ClientTokens, slices.DeleteFunc(list, unwanted).value())
		if _, busy := errors.AsType[*types.TooManyUpdates](err); !busy || attempt == attempts {
			return err
		}
		time.Sleep(time.Duration(attempt) * 100 * time.Millisecond)
	}
}
