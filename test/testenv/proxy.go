package testenv

import (
	"bytes"
	"io"
	"net/http"
)

// BodyFirst has a reverse proxy read a request's whole body before it forwards any. Otherwise the server may close
// that body, as the reply begins, while the proxy is still looking for its end. The proxy then cuts the reply short.
func BodyFirst(proxy http.Handler) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		if err != nil {
			http.Error(w, err.Error(), http.StatusBadRequest)
			return
		}
		r.Body = io.NopCloser(bytes.NewReader(body))
		proxy.ServeHTTP(w, r)
	})
}
