package server

import (
	"net/http"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
)

// A protocol is a version of MCP. Versions are dates, so they sort as text. The zero value is a
// client that names none, which the specification says to take for 2025-03-26.
type protocol string

// The versions that matter by name.
const (
	statelessEra    protocol = "2026-07-28"
	firstOptionalID protocol = "2025-11-25"
	firstWithLinks  protocol = "2025-06-18"
	lastWithBatch   protocol = "2025-03-26"
	oldestInSDK     protocol = "2024-11-05"
	oldestProtocol  protocol = "2024-10-07"
)

var protocolVersions = []string{
	string(statelessEra), string(firstOptionalID), string(firstWithLinks), string(lastWithBatch), string(oldestInSDK), string(oldestProtocol),
}

// JSON-RPC error codes.
const (
	codeParse              = -32700
	codeInvalidRequest     = -32600
	codeMethodNotFound     = -32601
	codeInvalidParams      = -32602
	codeInternal           = -32603
	codeRefused            = -32000
	codeUnauthorized       = -32001
	codeResourceNotFound   = -32002
	codeUnsupportedVersion = -32022
)

// longestEcho limits the characters of a request that an error repeats.
const longestEcho = 256

func protocolOf(r *http.Request) protocol {
	return protocol(strings.Join(r.Header["Mcp-Protocol-Version"], ", "))
}

func (p protocol) isSupported() bool { return p == "" || slices.Contains(protocolVersions, string(p)) }

// statusFor is the HTTP status of a method's error. Only the stateless era tells them apart.
func (p protocol) statusFor(code int) int {
	switch {
	case p != statelessEra || code == codeInternal:
		return http.StatusOK
	case code == codeMethodNotFound:
		return http.StatusNotFound
	}
	return http.StatusBadRequest
}

func (p protocol) missingResourceCode() int {
	if p == statelessEra {
		return codeInvalidParams
	}
	return codeResourceNotFound
}

// failure frames an error. If the request's id is not known, newer versions leave it out, and older ones make it null.
func (p protocol) failure(status int, id rawjson.Value, code int, message string, data rawjson.Object) reply {
	if id == nil && p < firstOptionalID {
		id = rawjson.Value("null")
	}
	return respond(status, id, "error", errorObject(code, message, data))
}

func (p protocol) invalidRequest(id rawjson.Value, why string) reply {
	return p.failure(http.StatusBadRequest, id, codeInvalidRequest, "Invalid request: "+why, nil)
}

func (p protocol) unsupported(id rawjson.Value) reply {
	requested := chars.Clip(string(p), longestEcho)
	// FourA's error document fixes this sentence, which predates the stateless era.
	message := "Unsupported MCP-Protocol-Version: " + requested + ". Supported: " + strings.Join(protocolVersions[1:], ", ") + "."
	data := rawjson.Object{{Name: "supported", Value: rawjson.Of(protocolVersions)}, {Name: "requested", Value: rawjson.String(requested)}}
	return statelessEra.failure(http.StatusBadRequest, id, codeUnsupportedVersion, message, data)
}
