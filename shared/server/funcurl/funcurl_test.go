package funcurl

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/aws/aws-lambda-go/events"

	"foura-mcp/shared/base/calllog"
)

const get = `{"rawPath":"/","requestContext":{"http":{"method":"GET"}}}`

func invoke(ctx context.Context, t *testing.T, event string, handler http.HandlerFunc) (reply events.LambdaFunctionURLResponse, log string) {
	t.Helper()
	var logged strings.Builder
	text, err := Handler{HTTP: handler, Log: calllog.NewText(&logged)}.Invoke(ctx, []byte(event))
	if err != nil || json.Unmarshal(text, &reply) != nil || reply.StatusCode == 0 || len(text) > MaxReplyBytes {
		t.Fatalf("got %d bytes, %.200s, %v", len(text), text, err)
	}
	return reply, logged.String()
}

func echo(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Content-Type", "application/json")
	body, err := io.ReadAll(r.Body)
	fmt.Fprintf(w, "%q", []string{r.Method, r.Host, r.URL.Path, strings.Join(r.Header["Origin"], "|"), string(body), fmt.Sprint(err != nil)})
}

func TestTheRequestArrivesAsSent(t *testing.T) {
	const post = `"requestContext":{"domainName":"fn.test","http":{"method":"POST"}}`
	for event, want := range map[string]string{
		`{"rawPath":"/mcp","headers":{"origin":"https://good,https://bad","host":"other"},"body":"é",` + post + `}`: `["POST" "fn.test" "/mcp" "https://good,https://bad" "é" "false"]`,
		`{"rawPath":"/%zz?","rawQueryString":"key=%\u0001","body":"aGk=","isBase64Encoded":true,` + post + `}`:      `["POST" "fn.test" "/%zz?" "" "hi" "false"]`,
		`{"rawPath":"/mcp","body":"!!!!","isBase64Encoded":true,` + post + `}`:                                      `["POST" "fn.test" "/mcp" "" "" "true"]`,
	} {
		if reply, _ := invoke(t.Context(), t, event, echo); reply.Body != want {
			t.Errorf("got %s, want %s", reply.Body, want)
		}
	}
}

func TestTheQueryCookiesAndBytesGetThrough(t *testing.T) {
	const event = `{"rawPath":"/","rawQueryString":"a=1%2C2&a=3","cookies":["x=1","y=2"],"requestContext":{"http":{"method":"GET"}}}`
	reply, _ := invoke(t.Context(), t, event, func(w http.ResponseWriter, r *http.Request) {
		for _, cookie := range r.Cookies() {
			w.Header().Add("Set-Cookie", cookie.String()+"; Expires=Fri, 01 Jan 2027 00:00:00 GMT")
		}
		fmt.Fprint(w, "\xff\x00", r.URL.Query()["a"])
	})
	body, _ := base64.StdEncoding.DecodeString(reply.Body)
	if string(body) != "\xff\x00[1,2 3]" || !reply.IsBase64Encoded || len(reply.Cookies) != 2 || !strings.HasPrefix(reply.Cookies[1], "y=2;") || len(reply.Headers) > 0 {
		t.Errorf("got %q in %+v", body, reply)
	}
}

func TestAPanicIsA500ThatLogsNoText(t *testing.T) {
	reply, log := invoke(t.Context(), t, get, func(w http.ResponseWriter, _ *http.Request) {
		fmt.Fprint(w, "half")
		panic("s3cret")
	})
	if reply.StatusCode != http.StatusInternalServerError || !json.Valid([]byte(reply.Body)) || !strings.Contains(log, "panic") || strings.Contains(log, "s3cret") {
		t.Errorf("got %+v and %s", reply, log)
	}
}

func TestTheSizeLimitCountsEscapes(t *testing.T) {
	overhead := len(`{"statusCode":200,"headers":{"Content-Type":"application/json"},"isBase64Encoded":false,"body":""}`)
	fits := strings.Repeat(`"`, 1000) + strings.Repeat("x", MaxReplyBytes-overhead-2000)
	for body, want := range map[string]int{fits: 200, fits + "x": 500} {
		if reply, _ := invoke(t.Context(), t, get, func(w http.ResponseWriter, _ *http.Request) {
			w.Header().Set("Content-Type", "application/json")
			fmt.Fprint(w, body)
		}); reply.StatusCode != want {
			t.Errorf("%d bytes: got %d", len(body), reply.StatusCode)
		}
	}
}

func TestTheHandlerStopsBeforeLambdaDoes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		start := time.Now()
		if invoke(ctx, t, get, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }); time.Since(start) != 58*time.Second {
			t.Errorf("it took %v", time.Since(start))
		}
	})
}

func FuzzEvent(f *testing.F) {
	for _, seed := range []string{get, ``, `null`, `[]`, `{"headers":7}`, `{"Records":[]}`, `{"rawPath":"\u0000 #","requestContext":{"domainName":"a b","http":{"method":"G T"}}}`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, event string) {
		if reply, log := invoke(t.Context(), t, event, echo); reply.StatusCode != http.StatusOK && (reply.StatusCode != http.StatusBadRequest || !json.Valid([]byte(reply.Body))) {
			t.Fatalf("got %+v and %s", reply, log)
		}
	})
}
