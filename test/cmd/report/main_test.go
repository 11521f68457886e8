package main

import (
	"bytes"
	"encoding/json"
	"slices"
	"strings"
	"testing"
)

func skipped(test, reason string) []event {
	return []event{{"output", "p", test, "    a_test.go:1: an earlier log\n"}, {"output", "p", test, "    a_test.go:2: " + reason + "\n"},
		{"output", "p", test, "--- SKIP: " + test + " (0.00s)\n"}, {"skip", "p", test, ""}}
}

func TestSummary(t *testing.T) {
	passed := []event{{"pass", "p", "TestA", ""}}
	for name, c := range map[string]struct {
		events []event
		want   string
		ok     bool
	}{
		"skips": {slices.Concat(passed, skipped("TestB", "needs: a"), skipped("TestC", "no node"), skipped("TestD/x", "no node"), []event{{"skip", "q", "", ""}}),
			"   2 skipped: no node\n   1 skipped: needs: a\n1 passed, 0 failed, 3 skipped\n", true},
		"things that are not installed": {slices.Concat(passed, skipped("TestB", "not installed: zip"), skipped("TestC", "not installed: chromium"),
			skipped("TestD", "not installed: chromium"), skipped("TestE", "too slow")),
			"   1 skipped: too slow\n   3 skipped for lack of chromium (2), zip (1)\n     On Debian, .ci/run installs these.\n1 passed, 0 failed, 4 skipped\n", true},
		"a failure": {append(passed, event{"output", "p", "TestB", "wrong\n"}, event{"fail", "p", "TestB", ""}, event{"fail", "p", "", ""}),
			"wrong\n1 passed, 1 failed, 0 skipped\n", false},
		"a broken build": {append(passed, event{"build-output", "", "", "syntax error\n"}, event{"build-fail", "", "", ""}, event{"fail", "q", "", ""}),
			"syntax error\n1 passed, 1 failed, 0 skipped\n", false},
		"a test that never ends": {append(passed, event{"output", "p", "TestB", "timed out\n"}), "timed out\n1 passed, 1 failed, 0 skipped\n", false},
		"no tests":               {nil, "0 passed, 0 failed, 0 skipped\n", false},
	} {
		var in bytes.Buffer
		for _, e := range c.events {
			_ = json.NewEncoder(&in).Encode(e)
		}
		var out strings.Builder
		if ok := summarize(&in, &out); ok != c.ok || out.String() != c.want {
			t.Errorf("%s: got %v and\n%s", name, ok, &out)
		}
	}
}
