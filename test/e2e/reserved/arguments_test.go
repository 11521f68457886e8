package reserved

import (
	"encoding/json"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/base/offer"
	"foura-mcp/shared/toolkit"
	"foura-mcp/test/harness"
)

// examples has values for the arguments whose schema gives none, or only one that would take long.
var examples = map[string][]string{
	"query":      {`"sacks of oats"`, `"zebra"`},
	"keywords":   {`"barley"`},
	"find":       {`"oats"`, `"zebra"`},
	"selector":   {`"p, td"`},
	"page_range": {`"1"`},
	"offset":     {"1000"},
	"max_pages":  {"2"},
	"read":       {"2"},
	"jq":         {`"."`, `"[.. | scalars] | length"`},
	"fields":     {`{"name":"h3"}`},
}

// notShaping are the arguments that change where or how a page is fetched, and not what is made of it.
var notShaping = strings.Fields(`url urls request method headers data cookies session steps wait_for validate userAgent
	unblocker browser os version profile proxy followRedirects maxTries ignoreProxies exitCountries exitClass forceProxy
	returnSession checkStatus checkText include exclude max_credits max_age count site freshness
	timeout_ms connect_timeout_ms accept_timeout_ms server_response_timeout_ms dns_cache_timeout_sec`)

// A shape is a tool with one of its shaping arguments, as a member that ends in a comma, or with none.
type shape struct{ tool, argument string }

func (s shape) on(url string) string {
	if s.tool == "foura_search" {
		return fmt.Sprintf(`{"query":"sacks of oats","read":1,%s"timeout_ms":120000}`, s.argument)
	}
	return fmt.Sprintf(`{%s"timeout_ms":120000,%s`, s.argument, harness.Target(s.tool, url)[1:])
}

// shapesOf goes through the published schemas: each choice of a list, true, and the largest number.
func shapesOf(t *testing.T, tools []*toolkit.Tool) (shapes []shape) {
	for _, tool := range tools {
		var published struct {
			Properties map[string]struct {
				Type    string
				Enum    []json.RawMessage
				Maximum json.RawMessage
			}
		}
		if err := json.Unmarshal(tool.Input.Publish(offer.Everything).Value(), &published); err != nil {
			t.Fatal(err)
		}
		shapes = append(shapes, shape{tool: tool.Name})
		for _, name := range slices.Sorted(maps.Keys(published.Properties)) {
			values := examples[name]
			switch property := published.Properties[name]; {
			case values != nil, slices.Contains(notShaping, name):
			case property.Enum != nil:
				for _, choice := range property.Enum {
					values = append(values, string(choice))
				}
			case property.Type == "boolean":
				values = []string{"true"}
			case property.Maximum != nil:
				values = []string{string(property.Maximum)}
			default:
				t.Errorf("%s has the argument %s, so add it to examples or to notShaping", tool.Name, name)
			}
			for _, value := range values {
				shapes = append(shapes, shape{tool.Name, fmt.Sprintf("%q:%s,", name, value)})
			}
		}
	}
	return shapes
}

// distinct shuffles the shapes. The tools that forward a request share their shaping, so it keeps one of each there.
func distinct(random *rand.Rand, shapes []shape) []shape {
	random.Shuffle(len(shapes), func(i, j int) { shapes[i], shapes[j] = shapes[j], shapes[i] })
	forwarding, seen := []string{"foura_single", "foura_proxy", "foura_browser", "foura_auto"}, map[string]bool{}
	return slices.DeleteFunc(shapes, func(s shape) bool {
		if s.argument == "" || !slices.Contains(forwarding, s.tool) {
			return false
		}
		defer func() { seen[s.argument] = true }()
		return seen[s.argument]
	})
}
