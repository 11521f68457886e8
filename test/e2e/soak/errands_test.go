package soak

import (
	"fmt"
	"net/http"
	"strings"

	"foura-mcp/test/harness"
)

// An errand is a few calls about the caller's current page. Its weight is how often it is picked.
var errands = []struct {
	name   string
	weight int
	run    func(*caller) error
}{
	{"single", 12, func(c *caller) error { return c.fetch("foura_single") }},
	{"proxy", 4, (*caller).rotate},
	{"auto", 4, func(c *caller) error { return c.fetch("foura_auto") }},
	{"post", 4, (*caller).echo},
	{"read", 6, (*caller).read},
	{"target's error", 4, (*caller).meetMissingPage},
	{"refusal", 3, (*caller).beRefused},
	{"lists", 2, (*caller).list},
	{"batch", 1, (*caller).batch},
	{"offload", 1, (*caller).offload},
	{"paging", 1, (*caller).pageThrough},
	{"many URLs", 1, (*caller).readMany},
	{"crawl", 1, (*caller).crawl},
	{"search", 1, (*caller).search},
	{"limited token", 2, (*caller).useLimitedToken},
	{"sign-in", 1, (*caller).signIn},
	{"cache", 2, (*caller).readAgain},
	{"jq", 1, (*caller).filterList},
	{"session", 1, (*caller).useSession},
}

func (c *caller) token() string { return token(c.number) }

// neighbour is another caller's token.
func (c *caller) neighbour() string { return token(c.number + 1) }

func (c *caller) address(kind string) string { return c.site + c.page.path(kind) }

func (c *caller) wantPage(got string) error {
	if want := c.page.text(); got != want {
		return fmt.Errorf("got %d bytes that are not the page's %d: %.100q", len(got), len(want), got)
	}
	return nil
}

func (c *caller) wantPageIn(r *result, err error) error {
	if err != nil {
		return err
	}
	if !strings.Contains(r.Content[0].Text, c.page.mark+` "é"`) {
		return fmt.Errorf("the text lacks the page: %.200q", r.Content[0].Text)
	}
	return c.wantPage(r.Fields.Data)
}

func (c *caller) fetch(tool string) error {
	return c.wantPageIn(c.call(c.token(), "", tool, c.address("text")))
}

func (c *caller) rotate() error {
	if c.onFourA {
		return c.fetch("foura_proxy")
	}
	_, err := c.call(c.token(), "service_disabled", "foura_proxy", c.address("text"))
	return err
}

// echo sends the page up, so that request buffers are tried as well.
func (c *caller) echo() error {
	c.page.size %= 128 << 10
	return c.wantPageIn(c.call(c.token(), "", "foura_single", c.address("echo"), `"method":"POST","data":`+harness.Quote(c.page.text())+","))
}

func (c *caller) read() error {
	c.page.size %= 16 << 10
	r, err := c.call(c.token(), "", "foura_read", c.address("html"))
	if err == nil && (r.Fields.Title != c.page.mark || !strings.Contains(r.Fields.Data, c.page.text())) {
		return fmt.Errorf("the Markdown is not the page: %.200v", r.Fields)
	}
	return err
}

func (c *caller) meetMissingPage() error {
	c.page.status = http.StatusNotFound
	return c.wantPageIn(c.call(c.token(), "not_found", "foura_single", c.address("text")))
}

func (c *caller) beRefused() (err error) {
	switch c.random.IntN(3) {
	case 0:
		_, err = c.call(c.token(), "ssrf_blocked", "foura_read", "http://private.test/")
	case 1:
		_, err = c.call(c.token(), "bad_request", "foura_single", c.address("text"), `"`+c.page.mark+`":1,`)
	default:
		var got answer
		if err = c.post("a-stranger-0123456789", c.message("ping", "{}"), &got); err == nil && !strings.Contains(got.Error.Message, "credential") {
			return fmt.Errorf("a stranger got %v", got)
		}
	}
	return err
}

func (c *caller) list() error {
	method := []string{"tools/list", "prompts/list"}[c.random.IntN(2)]
	got, err := c.requestAs(c.token(), method, "{}")
	if err == nil && len(got.Result.Tools)+len(got.Result.Prompts) < 5 {
		return fmt.Errorf("%s gave %v", method, got)
	}
	return err
}

func (c *caller) batch() error {
	c.page.size %= 256 << 10 // A batch shares the room in a reply.
	var messages []string
	for range 3 {
		messages = append(messages, c.message("tools/call", toolParams("foura_single", c.address("text"), patient)))
	}
	var answers []answer
	err := c.post(c.token(), "["+strings.Join(messages, ",")+"]", &answers)
	if err == nil && len(answers) != len(messages) {
		return fmt.Errorf("%d calls got %d answers", len(messages), len(answers))
	}
	for _, got := range answers {
		if err == nil {
			err = c.wantPage(got.Result.Fields.Data)
		}
	}
	return err
}

func (c *caller) offload() error {
	c.page.size = 50_000 + c.page.size%50_000
	r, err := c.call(c.token(), "", "foura_single", c.address("text"), `"offload_large":true,`)
	if err != nil {
		return err
	}
	params := `{"uri":"` + r.Fields.URI + `"}`
	if got, err := c.requestAs(c.neighbour(), "resources/read", params); err != nil {
		return err
	} else if !strings.HasPrefix(got.Error.Message, "Payload not found") {
		return fmt.Errorf("another token got %.200v", got)
	}
	got, err := c.requestAs(c.token(), "resources/read", params)
	if err != nil {
		return err
	}
	if len(got.Result.Contents) != 1 {
		return fmt.Errorf("the payload cannot be read: %.200v", got)
	}
	return c.wantPage(got.Result.Contents[0].Text)
}

func (c *caller) pageThrough() error {
	c.page.size = 10_000 + c.page.size%20_000
	var whole strings.Builder
	for url, offset := c.address("text"), 0; whole.Len() <= len(c.page.text()); {
		r, err := c.call(c.token(), "", "foura_read", url, fmt.Sprintf(`"max_chars":6000,"offset":%d,`, offset))
		if err != nil {
			return err
		}
		if whole.WriteString(r.Fields.Data); r.Fields.NextOffset <= offset {
			if _, err := c.call(c.neighbour(), "not_found", "foura_read", url); err != nil {
				return err
			}
			break
		}
		url, offset = r.Fields.URI, r.Fields.NextOffset
	}
	return c.wantPage(whole.String())
}
