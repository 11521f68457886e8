package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/test/harness"
)

// A call is a JSON-RPC request, and the check of its result.
type call struct {
	message string
	check   check
	// then, if set, makes the call to be timed from this one's result.
	then func(result json.RawMessage) call
	// most caps the calls in a turn, where each leaves something stored. Zero means no cap.
	most int
}

func (c call) limit() int { return cmp.Or(c.most, math.MaxInt) }

type check func(result json.RawMessage) error

// fetch calls a tool on a URL. More are members to add to the request, each ending in a comma.
func fetch(tool, url string, want check, more ...string) call {
	if tool == "foura_single" {
		more = append(more, `"method":"GET",`) // The original has no default.
	}
	return call{message: harness.ToolCall(1, tool, harness.Target(tool, url, more...)), check: want}
}

// pageCall is the call that most comparisons with the original make: foura_single on a page of one of pageSizes.
func (b *bench) pageCall(size int) call { return b.single(htmlDocument(b.realPages[size][0])) }

func (b *bench) single(d document) call {
	return fetch("foura_single", b.site.publish(d), has("structuredContent.data", d.body))
}

// read calls foura_read, which may store what it reads. The page must not come from the cache.
func read(url string, want check, more ...string) call {
	return storing(fetch("foura_read", url, all(want, isAbsent("structuredContent.age")), more...))
}

// readAll calls foura_read on many URLs, and checks that it read each.
func readAll(urls []string, more ...string) call {
	list, _ := json.Marshal(urls) // Strings always encode.
	arguments := fmt.Sprintf(`{%s"urls":%s}`, strings.Join(more, ""), list)
	return storing(call{message: harness.ToolCall(1, "foura_read", arguments), check: hasPages(len(urls))})
}

// storing keeps a turn from filling the disk, or the memory of the stand-in for S3.
func storing(c call) call {
	c.most = 30
	return c
}

// A namedCall is a row of a table.
type namedCall struct {
	name string
	call
}

// has checks the value at a dotted path in a successful result.
func has(path, want string) check {
	return succeeds(func(result json.RawMessage) error {
		if got := harness.Lookup(result, path); got != want {
			return fmt.Errorf("%s is %.100q (%d bytes), want %.100q (%d bytes)", path, got, len(got), want, len(want))
		}
		return nil
	})
}

func isAbsent(path string) check { return has(path, "") }

func succeeds(more check) check {
	return func(result json.RawMessage) error {
		if harness.Lookup(result, "isError") == "true" {
			return fmt.Errorf("the call failed: %.400s", harness.Lookup(result, "content.0.text"))
		}
		return more(result)
	}
}

// says checks that a call succeeded, and that its data contains some text.
func says(text string) check { return succeeds(mentions("structuredContent.data", text)) }

// mentions checks that the value at a dotted path contains some text, in a result that may be an error.
func mentions(path, text string) check {
	return func(result json.RawMessage) error {
		if got := harness.Lookup(result, path); !strings.Contains(got, text) {
			return fmt.Errorf("%s lacks %q: %.400s", path, text, result)
		}
		return nil
	}
}

var word = regexp.MustCompile(`\pL{4,}`)

// drawnFrom checks a converted page: it has words, and most are the source's.
func drawnFrom(source string) check {
	return succeeds(func(result json.RawMessage) error {
		text := harness.Lookup(result, "structuredContent.data")
		words := word.FindAllString(text, 100)
		known := slices.DeleteFunc(slices.Clone(words), func(w string) bool { return !strings.Contains(source, w) })
		if len(known) == 0 || 2*len(known) < len(words) {
			return fmt.Errorf("the text is not the page's: %.400s", result)
		}
		return nil
	})
}

// hasPages checks that the first so many of a call's results have text, which is not from the cache.
func hasPages(count int) check {
	return succeeds(func(result json.RawMessage) error {
		for i := range count {
			entry := json.RawMessage(harness.Lookup(result, fmt.Sprint("structuredContent.results.", i)))
			if harness.Lookup(entry, "code")+harness.Lookup(entry, "age") != "" || harness.Lookup(entry, "data") == "" {
				return fmt.Errorf("page %d was not read: %.400s", i, entry)
			}
		}
		return nil
	})
}

func storedURI(result json.RawMessage) string {
	return harness.Lookup(result, "structuredContent.offloaded_resource_uri")
}

// all passes a result that passes each check.
func all(checks ...check) check {
	return func(result json.RawMessage) error {
		for _, each := range checks {
			if err := each(result); err != nil {
				return err
			}
		}
		return nil
	}
}

// isLong checks that a converted document has at least so many characters.
func isLong(least int) check {
	return func(result json.RawMessage) error {
		if total, _ := strconv.Atoi(harness.Lookup(result, "structuredContent.total_chars")); total < least {
			return fmt.Errorf("the text has %d characters, want %d or more: %s",
				total, least, harness.Lookup(result, "structuredContent.note"))
		}
		return nil
	}
}
