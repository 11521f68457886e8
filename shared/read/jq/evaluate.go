package jq

import (
	"encoding/json"
	"errors"
	"iter"
	"strings"

	"github.com/itchyny/gojq"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/read/jsondoc"
)

// evaluate runs a program in this process, which must be a worker.
func evaluate(program string, input Input, out *output) (Result, error) {
	query, err := gojq.Parse(program)
	if err != nil {
		return Result{}, err
	}
	values := decoder{known: map[string]any{}}
	elements := func(yield func(any) bool) {
		for _, element := range input.Children() {
			if !yield(values.decode(element)) {
				return
			}
		}
	}
	isStreamed := !input.OneByOne && input.Kind() == rawjson.KindArray && stream(query, input.Len)
	code, err := compile(query, gojq.WithIterFunction(elementsFunction, 0, 0, func(any, []any) gojq.Iter {
		next, _ := iter.Pull(elements) // It ends with the process.
		return pulled(next)
	}))
	if err != nil {
		return Result{}, err
	}

	result, inputs := Result{IsBlank: true}, iter.Seq[any](elements)
	switch {
	case input.OneByOne:
	case isStreamed:
		inputs = func(yield func(any) bool) { yield(nil) }
	case input.IsLines && wantsOneElement(code, elements):
		result.RanOnEach = true
	default:
		inputs = func(yield func(any) bool) { yield(values.decode(input.Document)) }
	}
	for value := range inputs {
		if err := writeOutputs(code.Run(value), out, &result); err != nil {
			if halt, isHalt := errors.AsType[*gojq.HaltError](err); isHalt && halt.Value() == nil {
				break
			}
			return result, err
		}
	}
	return result, nil
}

type pulled func() (any, bool)

func (next pulled) Next() (any, bool) { return next() }

func writeOutputs(outputs gojq.Iter, out *output, result *Result) error {
	for value, more := outputs.Next(); more; value, more = outputs.Next() {
		var line []byte
		switch value := value.(type) {
		case error:
			return value
		case string:
			line = []byte(value)
		default:
			line, _ = gojq.Marshal(value) // It never fails.
		}
		if err := out.line(line); err != nil {
			return err
		}
		result.IsBlank = result.IsBlank && isBlank(value)
	}
	return nil
}

// isBlank reports whether a value holds nothing but nulls, as it does when a program has the keys wrong.
// A row of @csv or @tsv is then only its separators.
func isBlank(value any) bool {
	switch value := value.(type) {
	case string:
		return strings.Trim(strings.ReplaceAll(value, "null", ""), ",\t ") == ""
	case []any:
		for _, element := range value {
			if !isBlank(element) {
				return false
			}
		}
	case map[string]any:
		for _, member := range value {
			if !isBlank(member) {
				return false
			}
		}
	default:
		return value == nil
	}
	return true
}

// wantsOneElement reports whether a program, such as .title, fails for being given an array, but takes its element.
// The jq command gives it JSON Lines one by one, so people write that too.
func wantsOneElement(code *gojq.Code, elements iter.Seq[any]) bool {
	for first := range elements {
		onArray, _ := code.Run([]any{first}).Next()
		if err, failed := onArray.(error); !failed || !strings.Contains(err.Error(), "array") {
			return false
		}
		onElement, _ := code.Run(first).Next()
		_, failed := onElement.(error)
		return !failed
	}
	return false
}

// A decoder makes gojq's values. Numbers keep their digits.
type decoder struct {
	// known has short strings and numbers by their JSON. A list repeats its keys and many values, which are kept once.
	known map[string]any
}

func (d decoder) decode(value jsondoc.Document) any {
	switch value.Kind() {
	case rawjson.KindNull:
		return nil
	case rawjson.KindBoolean:
		return value.Text[0] == 't'
	case rawjson.KindArray:
		elements := []any{}
		for _, element := range value.Children() {
			elements = append(elements, d.decode(element))
		}
		return elements
	case rawjson.KindObject:
		members := map[string]any{}
		for name, member := range value.Children() {
			members[d.scalar(name).(string)] = d.decode(member)
		}
		return members
	}
	return d.scalar(value.Text)
}

func (d decoder) scalar(text rawjson.Value) any {
	const longestKnown, mostKnown = 64, 20_000
	value, isKnown := d.known[string(text[:min(len(text), longestKnown+1)])]
	switch {
	case isKnown:
		return value
	case text.Kind() == rawjson.KindString:
		value = text.Text()
	default:
		value = json.Number(text)
	}
	if len(text) <= longestKnown && len(d.known) < mostKnown {
		d.known[string(text)] = value
	}
	return value
}
