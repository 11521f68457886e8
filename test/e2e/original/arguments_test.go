package original_test

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// A schema is the part of JSON Schema that the original's tools use.
type schema struct {
	Type             string
	Properties       map[string]*schema
	Required, Enum   []string
	Items            *schema
	MaxItems         int
	Minimum, Maximum int64
	ExclusiveMinimum *int64
}

type tool struct {
	Name        string
	InputSchema *schema
	Annotations json.RawMessage
}

func (s server) tools(t *testing.T) []tool {
	t.Helper()
	return decode[[]tool](t, s.ask(t, "tools/list", "{}"), "result.tools")
}

// meaningful are values for the arguments that mean more than their schema says.
var meaningful = map[string][]string{
	"url":           {quoted(target), quoted(target + "/é/../a%20b?t={ts}&q=<1>#top")},
	"method":        {`"GET"`, `"POST"`, `"PROPFIND"`},
	"proxy":         {`"4DZ3VE"`, quoted("http://user:secret@" + harness.PublicIP + ":8080"), quoted("socks5://" + harness.PublicIP + ":1080")},
	"exitCountries": {`["DE","US"]`, `[" de","DE","us "]`},
	"data":          {`"a=1&b=<é> \"quoted\"\n"`, `{"z":[1,2.5,null],"a":{"t":"{ts}"}}`, `{}`},
}

// samples returns valid values that between them use every property, bound and choice. The first is the plainest.
func (s *schema) samples(t *testing.T, name string) (values []string) {
	t.Helper()
	switch {
	case s.Properties != nil:
		return s.objects(t)
	case meaningful[name] != nil:
		return meaningful[name]
	case s.Enum != nil:
		for _, choice := range s.Enum {
			values = append(values, quoted(choice))
		}
	case s.Type == "boolean":
		values = []string{"true", "false"}
	case s.Type == "integer" && s.Minimum < 0: // Only statuses are unbounded.
		values = []string{"200", "599"}
	case s.Type == "integer":
		lowest := s.Minimum
		if s.ExclusiveMinimum != nil {
			lowest = *s.ExclusiveMinimum + 1
		}
		values = []string{strconv.FormatInt(s.Maximum, 10), strconv.FormatInt(lowest, 10)}
	case s.Type == "string":
		values = []string{quoted("Some-" + name)}
	case s.Type == "object":
		values = []string{`{"X-One":"a, b; c=\"d\"","x-two":""}`, `{}`}
	case s.Type == "array":
		for _, item := range s.Items.samples(t, name) {
			values = append(values, "["+item+","+item+"]")
		}
		if s.MaxItems == 0 {
			values = append(values, "[]")
		}
	default:
		t.Fatalf("no sample for %s: %+v", name, s)
	}
	return values
}

// objects adds each value of each property to the required ones in turn, and ends with all properties at once.
func (s *schema) objects(t *testing.T) []string {
	t.Helper()
	names := slices.Sorted(maps.Keys(s.Properties))
	object := func(plain []string, name, value string) string {
		var members []string
		for _, other := range names {
			if other == name {
				members = append(members, quoted(name)+":"+value)
			} else if slices.Contains(plain, other) {
				members = append(members, quoted(other)+":"+s.Properties[other].samples(t, other)[0])
			}
		}
		return "{" + strings.Join(members, ",") + "}"
	}
	objects := []string{object(s.Required, "", "")}
	for _, name := range names {
		for _, value := range s.Properties[name].samples(t, name) {
			if next := object(s.Required, name, value); !slices.Contains(objects, next) {
				objects = append(objects, next)
			}
		}
	}
	return append(objects, object(names, "", ""))
}

var answered = mockapi.Reply(200, `{"status":200}`)

