package harness

import (
	"context"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"strings"

	"github.com/aws/aws-lambda-go/events"
)

// FunctionHost is the host of the Function URL in the events folder.
const FunctionHost = "abcdefghijklmnopqrstuvwxyz012345.lambda-url.us-east-1.on.aws"

// FunctionURL plays AWS's part: it turns each request into an event for a function to answer.
type FunctionURL func(ctx context.Context, event []byte) ([]byte, error)

// RoundTrip implements http.RoundTripper.
func (invoke FunctionURL) RoundTrip(r *http.Request) (*http.Response, error) {
	event := events.LambdaFunctionURLRequest{Version: "2.0", RawPath: r.URL.EscapedPath(), RawQueryString: r.URL.RawQuery,
		Headers: map[string]string{"host": r.Host}}
	event.RequestContext.DomainName, event.RequestContext.HTTP.Method, event.RequestContext.HTTP.Path = r.Host, r.Method, r.URL.Path
	for name, values := range r.Header {
		event.Headers[strings.ToLower(name)] = strings.Join(values, ",")
	}
	delete(event.Headers, "cookie")
	for _, cookie := range r.Cookies() {
		event.Cookies = append(event.Cookies, cookie.String())
	}
	if r.Body != nil {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			return nil, err
		}
		event.Body = string(body)
		// A Function URL encodes what is not text, and that includes forms.
		if strings.Contains(r.Header.Get("Content-Type"), "x-www-form-urlencoded") {
			event.Body, event.IsBase64Encoded = base64.StdEncoding.EncodeToString(body), true
		}
	}
	text, err := json.Marshal(event)
	if err != nil {
		return nil, err
	}
	ctx, cancel := context.WithCancel(r.Context())
	defer cancel()
	if text, err = invoke(ctx, text); err != nil {
		return nil, err
	}
	var reply events.LambdaFunctionURLResponse
	if err := json.Unmarshal(text, &reply); err != nil || reply.StatusCode == 0 || len(text) > 6_291_556 {
		return nil, fmt.Errorf("the function gave %d bytes that are no reply: %.300s", len(text), text)
	}
	var body io.Reader = strings.NewReader(reply.Body)
	if reply.IsBase64Encoded {
		body = base64.NewDecoder(base64.StdEncoding, body)
	}
	response := &http.Response{StatusCode: reply.StatusCode, Header: http.Header{}, Body: io.NopCloser(body)}
	for _, cookie := range reply.Cookies {
		response.Header.Add("Set-Cookie", cookie)
	}
	for name, value := range reply.Headers {
		if strings.EqualFold(name, "WWW-Authenticate") {
			name = "x-amzn-Remapped-www-authenticate"
		}
		response.Header.Set(name, value)
	}
	return response, nil
}

// ServeHTTP lets real clients reach the function.
func (invoke FunctionURL) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	response, err := invoke.RoundTrip(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadGateway)
		return
	}
	defer response.Body.Close()
	maps.Copy(w.Header(), response.Header)
	w.WriteHeader(response.StatusCode)
	_, _ = io.Copy(w, response.Body)
}
