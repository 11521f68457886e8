package config

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/agnivade/levenshtein"
)

const variablePrefix = "FOURA_MCP_"

// otherVariables share the prefix but are not the server's: doctor's token, the soak test's length,
// and what Kubernetes sets for a service named foura-mcp.
const otherVariables = `^FOURA_MCP_(TOKEN|SOAK|(\w+_)?SERVICE_(HOST|PORT\w*)|(\w+_)?PORT(_\d+_\w+)?)$`

// Variables reads the environment, and notes each name that is asked for. So a variable becomes known
// by being read, and must be read whether or not its feature is on. It is not safe for concurrent use.
type Variables struct {
	Getenv func(name string) string
	known  []string
}

// Get returns a variable's value.
func (v *Variables) Get(name string) string {
	if strings.HasPrefix(name, "FOURA_") {
		v.known = append(v.known, name)
	}
	return v.Getenv(name)
}

// CheckSpelling refuses each FOURA_MCP_ variable that is set but was never read. It may be a limit, which would be off.
// The environment is given as by os.Environ.
func (v *Variables) CheckSpelling(environment []string) error {
	var problems []error
	for _, entry := range environment {
		name, value, _ := strings.Cut(entry, "=")
		upper := strings.ToUpper(Trim(name))
		if !strings.HasPrefix(upper, variablePrefix) || Trim(value) == "" {
			continue
		}
		// Only Windows reads a name in any case, so the value tells whether this entry was the one read.
		wasRead := slices.Contains(v.known, upper) && v.Getenv(upper) != ""
		if wasRead || regexp.MustCompile(otherVariables).MatchString(name) {
			continue
		}
		nearest := slices.MinFunc(v.known, func(a, b string) int {
			return cmp.Compare(levenshtein.ComputeDistance(upper, a), levenshtein.ComputeDistance(upper, b))
		})
		problems = append(problems, fmt.Errorf("%s is set, but there is no such variable; the nearest is %s", name, nearest))
	}
	return errors.Join(problems...)
}

// Trim drops the white space around a value, and the byte order mark of a file saved on Windows.
func Trim(value string) string {
	const byteOrderMark = '\uFEFF'
	return strings.TrimFunc(value, func(r rune) bool { return unicode.IsSpace(r) || r == byteOrderMark })
}

// SplitList splits at commas and line breaks, trims each item and drops the empty ones.
func SplitList(list string) []string {
	var items []string
	for item := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || r == '\n' || r == '\r' }) {
		item = Trim(item)
		if item != "" {
			items = append(items, item)
		}
	}
	return items
}

// readInto parses a variable, and names it in the error.
func readInto[T any](into *T, get func(name string) string, name string, parse func(string) (T, error)) error {
	value, err := parse(get(name))
	if err != nil {
		return fmt.Errorf("%s: %w", name, err)
	}
	*into = value
	return nil
}

func asList[T any](parse func(entries []string) (T, error)) func(text string) (T, error) {
	return func(text string) (T, error) { return parse(SplitList(text)) }
}
