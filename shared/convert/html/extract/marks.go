package extract

import "foura-mcp/shared/convert/html/dom"

const (
	// boilerplate is what surrounds the content on every page of a site.
	boilerplate = dom.FirstFreeMark << iota
	// discussion is the readers' comments: an appendix to an article, but all of a forum.
	discussion
	// aside is what a page sets beside its running text: captions, bylines, teasers.
	aside
	// suspect goes with a mark that rests on a name alone, until what the node holds has been weighed.
	suspect
	// disclosure marks the panel of a tab or an accordion, and the button that opens it.
	disclosure
	// dispensable text is elsewhere too, on this page or on others of its site, so its loss needs no note.
	dispensable
)

const unseen = dom.Unreadable | dom.Hidden

// The shares of a whole that the rules speak of.
const much, most, clearlyMost, fourFifths, nearlyAll = 0.25, 0.5, 0.6, 0.8, 0.9
