package toolkit

import (
	"math"
	"slices"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolkit/schema"
)

// An OutputSchema describes a tool's results: one open object that fits success and failure alike.
type OutputSchema struct {
	// Doc names the fields that pass through from the backend. They have no schema,
	// because a client would throw away a paid page over one of an unexpected type.
	Doc    string
	Fields []schema.Field
}

// Schema publishes the description.
func (o OutputSchema) Schema() rawjson.Value {
	return rawjson.Object{
		{Name: "type", Value: rawjson.String("object")},
		{Name: "description", Value: rawjson.String(o.Doc)},
		{Name: "properties", Value: schema.Properties(o.Fields)},
	}.Value()
}

// The types of a result's fields.
var (
	String  = schema.Literal(`{"type":"string"}`, nil)
	Number  = schema.Literal(`{"type":"number"}`, nil)
	Integer = schema.Literal(`{"type":"integer"}`, nil)
)

// CommonOutput are the fields that any tool's result may have.
var CommonOutput = []schema.Field{
	{Name: "status", Type: Integer, Doc: "HTTP status."},
	{Name: "credits", Type: Number},
	{Name: "budget_left", Type: Number},
	{Name: "request_id", Type: String},
	{Name: "total_chars", Type: Integer},
	{Name: "next_offset", Type: Integer},
	{Name: "offloaded_resource_uri", Type: String, Doc: "Pass it to foura_read as url."},
	{Name: "size_bytes", Type: Integer},
	{Name: "note", Type: String},
	{Name: "service", Type: String},
	{Name: "code", Type: String, Doc: "Stable name of the failure."},
	{Name: "error", Type: String},
	{Name: "source", Type: String},
	{Name: "reason", Type: String},
	{Name: "hint", Type: String},
	{Name: "retryable", Type: schema.Boolean},
	{Name: "retryAfter", Type: Number, Doc: "Seconds to wait."},
}

// conform renames, in place, the backend's fields that have one of our names but another type.
func (o OutputSchema) conform(fields rawjson.Object) {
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
