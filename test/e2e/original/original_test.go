package original_test

import (
	"testing"

	"foura-mcp/test/e2e/original"
)

func TestTheOriginalGetsOnlyALoopbackAPI(t *testing.T) {
	for base, allowed := range map[string]bool{"http://127.0.0.1:1/api": true, "": false, "https://api.test/api": false, "http://192.0.2.1/api": false} {
		if _, err := new(original.Package).Stdio(base); (err == nil) != allowed {
			t.Errorf("%q: %v", base, err)
		}
	}
}
