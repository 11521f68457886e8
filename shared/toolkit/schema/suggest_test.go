package schema

import (
	"strings"
	"testing"

	"foura-mcp/shared/base/rawjson"
)

func fieldsNamed(names string) []Field {
	var fields []Field
	for name := range strings.FieldsSeq(names) {
		fields = append(fields, Field{Name: name, Type: ObjectOf()})
	}
	return fields
}

const sampleNames = "url userAgent timeout_ms followRedirects exitCountries maxTries headers cookies data format proxy"

func TestUnknownNames(t *testing.T) {
	object := ObjectOf(append(fieldsNamed(sampleNames), Field{Name: "request", Type: ObjectOf(fieldsNamed("method url")...)})...)
	check := func(name, want string) {
		_, err := object.Read("", rawjson.Value(`{"`+name+`":1}`))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v, want %s", name, err, want)
		}
	}
	for name, meant := range map[string]string{"URL": "url", "uri": "url", "user-agent": "userAgent", "timeout": "timeout_ms",
		"redirects": "followRedirects", "country": "exitCountries", "max_retries": "maxTries", "method": "request.method"} {
		check(name, `Did you mean "`+meant+`"?`)
	}
	for _, name := range []string{"screenshot", "wait", "body", "js", "x", "", "selector", "max_chars", "日本語", strings.Repeat("a", 5000)} {
		check(name, "The valid names are: "+strings.ReplaceAll(sampleNames, " ", ", ")+", request.")
	}
}

func TestEveryOneLetterSlipIsRecognised(t *testing.T) {
	fields := fieldsNamed(sampleNames)
	for _, field := range fields {
		name := field.Name
		for i := range len(name) - 1 {
			dropped, doubled, wrong := name[:i]+name[i+1:], name[:i+1]+name[i:], name[:i]+"q"+name[i+1:]
			swapped := name[:i] + name[i+1:i+2] + name[i:i+1] + name[i+2:]
			for _, slip := range []string{dropped, doubled, wrong, swapped} {
				if got := nearest(slip, fields); got != name {
					t.Errorf("%q suggests %q, want %q", slip, got, name)
				}
			}
		}
	}
}
