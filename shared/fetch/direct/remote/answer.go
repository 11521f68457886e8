package remote

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/url"
	"slices"
	"unicode/utf8"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/fetch/direct"
	"foura-mcp/shared/fetch/direct/chromium"
	"foura-mcp/shared/fetch/netguard"
	"foura-mcp/shared/toolerr"
)

// Chromium has no sandbox in the function, so a page that broke out of it may have written the answer.
// These bound what that can cost the server, far above what a real page gives.
const (
	mostTokens      = 200_000
	bytesPerToken   = 64
	mostScreenshots = 32
	mostNotes       = 64
	longestSentence = 2000
	longestWait     = 60
)

// refusalCodes are those that a browser has cause to give. It cannot speak for the budget or for FourA's account.
var refusalCodes = []toolerr.Code{
	toolerr.SSRFBlocked, toolerr.BadRequest, toolerr.NotFound, toolerr.ServiceDisabled, toolerr.AtCapacity,
	toolerr.ServiceUnavailable, toolerr.UpstreamError, toolerr.UpstreamClientError, toolerr.OutputValidationFailed,
}

func errInvalid(problem string) *toolerr.Error {
	return mayHaveRun(ours(toolerr.OutputValidationFailed, "answered with %s", problem))
}

// readAnswer decodes and checks the function's payload. The result's memory is charged to ctx's Arena.
func readAnswer(ctx context.Context, payload []byte, request *direct.BrowserRequest) (*direct.BrowserResult, error) {
	var a answer
	if err := decode(ctx, payload, &a); err != nil {
		return nil, err
	}
	if a.Version != wireVersion {
		return nil, ours(toolerr.ServiceDisabled, "is of another release than the server").Then(hintSetUp)
	}
	text, err := unpack(ctx, a.Result, maxResultBytes)
	if err != nil {
		return nil, err
	}
	defer memory.From(ctx).Free(text)
	result := new(direct.BrowserResult)
	if err := decode(ctx, text, result); err != nil {
		return nil, err
	}
	if result.Page == nil {
		return result, checkFailure(result)
	}
	if result.Page.Body, err = unpack(ctx, a.Body, direct.MaxPageBytes); err != nil {
		return nil, err
	}
	result.Page.Screenshots = a.Screenshots
	return result, checkPage(ctx, result.Page, request)
}

// decode counts the tokens first, because a few bytes of JSON can stand for a large struct.
func decode(ctx context.Context, text []byte, into any) error {
	arena, kept := memory.From(ctx), 0
	// The decoder keeps a copy of the longest token, and makes a string of it.
	if err := arena.Reserve(ctx, 3*len(text)); err != nil {
		return err
	}
	defer func() { arena.Settle(kept) }()
	tokens, count := json.NewDecoder(bytes.NewReader(text)), 0
	for ; count <= mostTokens; count++ {
		if _, err := tokens.Token(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return errInvalid("something other than JSON")
		}
	}
	if count > mostTokens {
		return errInvalid("too many values")
	}
	if json.Unmarshal(text, into) != nil {
		return errInvalid("JSON of the wrong shape")
	}
	kept = len(text) + count*bytesPerToken
	return nil
}

func unpack(ctx context.Context, p packed, limit int) ([]byte, error) {
	if p.Size < 0 || p.Size > limit {
		return nil, errInvalid("a part that is over the size limit")
	}
	arena := memory.From(ctx)
	if err := arena.Reserve(ctx, p.Size); err != nil {
		return nil, err
	}
	data, err := decoder().DecodeAll(p.Zstd, arena.Buffer(p.Size))
	if err != nil || len(data) != p.Size {
		return nil, errInvalid("a part that cannot be decompressed")
	}
	return data, nil
}

func checkFailure(result *direct.BrowserResult) error {
	result.Failure = chars.Clip(result.Failure, longestSentence)
	given := result.Refusal
	switch {
	case given == nil && result.Failure == "":
		return errInvalid("neither a page nor a failure")
	case given == nil:
		return nil
	case !slices.Contains(refusalCodes, given.Code):
		return errInvalid("an error that is not a browser's")
	}
	refusal := &toolerr.Error{
		Code: given.Code, Source: toolerr.FromServer, Sent: given.Sent || result.Acted,
		Message: chars.Clip(given.Message, longestSentence), Hint: chars.Clip(given.Hint, longestSentence),
	}
	if given.Source == toolerr.FromTarget || given.Source == toolerr.FromRequest {
		refusal.Source = given.Source
	}
	if slices.Contains([]string{toolerr.ReasonTimeout, toolerr.ReasonTooLarge, toolerr.ReasonSiteRule,
		toolerr.ReasonNoSuchHost}, given.Reason) {
		refusal.Reason = given.Reason
	}
	if given.RetryAfter != nil {
		refusal.RetryAfter = new(min(max(*given.RetryAfter, 0), longestWait))
	}
	result.Refusal = refusal
	return nil
}

func checkPage(ctx context.Context, page *chromium.Page, request *direct.BrowserRequest) error {
	isNotJPEG := func(picture []byte) bool { return !bytes.HasPrefix(picture, []byte("\xff\xd8\xff")) }
	switch {
	case page.Status < 0 || page.Status > 999:
		return errInvalid("a status that HTTP does not have")
	case page.Rendered && !utf8.Valid(page.Body):
		return errInvalid("a page that is not UTF-8")
	case len(page.Screenshots) > 0 && request.Screenshot == nil, len(page.Screenshots) > mostScreenshots,
		slices.ContainsFunc(page.Screenshots, isNotJPEG):
		return errInvalid("pictures that are not the screenshot")
	}
	if !request.Session.KeepsPage() {
		page.Saved = nil
	}
	page.Notes = page.Notes[:min(len(page.Notes), mostNotes)]
	for i, note := range page.Notes {
		page.Notes[i] = chars.Clip(note, longestSentence)
	}
	// The function keeps to the site rules itself. This withholds a page if it did not.
	if address, err := url.Parse(page.URL); err == nil && address.Host != "" {
		if refusal, ok := errors.AsType[*toolerr.Error](netguard.CheckSite(ctx, address.Host)); ok {
			refusal.Source = toolerr.FromTarget
			return mayHaveRun(refusal)
		}
	}
	return nil
}
