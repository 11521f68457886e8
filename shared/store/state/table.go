package state

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// A Table is a Store in DynamoDB. Its partition key is kind, its sort key is id, and its time to live is expires.
type Table struct {
	Name   string
	Client func() (*dynamodb.Client, error)
}

type attributes = map[string]types.AttributeValue

func (t Table) String() string { return "the table " + t.Name }

func (t Table) failed(err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s cannot be used: %w", t, err)
}

// Get implements Store.
func (t Table) Get(ctx context.Context, key Key) (Item, error) {
	client, err := t.Client()
	if err != nil {
		return Item{}, t.failed(err)
	}
	out, err := client.GetItem(ctx, &dynamodb.GetItemInput{TableName: &t.Name, Key: keyAttributes(key), ConsistentRead: new(true)})
	if err != nil {
		return Item{}, t.failed(err)
	}
	return decodeAttributes(out.Item)
}

// List implements Store.
func (t Table) List(ctx context.Context, kind string) ([]Item, error) {
	client, err := t.Client()
	if err != nil {
		return nil, t.failed(err)
	}
	var e expression
	condition := e.name("kind") + " = " + e.value(text(kind))
	pages := dynamodb.NewQueryPaginator(client, &dynamodb.QueryInput{TableName: &t.Name, ConsistentRead: new(true),
		KeyConditionExpression: &condition, ExpressionAttributeNames: e.names, ExpressionAttributeValues: e.values})
	var items []Item
	for pages.HasMorePages() {
		page, err := pages.NextPage(ctx)
		if err != nil {
			return nil, t.failed(err)
		}
		for _, stored := range page.Items {
			item, err := decodeAttributes(stored)
			if err == nil {
				items = append(items, item)
			} else if !errors.Is(err, ErrNotFound) {
				return nil, err
			}
		}
	}
	return items, nil
}

// Put implements Store.
func (t Table) Put(ctx context.Context, item Item, replaces string) error {
	client, err := t.Client()
	if err != nil {
		return t.failed(err)
	}
	stored := keyAttributes(item.Key)
	stored["version"], stored["data"], stored["revision"] = number(formatVersion), text(item.Data), text(item.Revision)
	if !item.Expires.IsZero() {
		stored["expires"] = number(item.Expires.Unix())
	}
	var e expression
	// The new revision passes too, since the SDK repeats a write whose answer was lost.
	condition := e.name("revision") + " = " + e.value(text(item.Revision)) + " OR "
	if replaces == "" {
		// DynamoDB may take days to delete an expired item.
		condition += "attribute_not_exists(" + e.name("id") + ") OR " + e.name("expires") + " <= " + e.value(number(time.Now().Unix()))
	} else {
		condition += e.name("revision") + " = " + e.value(text(replaces))
	}
	_, err = client.PutItem(ctx, &dynamodb.PutItemInput{TableName: &t.Name, Item: stored,
		ConditionExpression: &condition, ExpressionAttributeNames: e.names, ExpressionAttributeValues: e.values})
	return t.conflictOrFailure(err)
}

// Delete implements Store.
func (t Table) Delete(ctx context.Context, key Key, revision string) error {
	client, err := t.Client()
	if err != nil {
		return t.failed(err)
	}
	var e expression
	condition := e.name("revision") + " = " + e.value(text(revision))
	_, err = client.DeleteItem(ctx, &dynamodb.DeleteItemInput{TableName: &t.Name, Key: keyAttributes(key),
		ConditionExpression: &condition, ExpressionAttributeNames: e.names, ExpressionAttributeValues: e.values})
	return t.conflictOrFailure(err)
}

func (t Table) conflictOrFailure(err error) error {
	if _, conflict := errors.AsType[*types.ConditionalCheckFailedException](err); conflict {
		return ErrConflict
	}
	return t.failed(err)
}

func text(s string) types.AttributeValue { return &types.AttributeValueMemberS{Value: s} }

func number(n int64) types.AttributeValue {
	return &types.AttributeValueMemberN{Value: strconv.FormatInt(n, 10)}
}

func keyAttributes(key Key) attributes { return attributes{"kind": text(key.Kind), "id": text(key.ID)} }

// decodeAttributes returns ErrNotFound for an item that is missing or has expired.
func decodeAttributes(stored attributes) (Item, error) {
	texts, numbers := map[string]string{}, Counters{}
	for name, value := range stored {
		switch value := value.(type) {
		case *types.AttributeValueMemberS:
			texts[name] = value.Value
		case *types.AttributeValueMemberN:
			n, err := strconv.ParseInt(value.Value, 10, 64)
			if err != nil {
				return Item{}, fmt.Errorf("the counter %s is damaged: %w", name, err)
			}
			numbers[name] = n
		}
	}
	item := Item{Key: Key{texts["kind"], texts["id"]}, Data: texts["data"], Revision: texts["revision"], Expires: fromUnix(numbers["expires"])}
	if len(stored) == 0 || item.expired() {
		return Item{}, ErrNotFound
	}
	version := numbers["version"]
	delete(numbers, "version")
	delete(numbers, "expires")
	item.Counters = numbers
	return item, checkVersion(version)
}

// An expression collects the placeholders of one request. No name or value is ever part of its text.
type expression struct {
	names  map[string]string
	values attributes
}

func (e *expression) name(name string) string {
	if e.names == nil {
		e.names = map[string]string{}
	}
	placeholder := fmt.Sprintf("#n%03d", len(e.names))
	e.names[placeholder] = name
	return placeholder
}

func (e *expression) value(value types.AttributeValue) string {
	if e.values == nil {
		e.values = attributes{}
	}
	placeholder := fmt.Sprintf(":v%03d", len(e.values))
	e.values[placeholder] = value
	return placeholder
}
