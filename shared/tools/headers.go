package tools

import (
	"strings"

	"golang.org/x/net/http/httpguts"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit/schema"
)

// Every tool takes headers as pairs or as an object, and passes them on in the form that its endpoint wants.
const (
	headersObjectSchema = `{"type":"object","additionalProperties":{"type":"string"}}`
	headersSchema       = `{"anyOf":[` + headersObjectSchema +
		`,{"type":"array","items":{"type":"array","items":{"type":"string"}}}]}`
)

var headerPairs = headersAs(func(headers fetch.Headers) rawjson.Value { return rawjson.Of(headers) })

var headerObject = headersAs(func(headers fetch.Headers) rawjson.Value {
	var object rawjson.Object
	for _, header := range headers.Joined() {
		object = append(object, rawjson.Member{Name: header[0], Value: rawjson.String(header[1])})
	}
	return object.Value()
})

func headersAs(encode func(headers fetch.Headers) rawjson.Value) schema.Type {
	return schema.Literal(headersSchema, func(path string, value rawjson.Value) (rawjson.Value, error) {
		if schema.IsBlank(value) {
			return nil, nil
		}
		given, ok := splitHeaders(schema.Unwrap(value))
		if !ok {
			return nil, schema.Mismatch(path, "an object, or an array of [name, value] pairs", value)
		}
		headers := fetch.Headers{}
		for _, header := range given {
			name := strings.Trim(header.Name, " \t")
			if !httpguts.ValidHeaderFieldName(name) {
				// What follows a colon or a space may be a secret that was meant as the value.
				shown, _, _ := strings.Cut(strings.ReplaceAll(name, ":", " "), " ")
				return nil, toolerr.Invalid("%s has a name, starting %q, that is empty or holds a space, "+
					"colon or line break", path, chars.Clip(shown, 40))
			}
			text, err := headerText.Read(path+"."+chars.Clip(name, 64), header.Value)
			if err != nil {
				return nil, err
			}
			if text != nil {
				headers = append(headers, [2]string{name, text.Text()})
			}
		}
		return encode(headers), nil
	}).Briefly(headersObjectSchema)
}

var headerText = schema.Verbatim.Then(oneLine)

func splitHeaders(value rawjson.Value) (headers rawjson.Object, ok bool) {
	if value.Kind() != rawjson.KindArray {
		return value.Members(), value.Kind() == rawjson.KindObject
	}
	for _, element := range value.Elements() {
		pair := element.Elements()
		if named := element.Members(); len(named) == 2 {
			pair = []rawjson.Value{named.Get("name"), named.Get("value")}
		}
		if len(pair) != 2 || pair[0].Kind() != rawjson.KindString || pair[1] == nil {
			return nil, false
		}
		headers = append(headers, rawjson.Member{Name: pair[0].Text(), Value: pair[1]})
	}
	return headers, true
}
