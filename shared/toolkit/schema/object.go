package schema

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/agnivade/levenshtein"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/offer"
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
	// Needs is what must be offered for the field to be published. It is read in any case.
	Needs offer.Set
}

// Properties publishes the fields that are offered.
func Properties(fields []Field, offered offer.Set) rawjson.Value {
	var properties rawjson.Object
	for _, field := range fields {
		if offered.Has(field.Needs) {
			schema := field.Type.Publish(offered)
			schema.SetText("description", offered.Tailor(field.Doc))
			properties.Set(field.Name, schema.Value())
		}
	}
	return properties.Value()
}

// Publish returns a copy of the schema, with only the fields that are offered.
func (t Type) Publish(offered offer.Set) rawjson.Object {
	schema := slices.Clone(t.Schema)
	if t.Brief != nil && !offered.Has(offer.Whole) {
		schema = slices.Clone(t.Brief)
	}
	if t.fields != nil {
		schema.Set("properties", Properties(t.fields, offered))
	}
	return schema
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
	})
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

// readFields returns the members in canonical form.
func readFields(path string, given rawjson.Object, fields []Field, ignore func(string) bool) (rawjson.Object, error) {
	if path != "" {
		path += "."
	}
	var object rawjson.Object
	for _, member := range given {
		i := slices.IndexFunc(fields, func(field Field) bool { return field.Name == member.Name })
		switch {
		case i < 0 && ignore(member.Name):
			continue
		case i < 0:
			return nil, unknownName(path, member.Name, fields)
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

// unknownName suggests the field that was probably meant, or else lists them all.
func unknownName(path, name string, fields []Field) error {
	name = chars.Clip(name, longestName)
	if meant := nearest(name, fields); meant != "" {
		return toolerr.Invalid("Unknown argument %q. Did you mean %q?", path+name, path+meant)
	}
	names := make([]string, len(fields))
	for i, field := range fields {
		names[i] = path + field.Name
	}
	return toolerr.Invalid("Unknown argument %q. The valid names are: %s.",
		path+name, cmp.Or(strings.Join(names, ", "), "none"))
}

// Distance counts the edits between two names, leaving case and underscores aside.
func Distance(a, b string) int { return levenshtein.ComputeDistance(plain(a), plain(b)) }

func plain(name string) string {
	return strings.ReplaceAll(strings.ToLower(chars.Clip(name, longestName)), "_", "")
}

// nearest returns the field that was most likely meant, which may lie one level down, or "" if none is near.
// Of two that are equally near, the one at the top level wins.
func nearest(name string, fields []Field) string {
	best, least := "", math.MaxInt
	consider := func(prefix, known string) {
		if edits, near := nearness(plain(name), plain(known)); near && edits < least {
			best, least = prefix+known, edits
		}
	}
	for _, field := range fields {
		consider("", field.Name)
	}
	for _, field := range fields {
		for _, inner := range field.Type.fields {
			consider(field.Name+".", inner.Name)
		}
	}
	return best
}

// nearness counts the edits between two plain names, and reports whether one could be a slip for the other.
func nearness(name, known string) (edits int, near bool) {
	// A name may have one wrong letter in this many. A shorter stem would turn up in unrelated names.
	const lettersPerSlip, shortestStem = 4, 4
	edits = levenshtein.ComputeDistance(name, known)
	// Swapping two letters counts as two edits, but is one slip.
	swapped := edits == 2 &&
		slices.Equal(slices.Sorted(strings.SplitSeq(name, "")), slices.Sorted(strings.SplitSeq(known, "")))
	if swapped || edits <= max(1, min(len(name), len(known))/lettersPerSlip) {
		return edits, true
	}
	// "timeout" is part of "timeout_ms", and "country" of "exitCountries" once its ending is off.
	stem := strings.TrimRight(name, "sy")
	return edits, len(stem) >= shortestStem && strings.Contains(known, stem)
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
	}).With("additionalProperties", element.Publish(offer.Everything).Value())
}
