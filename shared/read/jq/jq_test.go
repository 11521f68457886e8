package jq

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/read/jsondoc"
	"foura-mcp/shared/toolerr"
)

func TestMain(m *testing.M) {
	timeLimit = 2 * time.Minute // On a busy machine, a program could reach the real one before the limit that is tested.
	m.Run()
}

func inputOf(t *testing.T, text string) Input {
	t.Helper()
	document, err := jsondoc.Parse([]byte(text))
	if err != nil {
		t.Fatal(err)
	}
	return Input{Document: document}
}

func TestPrograms(t *testing.T) {
	t.Setenv("FOURA_API_KEY", "secret")
	const lines = "{\"n\":1,\"s\":\"a,b\"}\r\n\n{\"n\":2,\"s\":\"é\"}\n"
	for _, test := range []struct {
		program, input string
		want           Result
	}{
		{`.id, .id + 1, .x`, `{"id": 12345678901234567890123, "x": 1.10}`, Result{Text: []byte("12345678901234567890123\n12345678901234567890124\n1.10")}},
		{`.[] | [.n, .s] | @csv`, lines, Result{Text: []byte("1,\"a,b\"\n2,\"é\"")}},
		{`length`, lines, Result{Text: []byte("2")}},
		{`sort_by(-.n)[0]`, lines, Result{Text: []byte(`{"n":2,"s":"é"}`)}},
		{`select(.n > 1) | .s`, lines, Result{Text: []byte("é"), RanOnEach: true}},
		{`.[0] | keys_unsorted | debug`, lines, Result{Text: []byte(`["n","s"]`)}},
		{`map({name})`, lines, Result{Text: []byte(`[{"name":null},{"name":null}]`), IsBlank: true}},
		{`.[] | [.a, .b] | @tsv`, lines, Result{Text: []byte("\t\n\t"), IsBlank: true}},
		{`false, halt, 1`, `1`, Result{Text: []byte("false")}},
		{`[env, $ENV] | map(length) | add`, `1`, Result{Text: []byte("0")}},
		{`"/w==" | @base64d`, `1`, Result{Text: []byte("\uFFFD")}},
		{`[range(1000000)] | length`, `1`, Result{Text: []byte("1000000")}},
	} {
		got, err := Run(t.Context(), test.program, inputOf(t, test.input))
		if err != nil || string(got.Text) != string(test.want.Text) || got.IsBlank != test.want.IsBlank || got.RanOnEach != test.want.RanOnEach {
			t.Errorf("%s gave %q, blank %v, on each %v, %v", test.program, got.Text, got.IsBlank, got.RanOnEach, err)
		}
	}
}

func TestWhatDoesNotCompile(t *testing.T) {
	for _, program := range []string{`.[`, `nothing_like_it`, `import "a" as a; .`, `include "/etc/passwd"; .`, `input`, `$x`,
		`input_filename`, elementsFunction, strings.Repeat(".a", longestProgram)} {
		if failure := toolerr.Of(Check(program)); failure == nil || failure.Code != toolerr.BadRequest {
			t.Errorf("%.30s gave %v", program, failure)
		}
	}
}

// Starting with ". as $x |" keeps a program from being rewritten, and changes nothing else.
func TestStreamingChangesNoResult(t *testing.T) {
	heads := []string{`.[]`, `.[]?`, `.[].a`, `.[].a?`, `.[][length]?`, `.[]["a"]?`, `map(.a?)`, `map(.a?)[0]`, `map(1)[length - 1]`,
		`[.[] | .a?]`, `[.[]][1:]`, `length`, `.[] as $e | length`, `.[], length`, `def map(f): 7; map(.)`, `[map(type)[]]`}
	tails := []string{``, ` | length`, ` | tojson`, ` | (., .)`, ` // 5`}
	elements := []string{`{"a":1}`, `{"a":[2,3]}`, `[4,5]`, `null`, `"s"`, `{}`}
	random := rand.New(rand.NewPCG(1, 2))
	for range 1000 {
		var list []string
		for range random.IntN(4) {
			list = append(list, elements[random.IntN(len(elements))])
		}
		input := inputOf(t, "["+strings.Join(list, ",")+"]")
		program := heads[random.IntN(len(heads))] + tails[random.IntN(len(tails))]
		if got, want := evaluateHere(program, input), evaluateHere(". as $x | "+program, input); got != want {
			t.Fatalf("%s on %s gave %q, want %q", program, input.Text, got, want)
		}
	}
}

func evaluateHere(program string, input Input) string {
	var text strings.Builder
	out := newOutput(&text, 1<<20)
	_, err := evaluate(program, input, out)
	flushErr := out.to.Flush()
	return fmt.Sprint(text.String(), err, flushErr)
}

func TestLimits(t *testing.T) {
	for program, want := range map[string]error{
		`"x" * 2000000000`:                     errMemory,
		`reduce range(40) as $i ("x"; . + .)`:  errMemory,
		`def f: [f]; f`:                        errMemory,
		`reduce range(40) as $i (1; [., .])`:   errMemory,
		`reduce range(1e7) as $i (1; [.]) | .`: errMemory,
	} {
		j := job{Program: program, InputSize: 1, OutputLimit: leastOutput, Memory: leastMemory, Time: time.Minute}
		if _, err := j.run(t.Context(), []byte("1")); !errors.Is(err, want) {
			t.Errorf("%s gave %v", program, err)
		}
	}
	j := job{Program: `def f: f; f`, InputSize: 1, Memory: 1 << 30, Time: 50 * time.Millisecond}
	if _, err := j.run(t.Context(), []byte("1")); !errors.Is(err, errTime) {
		t.Errorf("a loop gave %v", err)
	}
}

func TestAFailureIsNamedAndItsMemoryReturned(t *testing.T) {
	budget := memory.NewBudget(128 << 20)
	ctx, _ := budget.NewArena(t.Context())
	for program, want := range map[string]string{
		`"x" * 2000000000`:    "MiB of memory",
		`repeat("x" * 10000)`: "output is over the limit of 4 MiB",
		`.a`:                  "expected an object but got: number",
		`"x" * 9999 | error`:  "xxx…",
	} {
		_, err := Run(ctx, program, inputOf(t, "1"))
		if failure := toolerr.Of(err); failure == nil || failure.Code != toolerr.BadRequest || !strings.Contains(failure.Message, want) {
			t.Errorf("%s gave %v", program, err)
		}
	}
	if held := budget.Held(); held != 0 {
		t.Errorf("%d bytes are still held", held)
	}
	ctx, cancel := context.WithCancel(ctx)
	time.AfterFunc(20*time.Millisecond, cancel)
	if _, err := Run(ctx, `def f: f; f`, inputOf(t, "1")); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled call gave %v", err)
	}
}

func TestYAML(t *testing.T) {
	for text, want := range map[string]string{
		"z: &z {b: 1, a: 2027-01-02}\n200: {<<: *z, b: 0x10}\nbig: 123456789012345678901234\nno: [~, true, .inf, '1']": `{"z":{"b":1,"a":"2027-01-02"},` +
			`"200":{"b":16,"a":"2027-01-02"},"big":123456789012345678901234,"no":[null,true,".inf","1"]}`,
		"a: 1\n---\na: 2\n---\n": "{\"a\":1}\n{\"a\":2}",
		"&a [*a]":                "holds itself",
		"a: [":                   "line 1",
	} {
		got, err := FromYAML(t.Context(), []byte(text))
		if string(got.Text) != want && (err == nil || !strings.Contains(err.Error(), want)) {
			t.Errorf("%q gave %s, %v", text, got.Text, err)
		}
	}
}
