package legacy

import (
	"fmt"
	"strings"
)

// collect gathers the group's text, and hands it over at the group's end.
func (r *rtfReader) collect(use func(text string)) {
	text := new(strings.Builder)
	r.collected, r.end = text, func() { use(strings.TrimSpace(text.String())) }
}

// divert makes the group a story of its own, and hands that over at the group's end with the one that it stands in.
func (r *rtfReader) divert(use func(outer, own *story)) {
	outer, own, label := r.story, r.newStory(), r.label
	r.story, r.collected, r.table, r.paragraph, r.runStyle, r.label = own, nil, "", paragraphStyle{}, runStyle{}, ""
	r.end = func() {
		r.label = label
		use(outer, own)
	}
}

// startDestination reports whether a word says what its group is.
func (r *rtfReader) startDestination(word string) bool {
	switch word {
	case "fonttbl", "stylesheet", "info", "shpinst":
		r.table = word
	case "title":
		r.collect(func(text string) { r.about.Title = text })
	case "author":
		r.collect(func(text string) { r.about.Author = text })
	case "subject":
		r.collect(func(text string) { r.about.Description = text })
	case "creatim":
		r.end = func() {
			if r.date[0] > 0 {
				r.about.Date = fmt.Sprintf("%04d-%02d-%02d", r.date[0], r.date[1], r.date[2])
			}
		}
	case "atnauthor":
		r.collect(func(text string) { r.author = text })
	case "listtext", "pntext":
		r.collect(func(text string) { r.label = text })
	case "footnote", "annotation":
		r.isEndnote = false
		r.divert(func(outer, own *story) { r.endNote(word, outer, own) })
	case "header", "headerl", "headerr", "headerf", "footer", "footerl", "footerr", "footerf":
		r.divert(func(_, own *story) { r.addMargin(own) })
	case "shptxt":
		r.divert((*story).textBox)
	case "field":
		own := r.story
		own.field(fieldBegin)
		r.end = func() { own.field(fieldEnd) }
	case "fldrslt":
		r.story.field(fieldSeparate)
	case "pict":
		r.table, r.collected, r.description = word, nil, ""
		r.end = func() { r.story.picture(r.description) }
	case "sn":
		r.collect(func(text string) { r.property = text })
	case "sv":
		if r.property == "wzDescription" {
			r.collect(func(text string) { r.description = text })
		}
	case "object":
		r.story.inRun("<object/>")
		r.isSkipped = true
	case "colortbl", "listtable", "listoverridetable", "nonshppict", "shprslt", "nonesttables", "xe", "tc", "pn",
		"ftnsep", "ftnsepc", "aftnsep", "aftnsepc", "filetbl", "revtbl":
		r.isSkipped = true
	case "fldinst", "shppict", "picprop", "nesttableprops":
	default:
		return false
	}
	return true
}

func (r *rtfReader) endNote(word string, outer, own *story) {
	kind, author := "footnote", ""
	if word == "annotation" {
		kind, author = "comment", r.author
	} else if r.isEndnote {
		kind = "endnote"
	}
	r.noteCount++
	r.addNote(kind, r.noteCount, author, own)
	outer.inRun(`<%Reference id="%"/>`, kind, r.noteCount)
}

// characterSets has the code page of each that a font may name.
var characterSets = map[int]int{
	2: 42, 77: 10000, 128: 932, 129: 949, 134: 936, 136: 950, 161: 1253, 162: 1254, 163: 1258, 177: 1255, 178: 1256,
	186: 1257, 204: 1251, 222: 874, 238: 1250,
}

// setProperty reports whether it knows the word. A word without a number has 1.
func (r *rtfReader) setProperty(word string, number int) bool {
	const mostFonts = 10_000
	isOn := number != 0
	switch word {
	case "ansicpg":
		r.codePage = number
	case "mac", "pc", "pca":
		r.codePage = map[string]int{"mac": 10000, "pc": 437, "pca": 850}[word]
	case "deff":
		r.defaultFont, r.font = number, number
	case "f":
		r.font = number
	case "fcharset":
		if len(r.fontPages) < mostFonts {
			r.fontPages[r.font] = characterSets[number]
		}
	case "yr", "mo", "dy":
		r.date[strings.Index("yrmody", word)/2] = number
	case "ftnalt":
		r.isEndnote = true
	case "plain":
		r.runStyle, r.font = runStyle{}, r.defaultFont
	case "b":
		r.bold = isOn
	case "i":
		r.italic = isOn
	case "strike", "striked":
		r.struck = isOn
	case "v":
		r.hidden = isOn
	case "deleted":
		r.deleted = isOn
	case "revised":
		r.inserted = isOn
	case "super", "sub", "nosupersub":
		r.superscript, r.subscript = word == "super" && isOn, word == "sub" && isOn
	case "line":
		r.story.inRun("<br/>")
	default:
		return r.setParagraph(word, number) || r.setTable(word, number)
	}
	return true
}

func (r *rtfReader) setParagraph(word string, number int) bool {
	switch word {
	case "pard":
		r.paragraph = paragraphStyle{}
	case "s":
		r.paragraph.style = number
		if r.table == "stylesheet" {
			r.collect(func(name string) {
				r.styles.add(`<style styleId="%"><name val="%"/>`, number, strings.TrimSuffix(name, ";"))
				paragraphStyle{outline: r.paragraph.outline}.write(r.styles)
				r.styles.add("</style>")
			})
		}
	case "outlinelevel":
		r.paragraph.outline = number + 1
	case "ilvl":
		r.paragraph.level = number + 1
	case "par", "sect", "page":
		if r.collected == nil && r.table == "" {
			r.story.endParagraph(r.takeParagraph())
		}
	default:
		return false
	}
	return true
}

func (r *rtfReader) setTable(word string, number int) bool {
	const mostCells = 256
	cells := &r.cells[min(max(r.paragraph.depth-1, 0), 1)]
	switch word {
	case "intbl":
		r.paragraph.depth = max(r.paragraph.depth, 1)
	case "itap":
		r.paragraph.depth = number
	case "trowd":
		*cells, r.cell = nil, cellShape{}
	case "clmrg":
		r.cell.joinsLeft = true
	case "clvmrg":
		r.cell.joinsAbove = true
	case "cellx":
		r.cell.right = number
		*cells, r.cell = append((*cells)[:min(len(*cells), mostCells)], r.cell), cellShape{}
	case "cell":
		p := r.takeParagraph()
		p.depth = 1
		r.story.endCell(p)
	case "nestcell":
		r.story.endCell(r.takeParagraph())
	case "row":
		r.story.endRow(1, r.cells[0])
	case "nestrow":
		r.story.endRow(max(r.paragraph.depth, 2), r.cells[1])
	default:
		return false
	}
	return true
}