func checkEveryArgument(t *testing.T, p *pair) {
	var names []string
	for _, tool := range p.theirs.tools(t) {
		names = append(names, tool.Name)
		for i, arguments := range tool.InputSchema.objects(t) {
			t.Run(fmt.Sprint(tool.Name, "/", i), func(t *testing.T) {
				if theirs := p.compare(t, tool.Name, arguments, answered); theirs[sent] == absent || t.Failed() {
					t.Errorf("for the arguments %s, the original sent %q", arguments, theirs[sent])
				}
			})
		}
	}
	if !slices.Equal(names, harness.FetchTools) {
		t.Errorf("the original's tools are %q", names)
	}
}

func checkDifferentArguments(t *testing.T, p *pair) {
	// These write arguments for foura_single, in canonical order as long as more sorts before "method".
	request := func(more, method string) string { return fmt.Sprintf(`{%s"method":%q,"url":%q}`, more, method, target) }
	get := func(more string) string { return request(more, "GET") }
	accepted := func(body string) []difference {
		return []difference{nowSucceeds(looseArgument), {looseArgument, sent, absent, body}}
	}
	refused := func(about topic, ours string) []difference {
		return []difference{nowFails(about), code(about, absent, ours), {about, sent, prose, absent}, {about, "sent to", prose, absent},
			{about, "sent key", prose, absent}, {about, "sent type", prose, absent}, {about, "status", "200", absent}, {about, "request_id", prose, absent}}
	}
	for name, c := range map[string]struct {
		arguments string
		intended  []difference
	}{
		"out of range":       {get(`"followRedirects":21,`), []difference{code(invalidArgument, absent, "bad_request")}},
		"no url":             {`{"method":"GET"}`, []difference{code(invalidArgument, absent, "bad_request")}},
		"no method":          {`{"url":` + quoted(target) + `}`, accepted(get(""))},
		"number in a string": {get(`"followRedirects":"3",`), accepted(get(`"followRedirects":3,`))},
		"null":               {get(`"browser":null,`), accepted(get(""))},
		"headers as object":  {get(`"headers":{"A":"b"},`), accepted(get(`"headers":[["A","b"]],`))},
		"array as data":      {get(`"data":[1],`), accepted(get(`"data":"[1]","headers":[["Content-Type","application/json"]],`))},
		"empty option":       {get(`"browser":"",`), []difference{{emptyArgument, sent, get(`"browser":"",`), get("")}}},
		"empty body on GET":  {get(`"data":"",`), []difference{{emptyArgument, sent, get(`"data":"",`), get("")}}},
		"empty body on POST": {request(`"data":"",`, "POST"), nil},
		"lower-case method":  {request("", "post"), []difference{{methodCase, sent, request("", "post"), request("", "POST")}}},
		"large integer": {get(`"data":{"id":9007199254740993},`),
			[]difference{{largeInteger, sent, get(`"data":{"id":9007199254740992},`), get(`"data":{"id":9007199254740993},`)}}},
		"unknown name":    {get(`"exitCountry":"DE",`), refused(unknownArgument, "bad_request")},
		"line break":      {get(`"headers":[["A","b\r\nC: d"]],`), refused(unsafeArgument, "bad_request")},
		"no such status":  {get(`"validate":{"status":{"fail":[1000]}},`), refused(unsafeArgument, "bad_request")},
		"private proxy":   {get(`"proxy":"http://127.0.0.1:8080",`), refused(privateProxy, "ssrf_blocked")},
		"private address": {`{"method":"GET","url":"http://127.0.0.1/"}`, []difference{reworded}},
		"ftp":             {`{"method":"GET","url":"ftp://` + harness.PublicIP + `/"}`, []difference{reworded, code(otherScheme, "ssrf_blocked", "bad_request")}},
	} {
		t.Run(name, func(t *testing.T) { p.compare(t, "foura_single", c.arguments, answered, c.intended...) })
	}
}

func checkCookies(t *testing.T, p *pair) {
	p.compare(t, "foura_browser", harness.Target("foura_browser", target, `"cookies":[`+cookie+`],`), answered)
}
