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

// decide says what becomes of a paused request. A command that fails here is for a
// request that has ended, which progress hears of.
func (t *tab) decide(ctx context.Context, w *window, paused *fetch.EventRequestPaused) {
	next := fetch.ContinueRequestParams{RequestID: paused.RequestID}
	switch {
	case paused.ResponseErrorReason != "":
	case paused.ResponseStatusCode == 0:
		// Chromium forgets these at a redirect and pauses again, so every hop is judged anew.
		if len(t.header) > 0 && staysOn(t.origin, paused.Request.URL) {
			next.Headers = headerEntries(withCallers(headerFromObject(paused.Request.Headers), t.header))
		}
	case paused.FrameID == w.mainFrame && paused.ResourceType == network.ResourceTypeDocument:
		if t.takeDocument(ctx, w, paused) {
			return
		}
	}
	_ = send(ctx, w.page, fetch.ContinueRequest, next)
}

// takeDocument records the main response, and reports whether it took the body away from
// Chromium, which would download it or wrap it in a viewer.
func (t *tab) takeDocument(ctx context.Context, w *window, paused *fetch.EventRequestPaused) bool {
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

	body, err := t.readBody(ctx, w, paused.RequestID)
	if err == nil && t.cutShort(paused.Request.URL, response.Header, body) {
		err = io.ErrUnexpectedEOF
	}
	switch {
	case err != nil:
		w.progress.update(paused.NetworkID, func(doc *document) { w.progress.abortWithCause(doc, err) })
	case contentType == "" && !download && isHTML(http.DetectContentType(body)):
		_ = send(ctx, w.page, fetch.FulfillRequest, fetch.FulfillRequestParams{
			RequestID:    paused.RequestID,
			ResponseCode: paused.ResponseStatusCode,
			ResponseHeaders: append(paused.ResponseHeaders,
				&fetch.HeaderEntry{Name: "Content-Type", Value: "text/html"}),
			Body: body,
		})
	default:
		w.progress.update(paused.NetworkID, func(doc *document) {
			doc.response.Body, doc.final, doc.isFile, doc.mayBeCut = body, true, true, mayBeCut(response)
		})
		// Chromium holds back commands for the page until the navigation ends.
		_ = send(ctx, w.page, fetch.FailRequest,
			fetch.FailRequestParams{RequestID: paused.RequestID, ErrorReason: network.ErrorReasonAborted})
	}
	return true
}

func (t *tab) readBody(ctx context.Context, w *window, id fetch.RequestID) ([]byte, error) {
	taken, err := cdp.Call(ctx, w.page, fetch.TakeResponseBodyAsStream,
		fetch.TakeResponseBodyAsStreamParams{RequestID: id})
	if err != nil {
		return nil, err
	}
	var body []byte
	for {
		chunk, err := cdp.Call(ctx, w.page, cdpio.Read, cdpio.ReadParams{Handle: taken.Stream, Size: 1 << 20})
		if err != nil {
			return nil, err
		}
		if body = append(body, chunk.Data...); len(body) > t.maxBytes {
			return nil, ErrTooLarge
		}
		if chunk.EOF {
			return body, nil
		}
	}
}

// cutShort looks for signs of a broken transfer, which Chromium's stream ends like a whole one.
func (t *tab) cutShort(url string, header http.Header, body []byte) bool {
	promised, _ := strconv.Atoi(header.Get("Content-Length"))
	return t.relay.CauseOf(url) != nil || header.Get("Content-Encoding") == "" && len(body) < promised
}

const noteMayBeCut = "The browser cannot tell whether all of this file arrived. " +
	"To be sure, read its address with foura_read."

// mayBeCut reports whether cutShort is blind to a file: the relay cannot see into a tunnel, and no length tells either.
func mayBeCut(file Page) bool {
	hasLength := file.Header.Get("Content-Length") != "" && file.Header.Get("Content-Encoding") == ""
	return !hasLength && strings.HasPrefix(file.URL, "https:")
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
