package chromium

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/cdproto/storage"

	"foura-mcp/shared/fetch"
)

// Cookie is a browser cookie.
type Cookie = fetch.Cookie

func (t *tab) setCookies(ctx context.Context, origin string, cookies []Cookie) error {
	if len(cookies) == 0 {
		return nil
	}
	params := storage.SetCookiesParams{BrowserContextID: t.contextID}
	for _, c := range cookies {
		param := &network.CookieParam{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: cmp.Or(c.Path, "/"),
			Expires:  cdp.TimeSinceEpoch(max(c.Expires, 0)),
			HTTPOnly: c.HTTPOnly,
			// Chromium refuses these names on any other cookie.
			Secure:   c.Secure || strings.HasPrefix(c.Name, "__Secure-") || strings.HasPrefix(c.Name, "__Host-"),
			SameSite: network.CookieSameSite(c.SameSite),
		}
		if c.Domain == "" {
			param.URL = origin
		}
		params.Cookies = append(params.Cookies, param)
	}
	err := send(ctx, t.browser, storage.SetCookies, params)
	if isRefusal(err) {
		return fmt.Errorf("%w: %w", ErrBadCookie, err)
	}
	return err
}

func (t *tab) cookies(ctx context.Context) ([]Cookie, error) {
	jar, err := cdp.Call(ctx, t.browser, storage.GetCookies, storage.GetCookiesParams{BrowserContextID: t.contextID})
	if err != nil {
		return nil, err
	}
	cookies := make([]Cookie, len(jar.Cookies))
	for i, c := range jar.Cookies {
		cookies[i] = Cookie{
			Name: c.Name, Value: c.Value, Domain: c.Domain, Path: c.Path, Expires: c.Expires, Size: int(c.Size),
			HTTPOnly: c.HTTPOnly, Secure: c.Secure, Session: c.Session, SameSite: string(c.SameSite),
		}
	}
	return cookies, nil
}
