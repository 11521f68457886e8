package oauth

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"path"
	"slices"
	"strings"
	"time"

	"foura-mcp/shared/base/version"
)

const documentTimeout = 5 * time.Second

func isDocumentURL(id string) bool {
	u, ok := parseAbsolute(id)
	return ok && u.Scheme == "https" && u.Hostname() != "" && len(u.Path) > 1 && path.Clean(u.Path) == strings.TrimSuffix(u.Path, "/")
}

// fetchDocument reads a client ID metadata document. It follows no redirect.
func (s *Server) fetchDocument(ctx context.Context, address string) (client, error) {
	ctx, cancel := context.WithTimeout(ctx, documentTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, address, nil)
	if err != nil {
		return client{}, errors.New("its address is not valid")
	}
	request.Header.Set("Accept", "application/json")
	request.Header.Set("User-Agent", version.Name+"/"+version.Number)
	response, err := s.config.Guarded.RoundTrip(request)
	if err != nil {
		return client{}, err
	}
	defer response.Body.Close()

	var document struct {
		ID        string   `json:"client_id"`
		Name      string   `json:"client_name"`
		Redirects []string `json:"redirect_uris"`
		// ChatGPT prefers a method that needs a key, but supports none too.
		PreferredMethod string   `json:"token_endpoint_auth_method"`
		Methods         []string `json:"token_endpoint_auth_methods_supported"`
	}
	switch {
	case response.StatusCode != http.StatusOK:
		return client{}, fmt.Errorf("its host answered with status %d", response.StatusCode)
	case json.NewDecoder(io.LimitReader(response.Body, maxBodyBytes)).Decode(&document) != nil:
		return client{}, errors.New("it is not a JSON object of at most 64 KiB")
	case document.ID != address:
		return client{}, errors.New("its client_id is not its own address")
	case document.PreferredMethod != "" && !slices.Contains(append(document.Methods, document.PreferredMethod), publicClient):
		return client{}, errors.New("it does not offer the authentication method none")
	}
	return client{Name: plainName(document.Name), Redirects: document.Redirects}, nil
}
