package convert

import (
	"errors"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/toolerr"
)

// refusal says why a binary body gives no text. It sends the caller to fetch again only if that can help.
func refusal(source *document.Source, hasConverter bool) *toolerr.Error {
	mayBeReadable := hasConverter || source.Type.IsViewableImage() || source.Type == media.Binary
	if source.Damaged() && mayBeReadable {
		return unsupported("The body is %s, and was fetched as text, which damages it", source.Type.Name()).
			Then("Call foura_read with the original URL, or fetch it again with returnBuffer.")
	}
	bytesHint := "If you need the bytes, read offloaded_resource_uri as a resource."
	if source.Damaged() {
		bytesHint = "If you need the bytes, fetch it with returnBuffer and no format."
	}
	return unsupported("The body is %s, which this server cannot turn into text", source.Type.Name()).Then(noRetryHint + " " + bytesHint)
}

const noRetryHint = "No other tool or option reads it: look for the same content as HTML, PDF, DOCX, XLSX or CSV."

func unsupported(format string, args ...any) *toolerr.Error {
	return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, format, args...).Because(toolerr.ReasonUnsupportedContent)
}

// typed gives a converter's error its code and hint.
func typed(err error) error {
	switch {
	case errors.Is(err, document.ErrNoMatch):
		return toolerr.New(toolerr.NotFound, toolerr.FromRequest, "The selector matches nothing on this page").Because(toolerr.ReasonNoMatch).
			Then("Call foura_read with offloaded_resource_uri as url, and another selector or full_page.")
	case errors.Is(err, document.ErrPageRange):
		return toolerr.Invalid("%v", err).Then("Call foura_read with offloaded_resource_uri as url, and another page_range.")
	case errors.Is(err, document.ErrTooLarge):
		return toolerr.New(toolerr.OutputValidationFailed, toolerr.FromTarget, "%v", err).Because(toolerr.ReasonTooLarge).
			Then("Its source is at offloaded_resource_uri, to be read as a resource or downloaded.")
	case errors.Is(err, document.ErrUnreadable):
		return toolerr.New(toolerr.UpstreamUnknown, toolerr.FromTarget, "%v", err).Because(toolerr.ReasonUnreadableContent).
			Then("Look for another version of the document; the bytes are at offloaded_resource_uri.")
	}
	return err
}
