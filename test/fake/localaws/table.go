package localaws

import (
	"context"
	"net/http"
	"path"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"

	"foura-mcp/shared/store/state"
)

// IsForTable reports whether a request is DynamoDB's.
func IsForTable(r *http.Request) bool {
	return strings.HasPrefix(r.Header.Get("X-Amz-Target"), "DynamoDB_")
}

// NewTable creates a state table like the template's, and names it as the stack with this Prefix would.
func (a *AWS) NewTable() state.Table {
	a.t.Helper()
	name := "foura-mcp-" + path.Base(a.Prefix)
	client, err := admin().DynamoDB()
	if err == nil {
		_, err = client.CreateTable(a.t.Context(), &dynamodb.CreateTableInput{TableName: &name, BillingMode: types.BillingModePayPerRequest,
			AttributeDefinitions: []types.AttributeDefinition{
				{AttributeName: new("kind"), AttributeType: types.ScalarAttributeTypeS}, {AttributeName: new("id"), AttributeType: types.ScalarAttributeTypeS}},
			KeySchema: []types.KeySchemaElement{
				{AttributeName: new("kind"), KeyType: types.KeyTypeHash}, {AttributeName: new("id"), KeyType: types.KeyTypeRange}}})
	}
	if err != nil {
		a.t.Fatal(err)
	}
	return state.Table{Name: name, Client: a.Clients().DynamoDB}
}

// EachStore runs a test on a new file and on a new table. Each call of open stands for another process.
// The stores take no notice of deadlines, so a busy machine cannot pass for an outage.
func EachStore(t *testing.T, test func(t *testing.T, open func() state.Store)) {
	t.Run("file", func(t *testing.T) {
		dir := t.TempDir()
		test(t, func() state.Store { return patient{&state.File{Dir: dir}} })
	})
	t.Run("table", func(t *testing.T) {
		table := Start(t).NewTable()
		test(t, func() state.Store { return patient{table} })
	})
}

type patient struct{ state.Store }

func (s patient) Get(ctx context.Context, key state.Key) (state.Item, error) {
	return s.Store.Get(context.WithoutCancel(ctx), key)
}

func (s patient) List(ctx context.Context, kind string) ([]state.Item, error) {
	return s.Store.List(context.WithoutCancel(ctx), kind)
}

func (s patient) Put(ctx context.Context, item state.Item, replaces string) error {
	return s.Store.Put(context.WithoutCancel(ctx), item, replaces)
}

func (s patient) Delete(ctx context.Context, key state.Key, revision string) error {
	return s.Store.Delete(context.WithoutCancel(ctx), key, revision)
}

func (s patient) Count(ctx context.Context, changes ...state.Change) (state.Counters, error) {
	return s.Store.Count(context.WithoutCancel(ctx), changes...)
}
