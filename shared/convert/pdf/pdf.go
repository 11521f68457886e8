// Package pdf reads the text of a PDF within fixed limits of time and memory.
//
// It stands in for the PDF libraries, which trust a file's counts and references: a few hundred
// bytes can make them loop for ever or end the process in a way that cannot be recovered.
package pdf

import (
	"bytes"
	"context"
	"errors"
	"strings"
	"time"
)

// Document is what a PDF says.
type Document struct {
	Text                             string
	Title, Author, Subject, Language string
	// Created is a date in the form 2006-01-02.
	Created string
	Pages   int
	// Links are the targets of its links, in order.
	Links []string
}

var (
	errNotPDF     = errors.New("not a PDF")
	errNoPages    = errors.New("the PDF is damaged: it has no pages")
	errNoText     = errors.New("the PDF has no text: it may be a scan")
	errUnmapped   = errors.New("the PDF's fonts do not say which characters they draw")
	errEncrypted  = errors.New("the PDF is encrypted and needs a password")
	errTooComplex = errors.New("the PDF is too large or complex to read")
)

// Read gives a document's text, or the reason why there is none.
func Read(ctx context.Context, source []byte) (Document, error) {
	const latestHeader = 1024
	start := bytes.Index(source[:min(len(source), latestHeader)], []byte("%PDF-"))
	if start < 0 {
		return Document{}, errNotPDF
	}
	f := open(ctx, source[start:])
	catalog, info := f.dict(f.trailer.get("Root")), f.dict(f.trailer.get("Info"))
	doc := Document{
		Title:    f.text(info.get("Title")),
		Author:   f.text(info.get("Author")),
		Subject:  f.text(info.get("Subject")),
		Language: f.text(catalog.get("Lang")),
		Created:  isoDate(f.text(info.get("CreationDate"))),
	}
	reader := newTextReader(f)
	f.eachPage(catalog, func(page, resources *dict) {
		doc.Pages++
		reader.readPage(page, resources)
		doc.Links = append(doc.Links, f.links(page)...)
	})
	doc.Text = string(reader.out)
	switch {
	case f.err != nil:
		return Document{}, f.err
	case doc.Pages == 0:
		return Document{}, errNoPages
	case reader.unmapped > reader.mapped:
		return Document{}, errUnmapped
	case doc.Text == "" && f.undecoded != nil:
		return Document{}, f.undecoded
	case doc.Text == "":
		return Document{}, errNoText
	}
	return doc, nil
}

// eachPage visits each page once, whatever the tree's counts claim and wherever its branches lead.
func (f *file) eachPage(catalog *dict, visit func(page, resources *dict)) {
	seen := map[*dict]bool{}
	var descend func(node, resources *dict, depth int)
	descend = func(node, resources *dict, depth int) {
		if node == nil || seen[node] || depth > maxNesting {
			return
		}
		seen[node] = true
		resources = f.resources(node, resources)
		if node.get("Kids") == nil {
			visit(node, resources)
		}
		for _, kid := range f.array(node.get("Kids")) {
			descend(f.dict(kid), resources, depth+1)
		}
	}
	descend(f.dict(catalog.get("Pages")), nil, 0)
}

func (f *file) resources(owner, inherited *dict) *dict {
	if own := f.dict(owner.get("Resources")); own != nil {
		return own
	}
	return inherited
}

func (f *file) links(page *dict) []string {
	var targets []string
	for _, annotation := range f.array(page.get("Annots")) {
		action := f.dict(f.dict(annotation).get("A"))
		if target := f.text(action.get("URI")); target != "" {
			targets = append(targets, target)
		}
	}
	return targets
}

func isoDate(stamp string) string {
	const layout = "20060102"
	stamp = strings.TrimPrefix(stamp, "D:")
	date, err := time.Parse(layout, stamp[:min(len(stamp), len(layout))])
	if err != nil {
		return ""
	}
	return date.Format(time.DateOnly)
}
