package original_test

import (
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/test/harness"
)

type prompt struct {
	Name      string
	Arguments []struct {
		Name     string
		Required bool
	}
}

func (s server) prompts(t *testing.T) []prompt {
	t.Helper()
	return decode[[]prompt](t, s.ask(t, "prompts/list", "{}"), "result.prompts")
}

// both looks at each server in the same way, and compares what it saw.
func (p *pair) both(t *testing.T, look func(server, outcome), intended ...difference) {
	t.Helper()
	theirs, ours := outcome{}, outcome{}
	look(p.theirs, theirs)
	look(p.ours, ours)
	if len(theirs) == 0 {
		t.Fatal("the original gave nothing to compare")
	}
	checkSame(t, theirs, ours, intended...)
}

func checkPrompts(t *testing.T, p *pair) {
	listed := p.theirs.prompts(t)
	p.both(t, func(s server, seen outcome) {
		for _, prompt := range s.prompts(t) {
			seen[prompt.Name] = fmt.Sprint(prompt.Arguments)
		}
		for _, prompt := range listed {
			get := func(members []string) json.RawMessage {
				return s.ask(t, "prompts/get", fmt.Sprintf(`{"name":%q,"arguments":{%s}}`, prompt.Name, strings.Join(members, ",")))
			}
			var members []string
			for _, argument := range prompt.Arguments {
				members = append(members, fmt.Sprintf(`%q:"%s/%[1]s"`, argument.Name, target))
			}
			messages := decode[[]json.RawMessage](t, get(members), "result.messages")
			seen[prompt.Name+" messages"] = fmt.Sprint(len(messages), harness.Lookup(messages[0], "role"))
			for _, argument := range prompt.Arguments {
				isUsed := strings.Contains(harness.Lookup(messages[0], "content.text"), target+"/"+argument.Name)
				seen[prompt.Name+" uses "+argument.Name] = strconv.FormatBool(isUsed)
			}
			seen[prompt.Name+" without arguments"] = harness.Lookup(get(nil), "error.code")
		}
	})
}

func checkResources(t *testing.T, p *pair) {
	p.both(t, func(s server, seen outcome) {
		seen["resources"] = harness.Lookup(s.ask(t, "resources/list", "{}"), "result.resources")
		templates := s.ask(t, "resources/templates/list", "{}")
		for _, field := range []string{"name", "uriTemplate"} {
			seen[field] = harness.Lookup(templates, "result.resourceTemplates.0."+field)
		}
		missing := s.ask(t, "resources/read", `{"uri":"foura-mcp://payload/00000000-0000-4000-8000-000000000000"}`)
		seen.add("missing", decode[json.RawMessage](t, missing, "error"))
	}, difference{missingPayload, "missing.code", "-32603", "-32002"})
}

func checkAnnotations(t *testing.T, p *pair) {
	var intended []difference
	for _, name := range []string{single, proxy, auto} {
		intended = append(intended, difference{readOnlyHint, name + ".readOnlyHint", "true", "false"},
			difference{readOnlyHint, name + ".destructiveHint", "false", "true"})
	}
	p.both(t, func(s server, seen outcome) {
		for _, tool := range s.tools(t) {
			seen.add(tool.Name, tool.Annotations)
		}
	}, intended...)
}
