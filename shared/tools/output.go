package tools

import (
	"math"
	"slices"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/tool/schema"
)

// Output describes a tool's results: one open object that fits success and failure alike.
type Output struct {
	// Doc names the fields that pass through from the backend. They have no schema,
	// because a client would throw away a paid page over one of an unexpected type.
	Doc    string
	Fields []schema.Field
}

// Schema publishes the description.
func (o Output) Schema() rawjson.Value {
	return rawjson.Object{
		{Name: "type", Value: rawjson.String("object")},
		{Name: "description", Value: rawjson.String(o.Doc)},
		{Name: "properties", Value: schema.Properties(o.Fields)},
	}.Value()
}

var (
	anyString  = schema.Literal(`{"type":"string"}`, nil)
	anyNumber  = schema.Literal(`{"type":"number"}`, nil)
	anyInteger = schema.Literal(`{"type":"integer"}`, nil)
)

var commonOutput = []schema.Field{
	{Name: "status", Type: anyInteger, Doc: "HTTP status."},
	{Name: "credits", Type: anyNumber},
	{Name: "request_id", Type: anyString},
	{Name: "total_chars", Type: anyInteger},
	{Name: "next_offset", Type: anyInteger},
	{Name: "offloaded_resource_uri", Type: anyString, Doc: "Pass it to foura_read as url."},
	{Name: "size_bytes", Type: anyInteger},
	{Name: "note", Type: anyString},
	{Name: "service", Type: anyString},
	{Name: "code", Type: anyString, Doc: "Stable name of the failure."},
	{Name: "error", Type: anyString},
	{Name: "source", Type: anyString},
	{Name: "reason", Type: anyString},
	{Name: "hint", Type: anyString},
	{Name: "retryable", Type: schema.Boolean},
	{Name: "retryAfter", Type: anyNumber, Doc: "Seconds to wait."},
}

func fetchOutput(passedThrough string) Output {
	return Output{Doc: "Also has " + passedThrough + ".", Fields: commonOutput}
}

// conform renames the backend's fields that have one of our names but another type.
func (o Output) conform(fields rawjson.Object) {
	for i, field := range fields {
		known := slices.IndexFunc(o.Fields, func(known schema.Field) bool { return known.Name == field.Name })
		if known >= 0 && !hasType(field.Value, o.Fields[known].Type.Schema.Get("type").Text()) {
			fields[i].Name = "api_" + field.Name
		}
	}
}

func hasType(value rawjson.Value, name string) bool {
	if value.Kind() != rawjson.KindNumber {
		return string(value.Kind()) == name
	}
	n, finite := value.Float()
	return finite && (name == "number" || name == "integer" && n == math.Trunc(n))
}
