package chromium

import (
	"context"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/fetch"
	cdpio "github.com/chromedp/cdproto/io"
	"github.com/chromedp/cdproto/network"

	"foura-mcp/shared/base/weburl"
)

// resume decides what becomes of a paused request. A command that fails here is for a
// request that has ended, which progress hears of.
func (v *visit) resume(ctx context.Context, w *window, paused *fetch.EventRequestPaused) {
	next := fetch.ContinueRequestParams{RequestID: paused.RequestID}
	switch {
	case paused.ResponseErrorReason != "":
	case paused.ResponseStatusCode == 0:
		// Chromium forgets these at a redirect and pauses again, so every hop is judged anew.
		if len(v.header) > 0 && staysOn(v.origin, paused.Request.URL) {
			next.Headers = headerEntries(withCallers(headerFromObject(paused.Request.Headers), v.header))
		}
	case paused.FrameID == w.mainFrame && paused.ResourceType == network.ResourceTypeDocument:
		if v.takeDocument(ctx, w, paused) {
			return
		}
	}
	_ = send(ctx, w.page, fetch.ContinueRequest, next)
}

// takeDocument records the main response, and reports whether it took the body away from
// Chromium, which would download it or wrap it in a viewer.
func (v *visit) takeDocument(ctx context.Context, w *window, paused *fetch.EventRequestPaused) bool {
	response := Page{
		URL:       paused.Request.URL + paused.Request.URLFragment,
		Status:    int(paused.ResponseStatusCode),
		Header:    headerFromEntries(paused.ResponseHeaders),
		UserAgent: headerFromObject(paused.Request.Headers).Get("User-Agent"),
	}
	if weburl.IsRedirect(response.Status, response.Header) {
		return false
	}
	w.progress.update(paused.NetworkID, func(doc *document) { doc.response = response })
	contentType := response.Header.Get("Content-Type")
	download := firstToken(response.Header.Get("Content-Disposition")) == "attachment"
	if hasNoContent(response.Status) || isHTML(contentType) && !download {
		return false
	}

	body, err := v.readBody(ctx, w, paused.RequestID)
	if err == nil && v.cutShort(paused.Request.URL, response.Header, body) {
		err = io.ErrUnexpectedEOF
	}
	switch {
	case err != nil:
		w.progress.update(paused.NetworkID, func(doc *document) { w.progress.abortWithCause(doc, err) })
	case contentType == "" && !download && isHTML(http.DetectContentType(body)):
		_ = send(ctx, w.page, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID:       paused.RequestID,
			ResponseCode:    paused.ResponseStatusCode,
			ResponseHeaders: append(paused.ResponseHeaders, &fetch.HeaderEntry{Name: "Content-Type", Value: "text/html"}),
			Body:            body,
		})
	default:
		w.progress.update(paused.NetworkID, func(doc *document) { doc.response.Body, doc.final = body, true })
		// Chromium holds back commands for the page until the navigation ends.
		_ = send(ctx, w.page, fetch.FailRequest, fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
	}
	return true
}

func (v *visit) readBody(ctx context.Context, w *window, id fetch.RequestID) ([]byte, error) {
	taken, err := cdp.Call(ctx, w.page, fetch.TakeResponseBodyAsStream, fetch.TakeResponseBodyAsStreamParams{RequestID: id})
	if err != nil {
		return nil, err
	}
	var body []byte
	for {
		chunk, err := cdp.Call(ctx, w.page, cdpio.Read, cdpio.ReadParams{Handle: taken.Stream, Size: 1 << 20})
		if err != nil {
			return nil, err
		}
		if body = append(body, chunk.Data...); len(body) > v.maxBytes {
			return nil, ErrTooLarge
		}
		if chunk.EOF {
			return body, nil
		}
	}
}

// cutShort looks for signs of a broken transfer, which Chromium's stream ends like a whole one.
func (v *visit) cutShort(url string, header http.Header, body []byte) bool {
	promised, _ := strconv.Atoi(header.Get("Content-Length"))
	return v.tab.relay.CauseOf(url) != nil || header.Get("Content-Encoding") == "" && len(body) < promised
}

func hasNoContent(status int) bool {
	return status == http.StatusNoContent || status == http.StatusResetContent
}

func isHTML(contentType string) bool {
	mediaType := firstToken(contentType)
	return mediaType == "text/html" || mediaType == "application/xhtml+xml"
}

// firstToken is more lenient than mime.ParseMediaType, as browsers are.
func firstToken(value string) string {
	if end := strings.IndexAny(value, ";,"); end >= 0 {
		value = value[:end]
	}
	return strings.ToLower(strings.TrimSpace(value))
}
