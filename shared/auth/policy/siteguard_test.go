package policy

import (
	"strings"
	"testing"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

func TestARefusalNamesOnlyTheTokensOwnSites(t *testing.T) {
	server := Sites{Allow: []string{"docs.test", "intranet.test"}}
	for own, wantsName := range map[*Sites]bool{{Allow: []string{"docs.test"}}: true, {}: false} {
		rules := Rules{ServerSites: server, OwnSites: *own}
		_, err := rules.Enforce(nil).Fetch(t.Context(), &fetch.Call{Request: &fetch.Request{URL: "https://other.test/"}})
		if hint := toolerr.Of(err).Hint; strings.Contains(hint, "docs.test") != wantsName || strings.Contains(hint, "intranet") || hint == "" {
			t.Errorf("with %v, the hint is %q", own, hint)
		}
	}
}
