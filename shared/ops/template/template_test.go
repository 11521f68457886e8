package template

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"

	"foura-mcp/test/testenv"
)

func realTemplate(t *testing.T) []byte {
	text, err := os.ReadFile(filepath.Join(testenv.Root(), "template.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	return text
}

// wantOutcomes checks that each argument's override, or else its error, has the wanted text.
func wantOutcomes(t *testing.T, template []byte, outcomes map[string]string) {
	for arg, want := range outcomes {
		overrides, err := Overrides(template, []string{arg})
		got := strings.Join(overrides, " ")
		if err != nil {
			got = err.Error()
		}
		if !strings.Contains(got, want) {
			t.Errorf("%q gave %q, want %q", arg, got, want)
		}
	}
}

func TestValues(t *testing.T) {
	wantOutcomes(t, realTemplate(t), map[string]string{
		"AllowedOrigins=app.example.com":         "write scheme://host",
		"AllowedOrigins=https://app.example.com": `AllowedOrigins="https://app.example.com"`,
		"AllowedOrigins=\r\n":                    `AllowedOrigins=""`,
		"AllowedHosts=a.test,*.b.test":           "can never match",
		"AllowedHosts=a.test\nb.test":            "one line",
		"backend=Direct\r\n":                     `Backend="direct"`,
		"tools=Read, foura_crawl":                `Tools="Read, foura_crawl"`,
		"Tools=read,fetch":                       `there is no tool "fetch"`,
		"Backend=":                               "one of foura, direct",
		"Passthrough=yes":                        "one of true, false",
		"MaxConcurrency=-1":                      "at least 0",
		"MaxConcurrency=1.5":                     "whole number",
		"MaxConcurrency=00":                      `MaxConcurrency="0"`,
		"LogRetentionDays=2":                     "one of 1, 3",
		"AlarmEmail=a@a.test,b@a.test":           "one email address",
		"AlarmEmail=ops@a.test":                  `AlarmEmail="ops@a.test"`,
	})
}

// This fails for a new parameter that nothing checks. Give it a constraint, or a line in otherChecks.
func TestEveryParameterRefusesNonsense(t *testing.T) {
	text := realTemplate(t)
	var doc document
	if err := yaml.Unmarshal(text, &doc); err != nil || len(doc.settableNames()) == 0 {
		t.Fatalf("no parameters: %v", err)
	}
	for _, name := range doc.settableNames() {
		if _, err := Overrides(text, []string{name + "=*/ ?:"}); err == nil {
			t.Errorf("%s takes any value", name)
		}
	}
}

func TestANewParameterNeedsNoCode(t *testing.T) {
	wantOutcomes(t, []byte(`
Parameters:
  Networks: {Type: String}
  Label: {Type: String, AllowedPattern: "[a-z]+"}
  Size: {Type: Number, MaxValue: 9}
Resources:
  Function:
    Properties: {Environment: {Variables: {FOURA_MCP_ALLOWED_NETWORKS: !Ref Networks}}}
`), map[string]string{
		"Networks=10.0.0.0/8": `Networks="10.0.0.0/8"`,
		"Networks=office":     "is not a network",
		"Label=a1":            "must match",
		"Size=10":             "at most 9",
	})
}
