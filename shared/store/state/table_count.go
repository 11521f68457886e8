package state

import (
	"context"
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb"
	"github.com/aws/aws-sdk-go-v2/service/dynamodb/types"
)

// The bounds of the random wait before a write is tried again.
const (
	firstBusyWait   = 10 * time.Millisecond
	longestBusyWait = 200 * time.Millisecond
)

// errBusy means that nothing was written, for a reason that passes and that the SDK does not retry.
var errBusy = errors.New("a transaction is using the item, or was throttled")

// passingReasons are those for which a cancelled transaction is tried again.
var passingReasons = []string{"TransactionConflict", "ThrottlingError", "ProvisionedThroughputExceeded"}

// Count implements Store.
func (t Table) Count(ctx context.Context, changes ...Change) (Counters, error) {
	client, err := t.Client()
	if err != nil {
		return nil, t.failed(err)
	}
	for wait := firstBusyWait; ; wait = min(2*wait, longestBusyWait) {
		var counters Counters
		if len(changes) == 1 {
			counters, err = t.countOne(ctx, client, changes[0])
		} else {
			err = t.countTogether(ctx, client, changes)
		}
		if !errors.Is(err, errBusy) {
			return counters, err
		}
		select {
		case <-time.After(rand.N(wait)):
		case <-ctx.Done():
			return nil, t.failed(errors.Join(err, ctx.Err()))
		}
	}
}

func (t Table) countOne(ctx context.Context, client *dynamodb.Client, change Change) (Counters, error) {
	u := t.update(change)
	out, err := client.UpdateItem(ctx, &dynamodb.UpdateItemInput{TableName: u.TableName, Key: u.Key,
		UpdateExpression: u.UpdateExpression, ConditionExpression: u.ConditionExpression,
		ExpressionAttributeNames: u.ExpressionAttributeNames, ExpressionAttributeValues: u.ExpressionAttributeValues,
		ReturnValues: types.ReturnValueAllNew, ReturnValuesOnConditionCheckFailure: u.ReturnValuesOnConditionCheckFailure})
	if _, collided := errors.AsType[*types.TransactionConflictException](err); collided {
		return nil, errBusy
	}
	if refusal, refused := errors.AsType[*types.ConditionalCheckFailedException](err); refused {
		found, err := t.found(ctx, change.Key, refusal.Item)
		if err != nil {
			return nil, err
		}
		return nil, &RefusedError{Found: []Counters{found}}
	}
	if err != nil {
		return nil, t.failed(err)
	}
	item, err := decodeAttributes(out.Attributes)
	return item.Counters, err
}

func (t Table) countTogether(ctx context.Context, client *dynamodb.Client, changes []Change) error {
	const conditionFailed = "ConditionalCheckFailed"
	var input dynamodb.TransactWriteItemsInput
	for _, change := range changes {
		input.TransactItems = append(input.TransactItems, types.TransactWriteItem{Update: t.update(change)})
	}
	_, err := client.TransactWriteItems(ctx, &input)
	cancellation, cancelled := errors.AsType[*types.TransactionCanceledException](err)
	if !cancelled || len(cancellation.CancellationReasons) != len(changes) {
		return t.failed(err)
	}
	var codes []string
	refusal := &RefusedError{Found: make([]Counters, len(changes))}
	for i, reason := range cancellation.CancellationReasons {
		codes = append(codes, aws.ToString(reason.Code))
		if codes[i] != conditionFailed {
			continue
		}
		found, err := t.found(ctx, changes[i].Key, reason.Item)
		if err != nil {
			return err
		}
		refusal.Found[i] = found
	}
	switch {
	case slices.Contains(codes, conditionFailed):
		return refusal
	case slices.ContainsFunc(codes, func(code string) bool { return slices.Contains(passingReasons, code) }):
		return errBusy
	}
	return t.failed(err)
}

// found returns the counters that failed a condition. DynamoDB sends them with its refusal, but some stand-ins do not.
func (t Table) found(ctx context.Context, key Key, sent attributes) (Counters, error) {
	item, err := decodeAttributes(sent)
	if len(sent) == 0 {
		item, err = t.Get(ctx, key)
	}
	if errors.Is(err, ErrNotFound) {
		return Counters{}, nil
	}
	return item.Counters, err
}

func (t Table) update(change Change) *types.Update {
	var e expression
	version := e.name("version")
	set := []string{version + " = if_not_exists(" + version + ", " + e.value(number(formatVersion)) + ")"}
	if !change.Expires.IsZero() {
		set = append(set, e.name("expires")+" = "+e.value(number(change.Expires.Unix())))
	}
	if change.Data != "" {
		set = append(set, e.name("data")+" = "+e.value(text(change.Data)))
	}
	for name, value := range change.Set {
		set = append(set, e.name(name)+" = "+e.value(number(value)))
	}
	var add, remove, conditions []string
	for name, amount := range change.Add {
		add = append(add, e.name(name)+" "+e.value(number(amount)))
	}
	for _, name := range change.Remove {
		remove = append(remove, e.name(name))
	}
	for _, required := range change.Require {
		conditions = append(conditions, e.inRange(required))
	}
	update := &types.Update{TableName: &t.Name, Key: keyAttributes(change.Key),
		UpdateExpression:         new(strings.TrimSpace(clause("SET", set) + clause("ADD", add) + clause("REMOVE", remove))),
		ExpressionAttributeNames: e.names, ExpressionAttributeValues: e.values,
		ReturnValuesOnConditionCheckFailure: types.ReturnValuesOnConditionCheckFailureAllOld}
	if len(conditions) > 0 {
		update.ConditionExpression = new(strings.Join(conditions, " AND "))
	}
	return update
}

func clause(keyword string, actions []string) string {
	if len(actions) == 0 {
		return ""
	}
	return keyword + " " + strings.Join(actions, ", ") + " "
}

// inRange uses two comparisons, because BETWEEN is an error when the range is empty.
func (e *expression) inRange(r Range) string {
	name := e.name(r.Counter)
	condition := name + " >= " + e.value(number(r.Min)) + " AND " + name + " <= " + e.value(number(r.Max))
	if r.Holds(nil) {
		return "(attribute_not_exists(" + name + ") OR " + condition + ")"
	}
	return condition
}
