package clients

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"testing"

	"foura-mcp/shared/tools"
	"foura-mcp/test/harness"
	"foura-mcp/test/testenv"
)

func toolNames() (names []string) {
	for _, tool := range tools.List(tools.Config{}) {
		names = append(names, tool.Name)
	}
	return names
}

func allScenarios() []scenario {
	all := slices.Clone(plain.scenarios)
	for _, kind := range specialSetups {
		all = append(all, kind.scenarios...)
	}
	return all
}

func TestClientsSeeEveryToolSucceedAndFail(t *testing.T) {
	for _, tool := range toolNames() {
		for _, fails := range []bool{false, true} {
			meets := func(c scenario) bool { return c.tool == tool && (c.code != "") == fails }
			if !slices.Contains(pageTools, tool) && !slices.ContainsFunc(allScenarios(), meets) {
				t.Errorf("no scenario has a result of %s with isError %v", tool, fails)
			}
		}
	}
}

// declaredCodes reads the product's source, since no list of the codes exists that a new one could not be left out of.
func declaredCodes(t *testing.T) (codes []string) {
	files, _ := filepath.Glob(filepath.Join(testenv.Root(), "shared", "toolerr", "*.go"))
	for _, file := range files {
		source, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for _, match := range regexp.MustCompile(`\w +Code += "(\w+)"`).FindAllSubmatch(source, -1) {
			codes = append(codes, string(match[1]))
		}
	}
	if len(codes) < len(harness.Codes) {
		t.Fatalf("found only %v", codes)
	}
	return codes
}

func TestClientsMeetEveryCode(t *testing.T) {
	for _, code := range declaredCodes(t) {
		if !slices.ContainsFunc(failures, func(f failure) bool { return f.code == code }) &&
			!slices.ContainsFunc(allScenarios(), func(c scenario) bool { return c.code == code }) {
			t.Errorf("no client meets %s", code)
		}
	}
}
