package ladder

import (
	"context"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/shared/fetch"
	"foura-mcp/shared/fetch/foura"
	"foura-mcp/shared/toolerr"
)

type answer struct {
	api  int
	json string
}

// answers are what a scripted backend can say, by name.
var answers = map[string]answer{
	"page":         {200, `{"status":200,"data":"page"}`},
	"page@X":       {200, `{"status":200,"data":"page","proxy":"X"}`},
	"shell":        {200, `{"status":200,"data":"shell"}`},
	"check":        {200, `{"status":200,"data":"check"}`},
	"shell@X":      {200, `{"status":200,"data":"shell","proxy":"X"}`},
	"challenge":    {200, `{"status":200,"data":"wait","defense":{"solved":false}}`},
	"challenge503": {200, `{"status":503,"data":"wait","defense":{"solved":false}}`},
	"401":          {200, `{"status":401}`},
	"403":          {200, `{"status":403,"data":"no"}`},
	"403@X":        {200, `{"status":403,"data":"no","proxy":"X"}`},
	"404":          {200, `{"status":404}`},
	"429":          {200, `{"status":429,"headers":[{"retry-after":"7"}]}`},
	"500":          {200, `{"status":500}`},
	"503":          {200, `{"status":503}`},
	"rejected":     {200, `{"error":"Download maxTry limit reached","attemptReport":{"statusRejected":5}}`},
	"dead":         {200, `{"error":"Download maxTry limit reached","attemptReport":{"noResponse":5}}`},
	"bad":          {400, `{"error":"Invalid request body format"}`},
	"private":      {400, `{"error":"Target resolves to a private/reserved IP"}`},
	"key":          {401, `{"error":"Invalid API key"}`},
	"plan":         {429, `{"error":"spent","reason":"plan_limit_credits","retry_after_seconds":1}`},
	"limit5":       {429, `{"error":"Rate limit exceeded","retryAfter":5}`},
	"limit30":      {429, `{"error":"Rate limit exceeded","retryAfter":30}`},
	"limit31":      {429, `{"error":"Rate limit exceeded","retryAfter":31}`},
	"full":         {503, `{"error":"Service at capacity","retryAfter":2,"current":{}}`},
	"off":          {503, `{"error":"Service disabled","retryAfter":1,"current":{}}`},
}

// script is a backend that expects certain calls, each written service[@exit]:answer.
type script struct {
	t     *testing.T
	steps []string
}

func (s *script) Fetch(ctx context.Context, call *fetch.Call) (*fetch.Reply, error) {
	got := strings.TrimSuffix(string(call.Service)+"@"+call.Request.Proxy, "@")
	if len(s.steps) == 0 || !strings.HasPrefix(s.steps[0], got+":") {
		s.t.Fatalf("got a call to %s, want %v", got, s.steps)
	}
	name := strings.TrimPrefix(s.steps[0], got+":")
	if s.steps = s.steps[1:]; name == "hang" {
		<-ctx.Done()
		return nil, ctx.Err()
	}
	reply := foura.ReplyOf(answers[name].api, http.Header{"X-Foura-Credits": {"2"}})
	// Every answer has its body in data, as single's do.
	foura.ReadJSON(nil, reply, []byte(answers[name].json), &fetch.Call{Service: fetch.Single, Request: call.Request})
	return reply, nil
}

func run(ctx context.Context, t *testing.T, steps string, request fetch.Request, skipDirect bool) (_ Outcome, result string, took time.Duration) {
	scripted, start := &script{t, strings.Fields(steps)}, time.Now()
	ctx, cancel := fetch.WithMargin(ctx, request.TimeoutMS.Or(50*time.Second))
	defer cancel()
	got := Run(ctx, Plan{Fetcher: scripted, Request: &request, Timeout: request.TimeoutMS.Or(50 * time.Second), SkipDirect: skipDirect,
		Inspect: func(_ context.Context, reply *fetch.Reply) Finding {
			return map[string]Finding{"shell": Shell, "check": BotCheck}[string(reply.Body.Bytes())]
		}})
	if len(scripted.steps) > 0 {
		t.Errorf("calls not made: %v", scripted.steps)
	}
	if got.Err != nil {
		return got, string(got.Err.Code), time.Since(start)
	}
	return got, string(got.Reply.Body.Bytes()), time.Since(start)
}

