package teams

import (
	"bytes"
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/auth/policy"
	"foura-mcp/shared/server"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/harness"
)

// withItemOnRefusal adds what DynamoDB sends with a failed condition and the emulator omits: the item.
func withItemOnRefusal(aws *localaws.AWS) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		send := func(target string) *httptest.ResponseRecorder {
			request, answer := r.Clone(r.Context()), httptest.NewRecorder()
			request.Body = io.NopCloser(bytes.NewReader(body))
			request.Header.Set("X-Amz-Target", target)
			aws.Emulator.ServeHTTP(answer, request)
			return answer
		}
		answer := send(r.Header.Get("X-Amz-Target"))
		text := answer.Body.String()
		if strings.Contains(text, "ConditionalCheckFailedException") {
			item := harness.Lookup(json.RawMessage(send("DynamoDB_20120810.GetItem").Body.Bytes()), "Item")
			text = `{"__type":"com.amazonaws.dynamodb.v20120810#ConditionalCheckFailedException","Item":` + item + `}`
		}
		mockapi.Reply(answer.Code, text)(w, r)
	}
}

func TestALimitedRequestCostsTwoRoundTrips(t *testing.T) {
	aws := localaws.Start(t)
	table := aws.NewTable()
	s, shared := startOnTable(t, aws, table, nil), startOnTable(t, aws, table, variables{"FOURA_MCP_TOTAL_BUDGET": "999/day"})
	limits := budget(8)
	limits.Rate = 100
	ana, free := s.member("ana", limits), s.member("free", policy.Limits{})
	aws.Fail(withItemOnRefusal(aws))
	// The first call of a process reads the tokens, and opens the total.
	free.Call("foura_read", readSite).OK()
	shared.Call("foura_read", readSite).OK()
	for _, c := range []struct {
		name   string
		client *harness.Client
		code   string
		want   int64
	}{
		{"with no limits", free, "", 1},
		{"with a budget and a rate", ana, "", 2},
		{"and a total, whose settlement is two requests side by side", shared.As(ana.Token), "", 3},
		{"again", ana, "", 2},
		{"for the last time", ana, "", 2},
		{"refused", ana, "plan_limit_budget", 2},
	} {
		aws.TableRequests.Store(0)
		c.client.Call("foura_read", readSite).Want("code", c.code)
		if got := aws.TableRequests.Load(); got != c.want {
			t.Errorf("%s: %d requests, want %d", c.name, got, c.want)
		}
	}
}

func TestStrangersCannotMakeTheServerUseTheTable(t *testing.T) {
	aws := localaws.Start(t)
	s := startOnTable(t, aws, aws.NewTable(), variables{"FOURA_MCP_PASSTHROUGH": "true", "FOURA_MCP_RATE": "1", "FOURA_MCP_TOTAL_BUDGET": "5/day"})
	ana := s.member("ana", policy.Limits{})
	ana.Request("ping", "{}")
	aws.TableRequests.Store(0)
	_, untagged := auth.NewToken("")
	statePath := strings.TrimSuffix(s.URL, "/mcp") + server.StatePath
	for _, guess := range []string{"", untagged, untagged + "_0123456789abcdef", ana.Token + "x", strings.Replace(ana.Token, "_", "_a", 1)} {
		if a, b := s.As(guess).Request("ping", "{}").Status, s.As(guess).Do(http.MethodGet, statePath, "").Status; a != 401 || b != 401 {
			t.Errorf("%q: %d and %d", guess, a, b)
		}
	}
	s.As("a-key-of-their-own").Call("foura_read", readSite).Fails("auth_failed")
	s.As("a-key-of-their-own").Do(http.MethodGet, statePath, "")
	if got := aws.TableRequests.Load(); got != 0 {
		t.Errorf("%d requests to the table", got)
	}
}

