package secrets

import (
	"math/rand/v2"
	"strings"
	"testing"

	"foura-mcp/shared/config"
)

func TestCommandLineAndServerAgreeOnEveryTokenList(t *testing.T) {
	if list := parseList("\uFEFFann:secret\r\n"); len(list) != 1 || list[0].Name != "ann" || !list[0].Plain {
		t.Errorf("a list with a byte order mark was read as %+v", list)
	}
	pieces := []string{"\uFEFF", " ", "\r\n", ",", ",", ":", "\u00A0", "ann:secret", "bob:SHA256:" + strings.Repeat("aB", 32), "eve:sha256:12"}
	random := rand.New(rand.NewPCG(1, 2))
	for range 5000 {
		parts := make([]string, random.IntN(6))
		for i := range parts {
			parts[i] = pieces[random.IntN(len(pieces))]
		}
		value := strings.Join(parts, "")
		list, serverErr := parseList(value), config.ClientTokens.Check(value)
		if (list.Check() == nil) != (serverErr == nil) {
			t.Fatalf("%q: the command line says %v, and the server %v", value, list.Check(), serverErr)
		}
		if rewritten := config.ClientTokens.Check(list.value()); (rewritten == nil) != (serverErr == nil) {
			t.Fatalf("%q changed its meaning when written back as %q", value, list.value())
		}
	}
}
