package office

import (
	"errors"
	"strings"

	"foura-mcp/shared/convert/document"
)

// readBook reads an EPUB file: the pages of its spine, in order.
func (c *conversion) readBook() {
	c.ignore = nil
	main := c.tree("META-INF/container.xml").Find("rootfile").Attr("full-path")
	book := c.tree(main)
	about := book.Child("metadata")
	var authors []string
	for creator := range about.Descendants("creator") {
		authors = append(authors, creator.Line())
	}
	c.Properties = document.Properties{
		Title: about.Find("title").Line(), Author: joinNonEmpty(", ", authors...), Language: about.Find("language").Line(),
		Date: dateOf(about.Find("date").Text()), Description: about.Find("description").Line(),
	}
	if book.Child("spine", "itemref") == nil {
		c.fail(errors.New("it lists no pages"))
	}
	if c.options.Format == document.Metadata {
		return
	}

	pages, encrypted := map[string]string{}, map[string]bool{}
	for item := range book.Child("manifest").All("item") {
		kind := item.Attr("media-type")
		if !strings.HasPrefix(kind, "image/") {
			pages[item.Attr("id")] = c.resolve(main, item.Attr("href"))
		}
	}
	// Fonts are often encrypted in a book that is free to read.
	for reference := range c.optionalTree("META-INF/encryption.xml").Descendants("CipherReference") {
		encrypted[c.resolve("", reference.Attr("URI"))] = true
	}
	for item := range book.Child("spine").All("itemref") {
		part := pages[item.Attr("idref")]
		switch {
		case c.stopped():
			return
		case part == "":
			c.pictures++
		case encrypted[part]:
			c.fail(errEncrypted)
		default:
			c.Body.Open("section")
			c.pictures += c.Body.Embed(c.html(part), outsideAddress)
			c.Body.Close()
		}
	}
}

// outsideAddress keeps the address of a link that leaves the file. Of one to another page in it, only the fragment is of use.
func outsideAddress(address string) string {
	address = strings.TrimSpace(address)
	switch scheme, _, _ := strings.Cut(strings.ToLower(address), ":"); scheme {
	case "http", "https", "mailto", "ftp", "tel":
		return address
	}
	_, fragment, found := strings.Cut(address, "#")
	if !found {
		return ""
	}
	return "#" + fragment
}
