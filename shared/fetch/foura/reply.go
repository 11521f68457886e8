package foura

import (
	"bytes"
	"cmp"
	"net/http"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/toolerr"
)

// ReplyOf starts a reply with what the API's status and headers say.
func ReplyOf(status int, header http.Header) *fetch.Reply {
	reply := &fetch.Reply{Code: header.Get("X-Foura-Limit"), API: fetch.APIResponse{
		Status: status, RequestID: header.Get("X-Foura-Request-Id"), ExitClass: header.Get("X-Foura-Exit-Class"),
		RetryAfter: toolerr.ParseRetryAfter(header.Get("Retry-After")),
	}}
	reply.API.Credits, reply.API.HasCredits = rawjson.ParseFloat(header.Get("X-Foura-Credits"))
	return reply
}

// ReadJSON completes it with the API's answer to a call. The reply takes over text, a buffer of the Arena's.
func ReadJSON(arena *memory.Arena, reply *fetch.Reply, text []byte, call *fetch.Call) {
	_, fields, err := rawjson.Parse(text)
	name := call.Service.BodyField()
	body := fields.Get(name)
	fields.Set(name, nil)
	if reply.API.Status != http.StatusOK {
		body = withoutKey(body, call.Key)
	}
	for i, field := range fields {
		fields[i].Value = withoutKey(field.Value, call.Key)
	}
	switch {
	case body == nil:
	case call.Request.Target().ReturnBuffer:
		reply.Body = fetch.BufferBody(arena, body)
	default:
		reply.Body = fetch.JSONBody(arena, body)
	}
	// A Buffer's JSON takes four times the room of its bytes, and is needed only to pass a forwarded call's reply on.
	if call.Wire == nil && reply.Body != nil && reply.Body.IsBuffer() {
		reply.Body, fields = fetch.BytesBody(reply.Body.Bytes()), fields.Value().Members()
		arena.Free(text)
	}
	reply.API.Fields, reply.API.Malformed = fields, err
	readFields(reply, fields)
}

// readFields takes what the server acts on. Any field may be missing or oddly typed, and then counts as zero.
func readFields(r *fetch.Reply, fields rawjson.Object) {
	field := fields.Get
	r.Status, r.NoStatus = smallNumber(field("status")), field("status") == nil
	r.Hops = readHops(field("headers"))
	r.Challenged = string(field("defense").Get("solved")) == "false"
	r.API.ReportsLoad = field("current").Kind() != rawjson.KindNull

	r.Failure = cmp.Or(field("error").Text(), field("error").Get("message").Text())
	r.Code = cmp.Or(planLimit(field("reason").Text()), planLimit(r.Code), field("code").Text())
	r.RetryAfter = cmp.Or(toolerr.ParseRetryAfter(field("retryAfter").Scalar()),
		toolerr.ParseRetryAfter(field("retry_after_seconds").Scalar()))
	report := field("attemptReport").Members().Get
	r.Report = fetch.AttemptReport{
		Defense: smallNumber(report("defense")), ContentRejected: smallNumber(report("contentRejected")),
		StatusRejected: smallNumber(report("statusRejected")), Summary: report("summary").Text(),
	}

	session := field("session").Members()
	visit := append(session, fields...).Get
	r.Cookies, r.UserAgent = visit("cookies"), visit("userAgent").Text()
	r.Exit, r.SessionExit = field("proxy").Text(), session.Get("proxy").Text()
	r.ExitCountry, r.ExitClass = field("exitCountry").Text(), field("exitClass").Text()
	r.Rung = field("meta").Get("rung").Text()
	if seconds, ok := field("total_time").Float(); ok {
		r.Seconds = &seconds
	}
}

func smallNumber(value rawjson.Value) int {
	n, _ := value.Float()
	return int(max(0, min(n, 999)))
}

func planLimit(name string) string {
	if !toolerr.Code(name).IsPlanLimit() {
		return ""
	}
	return name
}

// readHops takes an object for each response, or a browser's single one.
func readHops(headers rawjson.Value) (hops []fetch.Hop) {
	objects := headers.Elements()
	if headers.Kind() == rawjson.KindObject {
		objects = []rawjson.Value{headers}
	}
	for _, object := range objects {
		var hop fetch.Hop
		for _, member := range object.Members() {
			if member.Name == "result" && member.Value.Kind() == rawjson.KindObject {
				code, _ := member.Value.Get("code").Float()
				hop.Line = &fetch.StatusLine{Code: int(code)}
			}
			header := fetch.Header{Name: member.Name}
			for _, value := range append(member.Value.Elements(), member.Value) {
				if value.Kind() == rawjson.KindString {
					header.Values = append(header.Values, value.Text())
				}
			}
			hop.Headers = append(hop.Headers, header)
		}
		hops = append(hops, hop)
	}
	return hops
}

// withoutKey hides the key where the API quotes it, since callers must not learn it.
func withoutKey(value rawjson.Value, key string) rawjson.Value {
	const shortestKey = 8 // Anything shorter is no real key, and would match ordinary text.
	if len(key) < shortestKey || !bytes.Contains(value, []byte(key)) {
		return value
	}
	hidden, err := rawjson.Validate(bytes.ReplaceAll(value, []byte(key), []byte("[key]")))
	if err != nil {
		return rawjson.String("[key]")
	}
	return hidden
}
