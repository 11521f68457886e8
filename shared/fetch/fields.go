package fetch

import "foura-mcp/shared/base/rawjson"

// A StatusLine is the first line of a response.
type StatusLine struct {
	Version string `json:"version"`
	Code    int    `json:"code"`
	Reason  string `json:"reason"`
}

// An AttemptReport counts a rotation's attempts by how they failed.
type AttemptReport struct {
	Total           int      `json:"total"`
	NoResponse      int      `json:"noResponse"`
	Defense         int      `json:"defense"`
	ContentRejected int      `json:"contentRejected"`
	StatusRejected  int      `json:"statusRejected"`
	Other           int      `json:"other"`
	Vendors         []string `json:"vendors"`
	Summary         string   `json:"summary"`
}

// WasRejected tells a rotation that the site turned away from one that never reached it.
func (r AttemptReport) WasRejected() bool {
	return max(r.Defense, r.ContentRejected, r.StatusRejected) > 0
}

// Fields are what a caller gets of the reply besides its body and its failure:
// FourA's own JSON, or the built-in engine's reply in that shape.
func (r *Reply) Fields() rawjson.Object {
	if r.API.Status != 0 {
		return r.API.Fields
	}
	var fields, session rawjson.Object
	fields.SetIf(!r.NoStatus, "status", r.Status)
	fields.Set("headers", hopsJSON(r.Hops))
	fields.SetIf(r.Seconds != nil, "total_time", r.Seconds)
	visit := &fields
	if r.Rung != "" {
		visit = &session // Auto keeps these together.
	}
	session.SetText("proxy", r.SessionExit)
	visit.Set("cookies", r.Cookies)
	visit.SetText("userAgent", r.UserAgent)
	fields.SetIf(r.Challenged, "defense", defense{Vendor: r.Vendor})
	fields.SetText("proxy", r.Exit)
	fields.SetIf(r.RotationSeconds != nil, "total", r.RotationSeconds)
	fields.SetText("exitClass", r.ExitClass)
	fields.SetText("exitCountry", r.ExitCountry)
	fields.SetIf(r.Report.Summary != "", "attemptReport", r.Report)
	fields.SetIf(r.WantedCountries != nil, "details", map[string][]string{"exitCountries": r.WantedCountries})
	fields.SetIf(r.Rung != "", "meta", autoMeta{Rung: r.Rung, Attempts: r.Attempts})
	fields.SetIf(r.Rung == "fail", "attempts", r.Attempts)
	fields.SetIf(session != nil, "session", session.Value())
	return fields
}

type defense struct {
	Solved bool   `json:"solved"`
	Vendor string `json:"vendor"`
}

type autoMeta struct {
	Rung     string `json:"rung"`
	Solved   bool   `json:"solved"`
	Attempts int    `json:"attempts"`
	Credits  int    `json:"credits"`
}

// hopsJSON gives an object for each response, in which a repeated header is an array. A browser's one stands alone.
func hopsJSON(hops []Hop) rawjson.Value {
	if hops == nil {
		return nil
	}
	objects := make([]rawjson.Value, len(hops))
	for i, hop := range hops {
		var members rawjson.Object
		for _, header := range hop.Headers {
			value := rawjson.Of(header.Values)
			if len(header.Values) == 1 {
				value = rawjson.String(header.Values[0])
			}
			members = append(members, rawjson.Member{Name: header.Name, Value: value})
		}
		if hop.Line == nil {
			return members.Value()
		}
		members.Set("result", rawjson.Of(hop.Line))
		objects[i] = members.Value()
	}
	return rawjson.Array(objects...)
}
