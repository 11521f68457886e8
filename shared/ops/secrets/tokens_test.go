package secrets_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"

	"foura-mcp/shared/ops/secrets"
	"foura-mcp/test/localaws"
	"foura-mcp/test/mockapi"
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

// racing returns a store whose first write comes just after another operator's.
func racing(store secrets.Store, aws *localaws.AWS, theirs string) secrets.Store {
	return onFirstWrite(store, func(send func() (*http.Response, error)) (*http.Response, error) {
		aws.Set("client-tokens", theirs)
		return send()
	})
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

func TestHandWrittenEntriesSurvive(t *testing.T) {
	store, aws := newStore(t)
	aws.Set("client-tokens", " old : Plain-Text \ntwice:a,,twice:b")
	if _, err := store.AddToken(t.Context(), "new"); err != nil {
		t.Fatal(err)
	}
	list, err := store.Revoke(t.Context(), "twice")
	if stored := aws.Get("client-tokens"); err != nil || len(list) != 2 || !list[0].Plain || list[1].Plain ||
		!strings.HasPrefix(stored, "old : Plain-Text,new:sha256:") {
		t.Errorf("left %+v, stored %q, error %v", list, stored, err)
	}
}

func TestLastTokenLeavesAValue(t *testing.T) {
	store, aws := newStore(t)
	aws.Set("client-tokens", "only:secret")
	if _, err := store.Revoke(t.Context(), "only"); err != nil || aws.Get("client-tokens") == "" || names(t.Context(), store) != "" {
		t.Errorf("stored %q, error %v", aws.Get("client-tokens"), err)
	}
}

func TestFullListIsRefusedBeforeSSMWould(t *testing.T) {
	store, aws := newStore(t)
	var err error
	for i := 0; err == nil && i < 100; i++ {
		_, err = store.AddToken(t.Context(), fmt.Sprintf("user-%03d", i))
	}
	if size := len(aws.Get("client-tokens")); err == nil || !strings.Contains(err.Error(), "its 50 tokens leave no room") || size > 4096 {
		t.Errorf("stored %d bytes, error %v", size, err)
	}
}

func TestRaceForTheFirstTokenLosesNothing(t *testing.T) {
	store, aws := newStore(t)
	if _, err := racing(store, aws, "theirs:secret").AddToken(t.Context(), "ours"); err != nil || names(t.Context(), store) != "theirs ours" {
		t.Errorf("names %q, error %v", names(t.Context(), store), err)
	}
}

func TestLaterRacesAreReported(t *testing.T) {
	store, aws := newStore(t)
	aws.Set("client-tokens", "a:1,b:2")
	if secret, err := racing(store, aws, "a:1").AddToken(t.Context(), "c"); secret == "" || !errors.Is(err, secrets.ErrOverwrote) {
		t.Errorf("add: secret %q, error %v", secret, err)
	}
	if left, err := racing(store, aws, "a:1").Revoke(t.Context(), "c"); left == nil || !errors.Is(err, secrets.ErrOverwrote) {
		t.Errorf("revoke: left %v, error %v", left, err)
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
	if _, err := busy.AddToken(t.Context(), "ours"); err != nil || names(t.Context(), store) != "a theirs ours" {
		t.Errorf("names %q, error %v", names(t.Context(), store), err)
	}
}

func TestLostAnswerDoesNotLoseTheToken(t *testing.T) {
	store, _ := newStore(t)
	lossy := onFirstWrite(store, func(send func() (*http.Response, error)) (*http.Response, error) {
		if response, err := send(); err == nil {
			response.Body.Close()
		}
		return nil, errors.New("connection reset")
	})
	if secret, err := lossy.AddToken(t.Context(), "ours"); secret == "" || err != nil || names(t.Context(), store) != "ours" {
		t.Errorf("secret %q, names %q, error %v", secret, names(t.Context(), store), err)
	}
}
