package jq

import (
	"bytes"
	"errors"
	"io"
	"math"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"foura-mcp/shared/base/rawjson"
)

// restateYAML writes each document as a line of JSON, with its keys in their order.
func restateYAML(text []byte, out *output) error {
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var document yaml.Node
		if err := documents.Decode(&document); errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return err
		}
		// A separator at the end of a file starts a document with nothing in it.
		if root := document.Content[0]; root.Kind == yaml.ScalarNode && root.Value == "" {
			continue
		}
		line, err := appendNode(nil, document.Content[0], 0, out)
		if err == nil {
			err = out.line(line)
		}
		if err != nil {
			return err
		}
	}
}

var errTooDeep = errors.New("it is nested too deeply, or an alias holds itself")

func appendNode(text []byte, node *yaml.Node, depth int, out *output) (_ []byte, err error) {
	node = resolved(node)
	switch {
	case depth >= rawjson.MaxDepth:
		return nil, errTooDeep
	case len(text) > out.limit:
		return nil, out.tooLong()
	case node.Kind == yaml.ScalarNode:
		return append(text, scalarOf(node)...), nil
	}
	brackets, step, children := "[]", 1, node.Content
	if node.Kind == yaml.MappingNode {
		brackets, step = "{}", 2
		if children, err = merged(node, depth); err != nil {
			return nil, err
		}
	}
	text = append(text, brackets[0])
	for i := 0; i < len(children); i += step {
		if i > 0 {
			text = append(text, ',')
		}
		if step == 2 {
			key := resolved(children[i])
			if key.Kind != yaml.ScalarNode {
				return nil, errors.New("a key is a list or a mapping, which JSON cannot hold")
			}
			text = append(append(text, rawjson.String(key.Value)...), ':')
		}
		if text, err = appendNode(text, children[i+step-1], depth+1, out); err != nil {
			return nil, err
		}
	}
	return append(text, brackets[1]), nil
}

func resolved(node *yaml.Node) *yaml.Node {
	if node.Kind == yaml.AliasNode {
		return node.Alias
	}
	return node
}

func isMergeKey(node *yaml.Node) bool { return node.Tag == "!!merge" }

// merged returns a mapping's keys and values in turn, and then those that it takes from others with "<<".
func merged(mapping *yaml.Node, depth int) (pairs []*yaml.Node, err error) {
	if !slices.ContainsFunc(mapping.Content, isMergeKey) {
		return mapping.Content, nil
	}
	if depth >= rawjson.MaxDepth {
		return nil, errTooDeep
	}
	var others []*yaml.Node
	has := map[string]bool{}
	for pair := range slices.Chunk(mapping.Content, 2) {
		switch value := resolved(pair[1]); {
		case !isMergeKey(pair[0]):
			pairs, has[pair[0].Value] = append(pairs, pair...), true
		case value.Kind == yaml.SequenceNode:
			others = append(others, value.Content...)
		default:
			others = append(others, value)
		}
	}
	for _, other := range others {
		if other = resolved(other); other.Kind != yaml.MappingNode {
			return nil, errors.New("what << merges is not a mapping")
		}
		taken, err := merged(other, depth+1)
		if err != nil {
			return nil, err
		}
		for pair := range slices.Chunk(taken, 2) {
			if !has[pair[0].Value] {
				pairs, has[pair[0].Value] = append(pairs, pair...), true
			}
		}
	}
	return pairs, nil
}

// scalarOf keeps a number's digits if JSON can. A date stays the text that it was.
func scalarOf(node *yaml.Node) rawjson.Value {
	switch node.ShortTag() {
	case "!!null":
		return rawjson.Value("null")
	case "!!bool":
		return rawjson.Bool(strings.EqualFold(node.Value, "true"))
	case "!!int", "!!float":
		if value, err := rawjson.Check([]byte(node.Value)); err == nil {
			return value
		}
		var number float64
		if node.Decode(&number) == nil && math.Abs(number) < 1<<53 {
			return rawjson.Float(number)
		}
	}
	return rawjson.String(node.Value)
}
