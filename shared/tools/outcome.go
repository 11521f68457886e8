package tools

import (
	"strings"

	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
)

// outcome is what a call has come to, before it is presented.
type outcome struct {
	err *toolerr.Error
	// reply is the backend's, or empty.
	reply fetch.Reply
	// own are the fields that we add to the reply's.
	own   rawjson.Object
	notes []string

	// body is what the result carries: the reply's body, a conversion of it, part of either, or nil.
	body *fetch.Body
	// contentType is the target's header.
	contentType string
	// rendition is set once the body has been converted or cut.
	rendition *rendition
	// window is set if body is a part of the rendition.
	window *window
	// stored is where the whole body can be had.
	stored *payload.Payload
	// preview stands in for a body that was stored instead of sent.
	preview []byte
	image   *document.Source

	url       string
	title     string
	status    int
	size      int
	credits   float64
	requestID string
}

func (c *call) take(reply *fetch.Reply, err *toolerr.Error) {
	c.err = err
	if reply == nil {
		return
	}
	c.reply, c.body = *reply, reply.Body
	c.status, c.contentType, c.requestID = reply.Status(), reply.Header("content-type"), reply.RequestID()
	c.own.SetText("request_id", c.requestID)
	if c.body != nil {
		c.size = c.body.Size()
	}
}

func (o *outcome) setCredits(credits float64) {
	o.credits = credits
	o.own.Set("credits", rawjson.Float(credits))
}

func (o *outcome) addNote(note string) {
	if note != "" {
		o.notes = append(o.notes, note)
	}
}

func (o *outcome) note() string { return strings.Join(o.notes, " ") }

func (o *outcome) loggedStatus() int {
	if o.err != nil && o.err.Status != 0 {
		return o.err.Status
	}
	return o.status
}

// finalURL is the page's address after redirects.
func (c *call) finalURL() string {
	if c.url == "" {
		c.url = c.reply.FinalURL(c.upstream.Request.Target().URL)
	}
	return c.url
}
