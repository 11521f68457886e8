package direct

import (
	"maps"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/base/rawjson"
)

// hopsJSON gives the status line and headers of each response, in FourA's shape.
func (v *visit) hopsJSON() rawjson.Value {
	hops := make([]rawjson.Value, len(v.hops))
	for i, hop := range v.hops {
		result := rawjson.Object{
			{Name: "version", Value: rawjson.String(strings.Replace(hop.proto, "HTTP/2.0", "HTTP/2", 1))},
			{Name: "code", Value: rawjson.Int(hop.status)},
			{Name: "reason", Value: rawjson.String(strings.TrimSpace(strings.TrimPrefix(hop.statusLine, strconv.Itoa(hop.status))))},
		}
		members := headersJSON(hop.header)
		members.Set("result", result.Value())
		hops[i] = members.Value()
	}
	return rawjson.Array(hops...)
}

// headersJSON gives each header under its lower-case name, as an array if it is repeated.
func headersJSON(header http.Header) rawjson.Object {
	members := make(rawjson.Object, 0, len(header)+1)
	for _, name := range slices.Sorted(maps.Keys(header)) {
		values := make([]rawjson.Value, len(header[name]))
		for i, value := range header[name] {
			values[i] = rawjson.String(value)
		}
		if len(values) != 1 {
			values = []rawjson.Value{rawjson.Array(values...)}
		}
		members = append(members, rawjson.Member{Name: strings.ToLower(name), Value: values[0]})
	}
	return members
}