func TestWhenTheTableFailsOnlyTokensWithLimitsAreRefused(t *testing.T) {
	const account = "arn:aws:sts::123456789012"
	for name, fault := range map[string]http.HandlerFunc{
		"denied":    mockapi.Reply(400, `{"__type":"AccessDeniedException","message":"`+account+`"}`),
		"throttled": mockapi.Reply(400, `{"__type":"ProvisionedThroughputExceededException"}`),
		"broken":    mockapi.Reply(502, "<html>"),
		"reset":     func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"silent": func(_ http.ResponseWriter, r *http.Request) {
			_, _ = io.Copy(io.Discard, r.Body) // Only then does a hang-up end the context.
			<-r.Context().Done()
		},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			aws := localaws.Start(t)
			table := aws.NewTable()
			s := startOnTable(t, aws, table, nil)
			ana, free := s.member("ana", budget(10)), s.member("free", policy.Limits{})
			ana.Call("foura_read", readSite).OK("budget_left", "8")
			s.API.Requests()

			aws.Fail(fault)
			ana.Call("foura_read", readSite).Fails("service_unavailable", "reason", "state_unavailable", "retryable", "true").Lacks(account)
			if sent := len(s.API.Requests()); sent != 0 {
				t.Errorf("%d requests reached the API", sent)
			}
			free.Call("foura_read", readSite).OK()
			aws.TableRequests.Store(0)
			free.Call("foura_read", readSite).OK()
			if got := aws.TableRequests.Load(); got != 0 {
				t.Errorf("a token without limits waited for %d more requests", got)
			}
			// A new instance cannot tell who has limits, or who was revoked.
			if reply := startOnTable(t, aws, table, nil).Request("ping", "{}"); reply.Status != 503 || strings.Contains(reply.Body, account) {
				t.Errorf("a new instance: %d %s", reply.Status, reply.Body)
			}

			aws.Fail(nil)
			ana.Call("foura_read", readSite).OK("budget_left", "6")
		})
	}
}

func TestAPageIsNotLostWhenItCannotBeSettled(t *testing.T) {
	aws := localaws.Start(t)
	s := startOnTable(t, aws, aws.NewTable(), nil)
	ana := s.member("ana", budget(100))
	s.API.Script(func(w http.ResponseWriter, r *http.Request) {
		aws.Fail(mockapi.Reply(500, "{}"))
		mockapi.Reply(200, `{"status":200,"body":"paid for"}`, "X-FourA-Credits", "5")(w, r)
	})
	ana.Call("foura_browser", readSite).OK("body", "paid for", "budget_left", "")
	statePath := strings.TrimSuffix(s.URL, "/mcp") + server.StatePath
	if status := ana.Do(http.MethodGet, statePath, "").Status; status != 503 {
		t.Errorf("the check of the state gave %d", status)
	}
	aws.Fail(nil)
	if used := usedToday(t, s.store); used.Credits != policy.DefaultHolds["browser"] {
		t.Errorf("the ledger has %+v, want the hold", used)
	}
}

// DynamoDB refuses a write to an item that a transaction is using. The emulator never does, so the refusals are scripted.
func TestCollisionsAndASlowTableOnlyDelayACall(t *testing.T) {
	aws := localaws.Start(t)
	s := startOnTable(t, aws, aws.NewTable(), variables{"FOURA_MCP_TOTAL_BUDGET": "10/day"})
	s.Call("foura_read", readSite).OK("budget_left", "8")
	var transactions, updates atomic.Int32
	aws.Fail(func(w http.ResponseWriter, r *http.Request) {
		time.Sleep(50 * time.Millisecond)
		switch target := r.Header.Get("X-Amz-Target"); {
		case strings.HasSuffix(target, "TransactWriteItems") && transactions.Add(1) <= 4:
			mockapi.Reply(400, `{"__type":"TransactionCanceledException","CancellationReasons":[{"Code":"None"},{"Code":"TransactionConflict"}]}`)(w, r)
		case strings.HasSuffix(target, "UpdateItem") && updates.Add(1) <= 4:
			mockapi.Reply(400, `{"__type":"TransactionConflictException"}`)(w, r)
		default:
			aws.Emulator.ServeHTTP(w, r)
		}
	})
	s.Call("foura_read", readSite).OK("budget_left", "6")
	if used := usedToday(t, s.store); used.Calls != 2 || used.Credits != 4*policy.Credit {
		t.Errorf("the ledger has %+v", used)
	}
}
