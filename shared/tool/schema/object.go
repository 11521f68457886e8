package schema

import (
	"cmp"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/toolerr"
)

// A Field is a named member of an object.
type Field struct {
	Name string
	Type Type
	Doc  string
	// Required fields must be given.
	Required bool
	// Default, if set, is filled in for an absent field.
	Default rawjson.Value
}

// Properties publishes fields.
func Properties(fields []Field) rawjson.Value {
	var properties rawjson.Object
	for _, field := range fields {
		schema := slices.Clone(field.Type.Schema)
		schema.SetText("description", field.Doc)
		properties.Set(field.Name, schema.Value())
	}
	return properties.Value()
}

// ObjectOf is an object with those fields and no others, in the order given by the caller.
func ObjectOf(fields ...Field) Type {
	return ObjectIgnoring(func(string) bool { return false }, fields...)
}

// ObjectIgnoring is ObjectOf, except that it drops the unknown names that ignore accepts.
func ObjectIgnoring(ignore func(name string) bool, fields ...Field) Type {
	t := Literal(`{"type":"object"}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
		if IsBlank(value) {
			return nil, nil
		}
		if value = Unwrap(value); value.Kind() != rawjson.KindObject {
			return nil, Mismatch(cmp.Or(path, "arguments"), "an object", value)
		}
		object, err := readFields(path, value.Members(), fields, ignore)
		return object.Value(), err
	}).With("properties", Properties(fields))
	t.fields = fields

	var required []rawjson.Value
	for _, field := range fields {
		if field.Required {
			required = append(required, rawjson.String(field.Name))
		}
	}
	if required != nil {
		t = t.With("required", rawjson.Array(required...))
	}
	return t
}

func readFields(path string, given rawjson.Object, fields []Field, ignore func(string) bool) (rawjson.Object, error) {
	if path != "" {
		path += "."
	}
	object := make(rawjson.Object, 0, len(given)+1)
	for _, member := range given {
		i := slices.IndexFunc(fields, func(field Field) bool { return field.Name == member.Name })
		switch {
		case i < 0 && ignore(member.Name):
			continue
		case i < 0:
			return nil, toolerr.Invalid("Unknown argument %q. Did you mean %q?", path+chars.Clip(member.Name, longestName), path+nearest(member.Name, fields))
		case object.Get(member.Name) != nil:
			return nil, toolerr.Invalid("%s%s is given twice", path, member.Name)
		}
		value, err := fields[i].Type.Read(path+member.Name, member.Value)
		if err != nil {
			return nil, err
		}
		object.Set(member.Name, value)
	}
	for _, field := range fields {
		switch {
		case !field.Required && field.Default == nil, object.Get(field.Name) != nil:
		case field.Required:
			return nil, toolerr.Invalid("%s%s is required", path, field.Name)
		default:
			object.Set(field.Name, field.Default)
		}
	}
	return object, nil
}

const longestName = 64

// Distance counts the edits between two names, leaving case and underscores aside.
func Distance(a, b string) int {
	plain := func(name string) string {
		return strings.ReplaceAll(strings.ToLower(chars.Clip(name, longestName)), "_", "")
	}
	return levenshtein.ComputeDistance(plain(a), plain(b))
}

// nearest returns the field that was most likely meant, which may lie one level down.
func nearest(name string, fields []Field) string {
	best, least := "", 2*longestName
	consider := func(prefix, known string, penalty int) {
		distance := 2*Distance(name, known) + penalty
		// "timeout" is nearer to "timeout_ms", and "country" to "exitCountries", than edits suggest.
		if stem := strings.TrimRight(strings.ToLower(name), "sy"); len(stem) > 3 && strings.Contains(strings.ToLower(known), stem) {
			distance = min(distance, 3+penalty+(len(known)-len(stem))/8)
		}
		if distance < least {
			best, least = prefix+known, distance
		}
	}
	for _, field := range fields {
		consider("", field.Name, 0)
		for _, inner := range field.Type.fields {
			consider(field.Name+".", inner.Name, 1)
		}
	}
	return best
}

// MapOf is an object whose names are the caller's to choose.
func MapOf(element Type) Type {
	return Literal(`{"type":"object"}`, func(path string, value rawjson.Value) (rawjson.Value, error) {
		if IsBlank(value) {
			return nil, nil
		}
		if value = Unwrap(value); value.Kind() != rawjson.KindObject {
			return nil, Mismatch(path, "an object", value)
		}
		var object rawjson.Object
		for _, member := range value.Members() {
			value, err := element.Read(path+"."+chars.Clip(member.Name, longestName), member.Value)
			if err != nil {
				return nil, err
			}
			if value != nil {
				object = append(object, rawjson.Member{Name: member.Name, Value: value})
			}
		}
		return object.Value(), nil
	}).With("additionalProperties", element.Schema.Value())
}