func TestStrategy(t *testing.T) {
	const s = time.Second
	for _, c := range []struct {
		steps, want, note string
		// The time taken lies between these.
		least, most time.Duration
		request     fetch.Request
		skipDirect  bool
	}{
		{steps: "single:page", want: "page"},

		// Passing faults are waited out.
		{steps: "single:limit5 single:page", want: "page", least: 5 * s, most: 5 * s},
		{steps: "single:full single:page", want: "page", least: 2 * s, most: 2 * s},
		{steps: "single:429 single:page", want: "page", least: 7 * s, most: 7 * s},
		{steps: "single:503 single:500 single:page", want: "page", least: 1500 * time.Millisecond, most: 3 * s},
		{steps: "single:500 single:500 single:500", want: "upstream_error", least: 1500 * time.Millisecond, most: 3 * s},
		{steps: "single:hang single:page", want: "page", least: 25 * s, most: 28 * s},
		{steps: "single:hang single:hang", want: "upstream_error", least: 50 * s, most: 52 * s},
		{steps: "single:limit31", want: "rate_limited"},
		{steps: "single:limit30 single:limit30", want: "rate_limited", least: 30 * s, most: 30 * s},
		{steps: "single:limit5", want: "rate_limited", request: fetch.Request{TimeoutMS: 5000}},

		// Lasting ones are not.
		{steps: "single:bad", want: "bad_request"},
		{steps: "single:key", want: "auth_failed"},
		{steps: "single:404", want: "not_found"},
		{steps: "single:private", want: "ssrf_blocked"},
		{steps: "single:off", want: "service_disabled"},
		{steps: "single:plan", want: "plan_limit_credits"},
		{steps: "single:401", want: "upstream_client_error"},

		// Escalation.
		{steps: "single:403 proxy:page@X", want: "page"},
		{steps: "single:challenge proxy:page@X", want: "page"},
		{steps: "single:challenge503 proxy:page@X", want: "page"},
		{steps: "single:403 proxy:full proxy:page@X", want: "page", least: 2 * s, most: 2 * s},
		{steps: "single:403 proxy:404", want: "not_found"},
		{steps: "single:shell browser:page", want: "page"},
		{steps: "single:check proxy:off browser:page", want: "page"},
		{steps: "single:check proxy:off browser:check", want: "forbidden", note: "proxy step"},
		{steps: "single:shell browser:shell", want: "shell"},
		{steps: "single:403 proxy:shell@X browser@X:page", want: "page"},
		{steps: "single:403 proxy:rejected browser:page", want: "page"},
		{steps: "single:403 proxy:off browser:page", want: "page"},
		{steps: "single:403 proxy:dead proxy:dead proxy:dead browser:page", want: "page", most: 3 * s},
		{steps: "single:403 proxy:403@X browser:403 browser@X:page", want: "page"},
		{steps: "single:403 proxy:rejected browser:403 proxy:403@X browser@X:page", want: "page"},
		{steps: "single:shell browser:403 proxy:shell@X browser@X:page", want: "page"},
		{steps: "single:403 proxy:403@X browser:403 browser@X:403", want: "forbidden"},

		// A later step that cannot run leaves the best earlier outcome, and the reason.
		{steps: "single:shell browser:off", want: "shell", note: "service_disabled"},
		{steps: "single:shell browser:plan", want: "shell", note: "plan_limit_credits"},
		{steps: "single:shell browser:403 proxy:off", want: "shell", note: "forbidden"},
		{steps: "single:shell browser:hang", want: "shell", note: "upstream_error", least: 50 * s, most: 52 * s},
		{steps: "single:403 proxy:plan", want: "forbidden", note: "plan_limit_credits"},
		{steps: "single:403 proxy:off browser:off", want: "forbidden", note: "browser step"},
		{steps: "single:challenge proxy:off browser:challenge", want: "forbidden", note: "proxy step"},
		{steps: "single:403 proxy:hang", want: "forbidden", note: "proxy step", request: fetch.Request{TimeoutMS: 5000}, least: 5 * s, most: 7 * s},

		// What foura_auto adds.
		{steps: "proxy:page@X", want: "page", skipDirect: true},
		{steps: "proxy:rejected proxy:403@X browser@X:page", want: "page", skipDirect: true},
		{steps: "single:403", want: "forbidden", request: fetch.Request{Method: "POST"}},
		{steps: "single:500", want: "upstream_error", request: fetch.Request{Method: "POST"}},
		{steps: "single:full single:page", want: "page", request: fetch.Request{Method: "POST"}, least: 2 * s, most: 2 * s},
		{steps: "proxy:403@X", want: "forbidden", request: fetch.Request{Method: "POST"}, skipDirect: true},
		{steps: "single:403 proxy:rejected", want: "forbidden", note: "proxy step", request: fetch.Request{Method: "DELETE"}},
	} {
		t.Run(c.request.Method+c.steps, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				outcome, got, took := run(t.Context(), t, c.steps, c.request, c.skipDirect)
				note := strings.Join(outcome.Notes, " ")
				if got != c.want || took < c.least || took > c.most || !strings.Contains(note, c.note) || (note == "") != (c.note == "") {
					t.Errorf("got %s after %v with note %q; want %s after %v to %v with %q", got, took, note, c.want, c.least, c.most, c.note)
				}
			})
		})
	}
}

func TestTheOutcomeAddsUpTheSteps(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		got, _, _ := run(t.Context(), t, "single:full single:403 proxy:shell@X browser@X:page", fetch.Request{}, false)
		if summary := fmt.Sprint(got.Via, got.Attempts, got.Credits, got.Exit); summary != "[single proxy browser] 4 8X" {
			t.Errorf("got %s", summary)
		}
	})
}

func TestBackoffHasJitter(t *testing.T) {
	var waits []time.Duration
	synctest.Test(t, func(t *testing.T) {
		for range 10 {
			_, _, took := run(t.Context(), t, "single:500 single:page", fetch.Request{}, false)
			waits = append(waits, took)
		}
	})
	if slices.Min(waits) == slices.Max(waits) {
		t.Errorf("every wait was %v", waits[0])
	}
}

func TestCancellingEndsAWait(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithCancel(t.Context())
		time.AfterFunc(time.Second, cancel)
		if _, got, took := run(ctx, t, "single:limit30", fetch.Request{}, false); got != string(toolerr.RateLimited) || took != time.Second {
			t.Errorf("got %s after %v", got, took)
		}
	})
}
