package soak

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"strings"
	"sync/atomic"

	"foura-mcp/test/harness"
)

// A caller makes calls over one connection, with one token.
type caller struct {
	target
	number    int
	transport *http.Transport
	random    *rand.Rand
	totals    *totals
	limited   limitedToken

	// page is the one that the current errand is about. No other's mark may be in a reply.
	page page
	sent int
}

type totals struct {
	calls, bytes atomic.Int64
	// cached and filtered count the copies that were used and the runs of jq that ended in time.
	cached, filtered atomic.Int64
	// errands counts the runs of each.
	errands []atomic.Int64
}

// result has the fields of any method's result that the errands look at.
type result struct {
	IsError           bool
	Content, Contents []struct{ Text string }
	Tools, Prompts    []struct{ Name string }
	Fields            struct {
		Data, Code, Title, Reason string
		// Session is foura_interact's id, or foura_auto's object.
		Session     json.RawMessage
		Age         *int
		Credits     float64
		BudgetLeft  *float64 `json:"budget_left"`
		PagesStored int      `json:"pages_stored"`
		Results     []struct{ Data string }
		URI         string `json:"offloaded_resource_uri"`
		NextOffset  int    `json:"next_offset"`
	} `json:"structuredContent"`
}

type answer struct {
	ID     int
	Result result
	Error  struct{ Message string }
}

// nextPage picks a size from every class of pooled buffer up to a megabyte, and mostly small ones.
func (c *caller) nextPage() {
	largest := 16 << 10
	if c.random.IntN(20) == 0 {
		largest = 1 << 20
	}
	c.page = page{mark: newMark(c.number%tokens, c.number, c.sent), size: c.random.IntN(largest >> c.random.IntN(7)), status: http.StatusOK}
}

func (c *caller) message(method, params string) string {
	c.sent++
	c.totals.calls.Add(1)
	return harness.Message(c.lastID(), method, params)
}

func (c *caller) lastID() int { return c.number<<24 + c.sent }

// post sends a body, and fails if the reply has anything of another call's page.
func (c *caller) post(token, body string, reply any) error {
	request, err := http.NewRequest(http.MethodPost, c.url, strings.NewReader(body))
	if err != nil {
		return err
	}
	request.Header.Set("Authorization", "Bearer "+token)
	response, err := c.transport.RoundTrip(request)
	if err != nil {
		return err
	}
	defer response.Body.Close()
	text, err := io.ReadAll(response.Body)
	if err != nil {
		return err
	}
	c.totals.bytes.Add(int64(len(text)))
	if stray := strayMark(text, c.page.mark); stray != nil {
		return fmt.Errorf("the reply has another call's %s", stray)
	}
	if err := json.Unmarshal(text, reply); err != nil {
		return fmt.Errorf("%w in %.300s", err, text)
	}
	return nil
}

// strayMark finds a mark that departs from own. A mark that is merely cut short does not.
func strayMark(text []byte, own string) []byte {
	for {
		at := bytes.Index(text, []byte(markPrefix))
		if at < 0 {
			return nil
		}
		text = text[at:]
		n := 0
		for n < len(own) && n < len(text) && text[n] == own[n] {
			n++
		}
		if n < len(own) && n < len(text) && strings.IndexByte("0123456789twcz", text[n]) >= 0 {
			return text[:min(len(text), len(own))]
		}
		text = text[n:]
	}
}

func (c *caller) requestAs(token, method, params string) (*answer, error) {
	got := new(answer)
	if err := c.post(token, c.message(method, params), got); err != nil {
		return nil, err
	}
	if got.ID != c.lastID() {
		return nil, fmt.Errorf("request %d got the answer to %d: %s", c.lastID(), got.ID, got.Error.Message)
	}
	return got, nil
}

// patient is a long timeout, because a loaded machine is no fault of the server's.
const patient = `"timeout_ms":120000,`

func toolParams(tool, url string, more ...string) string {
	return fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, harness.Target(tool, url, more...))
}

// call calls a tool, and fails unless the error code is the one given, which is "" for a success.
func (c *caller) call(token, code, tool, url string, more ...string) (*result, error) {
	return c.callWith(token, code, tool, harness.Target(tool, url, append(more, patient)...))
}

// callWith is call for any arguments.
func (c *caller) callWith(token, code, tool, arguments string) (*result, error) {
	got, err := c.requestAs(token, "tools/call", fmt.Sprintf(`{"name":%q,"arguments":%s}`, tool, arguments))
	if err != nil {
		return nil, err
	}
	if r := got.Result; r.Fields.Code != code || r.IsError != (code != "") || len(r.Content) == 0 {
		return nil, fmt.Errorf("%s: want code %q, got %.300v", tool, code, got)
	}
	return &got.Result, nil
}
