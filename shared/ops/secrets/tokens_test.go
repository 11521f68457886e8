package secrets_test

import (
	"context"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"foura-mcp/shared/ops/secrets"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
)

func newStore(t *testing.T) (secrets.Store, *localaws.AWS) {
	aws := localaws.Start(t)
	client, err := aws.Clients().SSM()
	if err != nil {
		t.Fatal(err)
	}
	return secrets.Store{SSM: client, Prefix: aws.Prefix}, aws
}

type sender func(*http.Request) (*http.Response, error)

func (send sender) Do(r *http.Request) (*http.Response, error) { return send(r) }

// onFirstWrite returns a store whose first PutParameter goes through intercept.
func onFirstWrite(store secrets.Store, intercept func(send func() (*http.Response, error)) (*http.Response, error)) secrets.Store {
	options, done := store.SSM.Options(), false
	next := options.HTTPClient
	options.HTTPClient = sender(func(r *http.Request) (*http.Response, error) {
		if done || r.Header.Get("X-Amz-Target") != "AmazonSSM.PutParameter" {
			return next.Do(r)
		}
		done = true
		return intercept(func() (*http.Response, error) { return next.Do(r) })
	})
	store.SSM = ssm.New(options)
	return store
}

func names(ctx context.Context, store secrets.Store) string {
	list, err := store.Tokens(ctx)
	if err != nil {
		return err.Error()
	}
	var names []string
	for _, entry := range list {
		names = append(names, entry.Name)
	}
	return strings.Join(names, " ")
}

func named(name string) func(secrets.Entry) bool {
	return func(entry secrets.Entry) bool { return entry.Name == name }
}

func TestHandWrittenEntriesSurvive(t *testing.T) {
	store, aws := newStore(t)
	aws.Set("client-tokens", " old : Plain-Text \ntwice:a,,twice:b,malformed")
	err := store.Remove(t.Context(), named("twice"))
	if stored := aws.Get("client-tokens"); err != nil || stored != "old : Plain-Text,malformed" {
		t.Errorf("stored %q, error %v", stored, err)
	}
}

func TestLastTokenLeavesAValue(t *testing.T) {
	store, aws := newStore(t)
	aws.Set("client-tokens", "only:secret")
	if err := store.Remove(t.Context(), named("only")); err != nil || aws.Get("client-tokens") == "" || names(t.Context(), store) != "" {
		t.Errorf("stored %q, error %v", aws.Get("client-tokens"), err)
	}
}

func TestBusyParameterIsReadAgain(t *testing.T) {
	store, aws := newStore(t)
	aws.Set("client-tokens", "a:1")
	busy := onFirstWrite(store, func(send func() (*http.Response, error)) (*http.Response, error) {
		aws.Set("client-tokens", "a:1,theirs:2")
		aws.Fail(mockapi.Reply(http.StatusBadRequest, `{"__type":"TooManyUpdates"}`))
		defer aws.Fail(nil)
		return send()
	})
	if err := busy.Remove(t.Context(), named("a")); err != nil || names(t.Context(), store) != "theirs" {
		t.Errorf("names %q, error %v", names(t.Context(), store), err)
	}
}
