// Package officefile builds small office files for tests, from the XML that matters to each.
// Namespaces are left undeclared, since the readers go by local names.
package officefile

import (
	"archive/zip"
	"bytes"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// Parts are the entries of a zip file, by name.
type Parts map[string]string

// Zip packs the parts.
func (p Parts) Zip() string {
	var out bytes.Buffer
	archive := zip.NewWriter(&out)
	add := func(name string) {
		// Starting to compress takes longer than all else in a fuzz test.
		const worthCompressing = 4 << 10
		method := zip.Store
		if len(p[name]) > worthCompressing {
			method = zip.Deflate
		}
		// A Buffer does not fail.
		entry, _ := archive.CreateHeader(&zip.FileHeader{Name: name, Method: method})
		_, _ = entry.Write([]byte(p[name]))
	}
	if p["mimetype"] != "" {
		add("mimetype")
	}
	for _, name := range slices.Sorted(maps.Keys(p)) {
		if name != "mimetype" {
			add(name)
		}
	}
	_ = archive.Close()
	return out.String()
}

// With adds parts, or replaces them.
func (p Parts) With(more Parts) Parts {
	maps.Copy(p, more)
	return p
}

// Relations writes a part's relationships. Each is "kind target", and its target is also its id.
func Relations(relations ...string) string {
	var out strings.Builder
	for _, relation := range relations {
		kind, target, _ := strings.Cut(relation, " ")
		mode := "Internal"
		if kind == "hyperlink" {
			mode = "External"
		}
		fmt.Fprintf(&out, `<Relationship Id="%s" Type="http://example.com/%s" Target="%[1]s" TargetMode="%[3]s"/>`, target, kind, mode)
	}
	return "<Relationships>" + out.String() + "</Relationships>"
}

// Link is an address that each kind of file can link to, by giving it as the id of a relationship.
const Link = "https://example.com/guide"

// The properties of every file.
const (
	Title  = "The mill"
	Author = "The miller"
)

const properties = "<dc:title>" + Title + "</dc:title><dc:creator>" + Author + "</dc:creator>"

func officeOpenXML(main string) Parts {
	return Parts{
		"_rels/.rels":       Relations("officeDocument "+main, "core-properties docProps/core.xml"),
		"docProps/core.xml": "<cp:coreProperties>" + properties + "</cp:coreProperties>",
	}
}

// Word makes a DOCX file. Parts such as word/styles.xml can be added to it.
func Word(body string) Parts {
	return officeOpenXML("word/document.xml").With(Parts{
		"word/document.xml": "<w:document><w:body>" + body + "</w:body></w:document>",
		"word/_rels/document.xml.rels": Relations("hyperlink "+Link, "styles styles.xml", "numbering numbering.xml", "footnotes footnotes.xml",
			"comments comments.xml", "header header1.xml", "footer footer1.xml", "aFChunk chunk.html"),
	})
}

// Slides makes a PPTX file, from each slide's shapes. The names of its parts run against the order of the slides.
func Slides(slides ...string) Parts {
	parts, list := officeOpenXML("ppt/presentation.xml"), ""
	relations := []string{"commentAuthors authors.xml"}
	for i, shapes := range slides {
		name := fmt.Sprintf("slide%d.xml", len(slides)-i)
		list += `<p:sldId id="256" r:id="` + name + `"/>`
		relations = append(relations, "slide "+name)
		parts["ppt/"+name] = "<p:sld><p:cSld><p:spTree>" + shapes + "</p:spTree></p:cSld></p:sld>"
		parts["ppt/_rels/"+name+".rels"] = Relations("hyperlink "+Link, "notesSlide notes-"+name, "comments comments-"+name,
			"chart chart.xml", "diagramData diagram.xml")
	}
	return parts.With(Parts{
		"ppt/presentation.xml":            "<p:presentation><p:sldIdLst>" + list + "</p:sldIdLst></p:presentation>",
		"ppt/_rels/presentation.xml.rels": Relations(relations...),
	})
}

// A Sheet has the attributes that the workbook lists it with, and its content.
type Sheet struct{ Attributes, Content string }

// Workbook makes an XLSX file. Parts such as xl/strings.xml and xl/styles.xml can be added to it.
func Workbook(sheets ...Sheet) Parts {
	parts, list := officeOpenXML("xl/workbook.xml"), ""
	relations := []string{"sharedStrings strings.xml", "styles /xl/styles.xml"}
	for i, sheet := range sheets {
		name := fmt.Sprintf("sheet%d.xml", i+1)
		list += "<sheet " + sheet.Attributes + ` r:id="` + name + `"/>`
		relations = append(relations, "worksheet "+name)
		parts["xl/"+name] = "<worksheet>" + sheet.Content + "</worksheet>"
		parts["xl/_rels/"+name+".rels"] = Relations("hyperlink "+Link, "comments comments-"+name)
	}
	return parts.With(Parts{
		"xl/workbook.xml":            "<workbook><sheets>" + list + "</sheets></workbook>",
		"xl/_rels/workbook.xml.rels": Relations(relations...),
	})
}

// Book makes an EPUB file, from the body of each chapter.
func Book(chapters ...string) Parts {
	parts := Parts{
		"mimetype":               "application/epub+zip",
		"META-INF/container.xml": `<container><rootfiles><rootfile full-path="book/book.opf"/></rootfiles></container>`,
	}
	var manifest, spine string
	for i, body := range chapters {
		parts[fmt.Sprintf("book/part %d.xhtml", i+1)] = "<html><head><title/></head><body>" + body + "</body></html>"
		manifest = fmt.Sprintf(`<item id="c%d" href="part%%20%[1]d.xhtml"/>`, i+1) + manifest
		spine += fmt.Sprintf(`<itemref idref="c%d"/>`, i+1)
	}
	parts["book/book.opf"] = "<package><metadata>" + properties + "</metadata><manifest>" + manifest + "</manifest><spine>" + spine + "</spine></package>"
	return parts
}

// OpenDocument makes a file whose kind is text, presentation or spreadsheet.
func OpenDocument(kind, styles, body string) Parts {
	return Parts{
		"mimetype": "application/vnd.oasis.opendocument." + kind,
		"meta.xml": "<office:document-meta><office:meta>" + properties + "</office:meta></office:document-meta>",
		"content.xml": "<office:document-content><office:automatic-styles>" + styles + "</office:automatic-styles><office:body><office:" + kind + ">" +
			body + "</office:" + kind + "></office:body></office:document-content>",
	}
}
