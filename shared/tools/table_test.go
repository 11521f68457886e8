package tools_test

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/test/fake/mocksearch"
	"foura-mcp/test/harness"
)

var update = flag.Bool("update", false, "rewrite docs/tools.md")

func listed(s *harness.Server, kind string) []rawjson.Value {
	return rawjson.Value(s.Request(kind+"/list", "{}").Result).Members().Get(kind).Elements()
}

// withEveryTool starts a server that lists them all, with every argument. Its browser is any program, which is never run.
func withEveryTool(t *testing.T) *harness.Server {
	env := mocksearch.SearXNG(t).Env()
	env["FOURA_MCP_OWN_BROWSER"], env["FOURA_MCP_CHROMIUM"] = "true", os.Args[0]
	return harness.Start(t, harness.Options{Env: env})
}

// checkPortable applies the rules that some client or model provider has for schemas.
func checkPortable(t *testing.T, path string, value rawjson.Value) {
	schema := value.Members()
	for _, keyword := range schema {
		if !slices.Contains([]string{"type", "description", "properties", "required", "items", "enum", "minimum", "maximum", "anyOf", "additionalProperties"}, keyword.Name) {
			t.Errorf("%s has %s", path, keyword.Name)
		}
	}
	if kind := schema.Get("type").Text(); kind == "" && schema.Get("anyOf") == nil || kind == "array" && schema.Get("items") == nil {
		t.Errorf("%s is not a plainly typed schema: %s", path, value)
	}
	for _, property := range schema.Get("properties").Members() {
		checkPortable(t, path+"."+property.Name, property.Value)
	}
	for _, inner := range append(schema.Get("anyOf").Elements(), schema.Get("items"), schema.Get("additionalProperties")) {
		if inner != nil {
			checkPortable(t, path+"[]", inner)
		}
	}
}

func TestRulesForEveryTool(t *testing.T) {
	var names []string
	for _, value := range listed(withEveryTool(t), "tools") {
		tool := value.Members()
		name, input, output := tool.Get("name").Text(), tool.Get("inputSchema"), tool.Get("outputSchema")
		names = append(names, name)
		checkPortable(t, name+" input", input)
		checkPortable(t, name+" output", output)
		if input.Members().Get("type").Text() != "object" || output.Members().Get("type").Text() != "object" ||
			output.Members().Get("required") != nil || output.Members().Get("additionalProperties") != nil {
			t.Errorf("%s needs object schemas, and an open one for output", name)
		}
		canWrite := strings.Contains(string(input), `"method"`) || strings.Contains(string(input), `"steps"`)
		if readOnly := harness.Lookup(json.RawMessage(value), "annotations.readOnlyHint"); readOnly != fmt.Sprint(!canWrite) {
			t.Errorf("%s has readOnlyHint %s", name, readOnly)
		}
		if !strings.Contains(name+tool.Get("description").Text(), "foura_read") {
			t.Errorf("%s does not point to foura_read", name)
		}
	}
	if want := append([]string{"foura_read", "foura_crawl", "foura_search", "foura_interact"}, harness.FetchTools...); !slices.Equal(names, want) {
		t.Errorf("the tools are %v", names)
	}
}

func TestReference(t *testing.T) {
	const file, marker = "../../docs/tools.md", "<!-- `make docs` writes the rest of this page from the server's own lists. -->\n"
	s := withEveryTool(t)
	var page strings.Builder
	told := map[argument]bool{}
	for _, value := range listed(s, "tools") {
		writeTool(&page, value, told)
	}
	page.WriteString("\n## Prompts\n\n| Name | Arguments | Purpose |\n|---|---|---|\n")
	for _, value := range listed(s, "prompts") {
		var arguments []string
		for _, argument := range value.Members().Get("arguments").Elements() {
			arguments = append(arguments, "`"+argument.Members().Get("name").Text()+"`")
			if argument.Members().Get("required") == nil {
				arguments[len(arguments)-1] += " (optional)"
			}
		}
		fmt.Fprintf(&page, "| `%s` | %s | %s |\n", value.Members().Get("name").Text(), strings.Join(arguments, ", "), value.Members().Get("description").Text())
	}

	current, err := os.ReadFile(file)
	handWritten, generated, found := strings.Cut(string(current), marker)
	switch {
	case err != nil || !found:
		t.Fatalf("%s lacks its marker: %v", file, err)
	case *update:
		if err := os.WriteFile(file, []byte(handWritten+marker+page.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	case generated != page.String():
		t.Errorf("%s is out of date: run `make docs`", file)
	}
}

// An argument is a name with its type, its meaning, or both.
type argument struct{ name, kind, meaning string }

// writeTool gives a row to each argument that has something new to say, and names the others after the table.
// It adds what it says to told.
func writeTool(page *strings.Builder, value rawjson.Value, told map[argument]bool) {
	tool := value.Members()
	input := tool.Get("inputSchema").Members()
	var rows, others []string
	for _, property := range input.Get("properties").Members() {
		name, kind := "`"+property.Name+"`", describe(property.Value)
		meaning := property.Value.Members().Get("description").Text()
		if strings.Contains(string(input.Get("required")), `"`+property.Name+`"`) {
			kind += ", required"
		}
		typed, whole := argument{name: name, kind: kind}, argument{name, kind, meaning}
		switch {
		case meaning != "" && !told[whole]:
			rows = append(rows, fmt.Sprintf("| %s | %s | %s |\n", name, kind, meaning))
		case told[typed] && !strings.Contains(kind, " to ") && !strings.HasSuffix(kind, "required"):
			others = append(others, name)
		default:
			others = append(others, fmt.Sprintf("%s (%s)", name, kind))
		}
		told[typed], told[whole] = true, true
	}
	fmt.Fprintf(page, "\n## %s\n\n%s\n\n", tool.Get("name").Text(), tool.Get("description").Text())
	takes := "It takes"
	if len(rows) > 0 {
		takes = "It also takes"
		fmt.Fprintf(page, "| Argument | Type | Meaning |\n|---|---|---|\n%s\n", strings.Join(rows, ""))
	}
	if len(others) > 0 {
		fmt.Fprintf(page, "%s %s.\n\n", takes, strings.Join(others, ", "))
	}
	fmt.Fprintf(page, "**Result.** %s\n", tool.Get("outputSchema").Members().Get("description").Text())
}

func describe(value rawjson.Value) string {
	schema := value.Members()
	each := func(values []rawjson.Value, text func(rawjson.Value) string, separator string) string {
		var texts []string
		for _, value := range values {
			texts = append(texts, text(value))
		}
		return strings.Join(texts, separator)
	}
	switch kind := schema.Get("type").Text(); {
	case schema.Get("enum") != nil:
		return "`" + each(schema.Get("enum").Elements(), rawjson.Value.Text, "`, `") + "`"
	case schema.Get("anyOf") != nil:
		return each(schema.Get("anyOf").Elements(), func(choice rawjson.Value) string { return choice.Members().Get("type").Text() }, " or ")
	case schema.Get("maximum") != nil:
		return fmt.Sprintf("%s to %s", schema.Get("minimum"), schema.Get("maximum"))
	case kind == "array":
		return "array of " + describe(schema.Get("items"))
	case kind == "object" && schema.Get("properties") != nil && len(schema.Get("properties").Members()) <= 4:
		var names []rawjson.Value
		for _, property := range schema.Get("properties").Members() {
			names = append(names, rawjson.String(property.Name))
		}
		return "`{" + each(names, rawjson.Value.Text, ", ") + "}`"
	default:
		return kind
	}
}
