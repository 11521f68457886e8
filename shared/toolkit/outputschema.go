package toolkit

import (
	"math"
	"slices"

	"foura-mcp/shared/base/offer"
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

// Schema publishes the description, as far as it is offered.
func (o OutputSchema) Schema(offered offer.Set) rawjson.Value {
	published := rawjson.Object{{Name: "type", Value: rawjson.String("object")}}
	if offered.Has(offer.Whole) {
		published.SetText("description", offered.Tailor(o.Doc))
	}
	published.Set("properties", schema.Properties(o.Fields, offered))
	return published.Value()
}

// The types of a result's fields.
var (
	String  = schema.Literal(`{"type":"string"}`, nil)
	Number  = schema.Literal(`{"type":"number"}`, nil)
	Integer = schema.Literal(`{"type":"integer"}`, nil)
)

// CommonOutput are the fields that any tool's result may have.
var CommonOutput = []schema.Field{
	{Name: "status", Type: Integer},
	{Name: "credits", Type: Number},
	{Name: "budget_left", Type: Number},
	{Name: "request_id", Type: String},
	{Name: "total_chars", Type: Integer},
	{Name: "next_offset", Type: Integer},
	{Name: "offloaded_resource_uri", Type: String},
	{Name: "size_bytes", Type: Integer},
	{Name: "note", Type: String},
	{Name: "service", Type: String},
	{Name: "code", Type: String},
	{Name: "error", Type: String},
	{Name: "source", Type: String},
	{Name: "reason", Type: String},
	{Name: "hint", Type: String},
	{Name: "retryable", Type: schema.Boolean},
	{Name: "retryAfter", Type: Number},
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
