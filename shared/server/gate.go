package server

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/base/scratch"
	"foura-mcp/shared/config"
	"foura-mcp/shared/tools"
)

const (
	notSetUp = "The server is not set up: "
	// Challenge is the WWW-Authenticate header of a 401.
	Challenge = `Bearer realm="foura-mcp", resource_metadata="https://foura.ai/docs/mcp/server#auth"`
	// The body stands alone, because a Function URL renames that header.
	howToAuthenticate = "The credential is missing or not known here. Send `Authorization: Bearer <token>` or `X-API-Key: <token>`, " +
		"with a client token from this server's operator or its FourA API key."
	longestEcho = 256
)

var tooLarge = fmt.Sprintf("The request is over the limit of %d bytes (256 KiB)", MaxRequestBytes)

// gate runs the HTTP checks, in the order that docs/errors.md gives.
func (s *Server) gate(ctx context.Context, header http.Header, r *http.Request) reply {
	refuse := func(status int, cause, message string) reply {
		s.config.Log.Refusal(ctx, status, cause)
		return failure(status, nil, codeRefused, message, nil)
	}
	settings, err := s.config.Settings.Get(ctx)
	if unreadable, ok := errors.AsType[*config.UnreadableError](err); ok {
		return refuse(http.StatusServiceUnavailable, "settings", notSetUp+unreadable.Summary()+"; its log says why")
	} else if err != nil {
		return refuse(http.StatusServiceUnavailable, "settings", notSetUp+err.Error())
	}
	origin := originOf(r)
	originAllowed := origin != "" && settings.Origins.Allow(origin)
	if originAllowed {
		allowOrigin(header, origin)
	}

	switch {
	case settings.AdmitsNobody():
		return refuse(http.StatusServiceUnavailable, "settings", notSetUp+"it admits nobody: "+s.config.Settings.HowToAdmit())
	case !settings.Hosts.Allow(r.Host):
		return refuse(http.StatusForbidden, "host", "Host "+chars.Clip(config.HostName(r.Host), longestEcho)+" is not in the allowlist")
	case origin != "" && !originAllowed:
		return refuse(http.StatusForbidden, "origin", "Origin "+chars.Clip(origin, longestEcho)+" is not in the allowlist")
	case r.Method == http.MethodOptions:
		allowPreflight(header)
		return reply{status: http.StatusNoContent}
	case r.Method != http.MethodPost:
		// Clients try GET as a matter of course, so this is not logged.
		header.Set("Allow", http.MethodPost)
		return failure(http.StatusMethodNotAllowed, nil, codeRefused, "Method not allowed in stateless mode. Use POST /mcp.", nil)
	}

	text, err := scratch.From(ctx).ReadAll(r.Body, r.ContentLength, MaxRequestBytes)
	if errors.Is(err, scratch.ErrTooLarge) {
		return refuse(http.StatusRequestEntityTooLarge, "size", tooLarge)
	}
	body := parseBody(text, err)
	protocol := strings.Join(r.Header["Mcp-Protocol-Version"], ", ")
	if protocol != "" && !slices.Contains(protocolVersions, protocol) {
		s.config.Log.Refusal(ctx, http.StatusBadRequest, "protocol version")
		return unsupportedVersion(protocol, validID(body.members))
	}
	caller, ok := settings.Admit(r.Header)
	if !ok {
		header.Set("WWW-Authenticate", Challenge)
		s.config.Log.Refusal(ctx, http.StatusUnauthorized, "credential")
		return failure(http.StatusUnauthorized, nil, codeUnauthorized, howToAuthenticate, nil)
	}
	session := tools.Session{Caller: caller, Settings: settings, Limit: s.config.Limit}
	return s.answer(ctx, &exchange{session: session, protocol: protocol, header: r.Header}, body)
}

func originOf(r *http.Request) string { return strings.Join(r.Header["Origin"], ", ") }

func allowOrigin(header http.Header, origin string) {
	header.Set("Access-Control-Allow-Origin", origin)
	header.Set("Access-Control-Expose-Headers", "WWW-Authenticate, Allow")
	header.Set("Vary", "Origin")
}

func allowPreflight(header http.Header) {
	header.Set("Allow", http.MethodPost)
	// GET and DELETE may be sent, so that a page's client can see the 405 that it expects.
	header.Set("Access-Control-Allow-Methods", "POST, GET, DELETE, OPTIONS")
	header.Set("Access-Control-Allow-Headers",
		"Authorization, X-API-Key, Content-Type, Accept, MCP-Protocol-Version, Mcp-Method, Mcp-Name, Mcp-Session-Id, Last-Event-ID")
	header.Set("Access-Control-Max-Age", "7200")
}

// The protocol versions that matter by name.
const (
	statelessEra   = "2026-07-28"
	lastWithBatch  = "2025-03-26"
	oldestInSDK    = "2024-11-05"
	oldestProtocol = "2024-10-07"
)

var protocolVersions = []string{statelessEra, "2025-11-25", "2025-06-18", lastWithBatch, oldestInSDK, oldestProtocol}

func unsupportedVersion(requested string, id rawjson.Value) reply {
	requested = chars.Clip(requested, longestEcho)
	// FourA's error document fixes this sentence, which predates the stateless era.
	message := "Unsupported MCP-Protocol-Version: " + requested + ". Supported: " + strings.Join(protocolVersions[1:], ", ") + "."
	data := rawjson.Object{{Name: "supported", Value: rawjson.Of(protocolVersions)}, {Name: "requested", Value: rawjson.String(requested)}}
	return failure(http.StatusBadRequest, id, codeUnsupportedVersion, message, data)
}
