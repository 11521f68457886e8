package doctor

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/tools"
)

// browser has the server render a page that is built into it, so nothing is fetched.
func (d *doctor) browser(ctx context.Context) (string, error) {
	if !d.hasRead {
		return withoutRead, nil
	}
	if !d.hasBrowser {
		return "not checked, since the server has none of its own", nil
	}
	var result struct {
		IsError           bool
		StructuredContent struct{ Code, Error, Hint, Data string }
	}
	start := time.Now()
	params := fmt.Sprintf(`{"name":%q,"arguments":{"url":%q,"wait_for":%q}}`,
		tools.Read.Name, direct.SelfTestURL, direct.SelfTestText)
	if err := d.call(ctx, "tools/call", params, &result); err != nil {
		return "", err
	}
	switch page := result.StructuredContent; {
	case result.IsError:
		return "", &problem{page.Code + ": " + page.Error, cmp.Or(page.Hint, "Read the server's log.")}
	case !strings.Contains(page.Data, direct.SelfTestText):
		return "", &problem{"the page lacks what its script writes", "Deploy the same version as this program."}
	}
	return fmt.Sprintf("rendered a page that needs no network, in %.1f s", time.Since(start).Seconds()), nil
}
