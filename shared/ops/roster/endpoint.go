package roster

import (
	"context"
	"errors"

	"foura-mcp/shared/auth/oauth"
	"foura-mcp/shared/store/state"
)

// An Endpoint is where a server is, and how people sign in there. A field that is not known is empty.
type Endpoint struct {
	URL    string     `json:"url"`
	SignIn oauth.Mode `json:"sign_in"`
}

const serveID = "serve"

func (r Roster) endpoints() state.Records[Endpoint] {
	return state.Records[Endpoint]{Store: r.People.Store, Kind: "endpoints"}
}

// Endpoint returns what serve last recorded, since the commands cannot see its flags or variables.
func (r Roster) Endpoint(ctx context.Context) (Endpoint, error) {
	record, err := r.endpoints().Get(ctx, serveID)
	if errors.Is(err, state.ErrNotFound) {
		err = nil
	}
	return record.Value, err
}

// RecordEndpoint writes nothing for a server that has never had sign-in, whose state may be read-only.
func (r Roster) RecordEndpoint(ctx context.Context, endpoint Endpoint) error {
	last, err := r.Endpoint(ctx)
	if err != nil || last == endpoint || last == (Endpoint{}) && endpoint.SignIn == oauth.Off {
		return err
	}
	_, err = r.endpoints().Update(ctx, serveID, func(record *state.Record[Endpoint]) error {
		record.Value = endpoint
		return nil
	})
	return err
}
