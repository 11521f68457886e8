// Package exits reads the operator's list of proxies for the built-in engine.
package exits

import (
	"cmp"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

// An Exit is one proxy.
type Exit struct {
	// ID is opaque, and the same wherever the same proxy is configured.
	ID string
	// Country is a two-letter code, or empty if unknown.
	Country string
	// URL has a port and may have a password, so it belongs in no log or result.
	URL *url.URL
}

var defaultPorts = map[string]string{"http": "80", "https": "443", "socks5": "1080", "socks5h": "1080"}

// ParseList reads proxy URLs, each with an optional #CC for its country.
func ParseList(entries []string) ([]Exit, error) {
	var list []Exit
	seen := map[string]int{}
	for i, entry := range entries {
		exit, err := Parse(entry)
		if err != nil {
			return nil, fmt.Errorf("entry %d %w", i+1, err)
		}
		// The id leaves the password out, so that it can neither betray it nor change with it.
		name := exit.Name()
		sum := sha256.Sum256(fmt.Appendf(nil, "%s %d", name, seen[name]))
		seen[name]++
		const nineDigits = 36 * 36 * 36 * 36 * 36 * 36 * 36 * 36
		exit.ID = strings.ToUpper(strconv.FormatUint(nineDigits+binary.BigEndian.Uint64(sum[:])%(35*nineDigits), 36))
		list = append(list, exit)
	}
	return list, nil
}

// Parse reads one proxy URL. Its errors never quote the URL.
func Parse(entry string) (Exit, error) {
	u, err := url.Parse(entry)
	if err != nil || defaultPorts[u.Scheme] == "" || u.Hostname() == "" || strings.Trim(u.Path, "/") != "" || u.RawQuery != "" {
		return Exit{}, errors.New("is not an http://, https:// or socks5:// proxy URL (percent-encode special characters in a password)")
	}
	country := strings.ToUpper(u.Fragment)
	if country != "" && !IsCountry(country) {
		return Exit{}, errors.New("has something other than a two-letter country code after # (write a # in a password as %23)")
	}
	host := net.JoinHostPort(strings.ToLower(u.Hostname()), cmp.Or(u.Port(), defaultPorts[u.Scheme]))
	return Exit{Country: country, URL: &url.URL{Scheme: strings.TrimSuffix(u.Scheme, "h"), User: u.User, Host: host}}, nil
}

// IsCountry reports whether code is two capital letters.
func IsCountry(code string) bool {
	return len(code) == 2 && code[0]-'A' < 26 && code[1]-'A' < 26
}

// Name identifies the proxy without its password.
func (e Exit) Name() string {
	return e.URL.Scheme + "://" + e.URL.User.Username() + "@" + e.URL.Host
}
