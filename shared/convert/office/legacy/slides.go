package legacy

import (
	"cmp"
	"errors"
	"slices"
	"strconv"
)

// Kinds of PowerPoint's records, as [MS-PPT] numbers them.
const (
	documentRecord, slideRecord, slideInfoRecord, slideEntryRecord = 0x3E8, 0x3EE, 0x3EF, 0x3F3
	slideShowRecord, objectListRecord, slideDrawingRecord          = 0x3F9, 0x409, 0x40C
	objectReferenceRecord, placeholderRecord, textReferenceRecord  = 0xBC1, 0xBC3, 0xF9E
	stringRecord, linkIDRecord, linkTargetRecord                   = 0xFBA, 0xFD3, 0xFD7
	footersRecord, footerFlagsRecord, slideListRecord, editRecord  = 0xFD9, 0xFDA, 0xFF0, 0xFF5
	tagsRecord, binaryTagRecord, tagDataRecord, slideCommentRecord = 0x1388, 0x138A, 0x138B, 0x2EE0
	textBoxRecord, childAnchorRecord, anchorRecord, clientRecord   = 0xF00D, 0xF00F, 0xF010, 0xF011
)

// A slideReader reads a PowerPoint 97-2003 presentation.
type slideReader struct {
	*file
	stream data
	// offsets has the place of the latest version of each object.
	offsets map[int]int
	// links has the addresses by id, and used those of the slide being read.
	links map[int]string
	used  []relation
}

// A slideEntry is a slide or a page of notes, with the texts of its placeholders, which stand apart from it.
type slideEntry struct {
	object, id int
	texts      []slideText
}

func (f *file) restatePresentation() {
	const encryptedToken, slidesList, notesList, slideFooters = 0xF3D1C4DF, 0, 2, 3
	p := &slideReader{file: f, stream: f.stream("PowerPoint Document"), offsets: map[int]int{}, links: map[int]string{}}
	user := f.stream("Current User")
	root := p.object(p.readEdits(user.u32(16)))
	switch {
	case user.u32(12) == encryptedToken, f.entries["encryptedsummary"] != nil:
		f.fail(ErrEncrypted)
	case f.entries["header"] != nil, f.entries["pp40"] != nil:
		f.fail(ErrOlder)
	case root.kind != documentRecord:
		f.fail(errors.New("its list of slides cannot be found"))
	}
	for link := range root.child(objectListRecord).records() {
		if link.kind == linkTargetRecord {
			p.links[link.child(linkIDRecord).u32(0)] = stringOf(link.data, 1)
		}
	}
	var slides []slideEntry
	var footers data
	notes := map[int]slideEntry{}
	for r := range root.records() {
		switch {
		case r.kind == slideListRecord && r.instance == slidesList:
			slides = slideEntries(r.data)
		case r.kind == slideListRecord && r.instance == notesList:
			for _, entry := range slideEntries(r.data) {
				notes[entry.id] = entry
			}
		case r.kind == footersRecord && r.instance == slideFooters:
			footers = r.data
		}
	}
	list, authors := f.newXML(), f.newXML()
	related := []relation{{kind: "commentAuthors", target: "authors"}}
	for i, entry := range slides {
		name := "slide" + strconv.Itoa(i)
		list.add(`<sldId r:id="%"/>`, name)
		related = append(related, relation{kind: "slide", target: name})
		p.addSlide(name, entry, notes, footers, authors)
	}
	f.addPart("authors", authors)
	f.addPart(mainPart, f.newXML().add("<sldIdLst>%</sldIdLst>", list))
	f.relate(mainPart, related...)
}

// readEdits goes from the last save to the first, and returns the id of the document's own object.
func (p *slideReader) readEdits(at int) (root int) {
	const idBits = 20
	for edit := p.stream.from(at).record(); edit.kind == editRecord; edit = p.stream.from(at).record() {
		root = cmp.Or(root, edit.u32(16))
		for rest := p.stream.from(edit.u32(12)).record().data; len(rest) > 0 && p.spend(4); {
			first, count := rest.u32(0)&(1<<idBits-1), min(rest.u32(0)>>idBits, len(rest)/4)
			for i := range count {
				p.offsets[first+i] = cmp.Or(p.offsets[first+i], 1+rest.u32(4+4*i))
			}
			p.spend(4 * count)
			rest = rest.from(4 + 4*count)
		}
		if edit.u32(8) == 0 || edit.u32(8) >= at {
			break
		}
		at = edit.u32(8)
	}
	return root
}

func (p *slideReader) object(id int) record {
	found := p.stream.from(p.offsets[id] - 1).record()
	if !p.spend(len(found.data) / 4) {
		return record{}
	}
	return found
}

func stringOf(parent data, instance int) string {
	for r := range parent.records() {
		if r.kind == stringRecord && r.instance == instance {
			return r.wide()
		}
	}
	return ""
}

func slideEntries(list data) (entries []slideEntry) {
	for r := range list.records() {
		if r.kind == slideEntryRecord {
			entries = append(entries, slideEntry{object: r.u32(0), id: r.u32(12)})
		} else if last := len(entries) - 1; last >= 0 {
			entries[last].texts = addToTexts(entries[last].texts, r)
		}
	}
	return entries
}

func (p *slideReader) addSlide(name string, entry slideEntry, notes map[int]slideEntry, footers data, authors *xml) {
	const isHidden, hasOwnDate, hasFooter = 4, 5, 0x20
	slide := p.object(entry.object)
	if slide.kind != slideRecord {
		p.fail(errors.New("a slide is missing"))
	}
	p.used = nil
	shapes := p.shapes(slide.data, entry)
	if own := slide.child(footersRecord); own != nil {
		footers = own
	}
	for instance, needed := range [...]int{0: hasOwnDate, 2: hasFooter} {
		if needed != 0 && footers.child(footerFlagsRecord).u16(2)&needed == needed && p.spend(len(footers)/4) {
			shapes.add(`<sp><nvSpPr><nvPr><ph type="ftr"/></nvPr></nvSpPr><txBody><p><r><t>%</t></r></p></txBody></sp>`,
				stringOf(footers, instance))
		}
	}
	content := p.newXML().add(`<sld show="%"><cSld><spTree>%</spTree></cSld></sld>`,
		slide.child(slideShowRecord).u16(10)&isHidden == 0, shapes)
	p.parts[name] = func() ([]byte, error) { return content.out, p.err }
	own := notes[slide.child(slideInfoRecord).u32(16)]
	p.addPart(name+"notes", p.shapes(p.object(own.object).data, own))
	comments := p.newXML()
	for tag := range slide.child(tagsRecord).records() {
		for r := range tag.child(tagDataRecord).records() {
			if tag.kind == binaryTagRecord && r.kind == slideCommentRecord {
				author := stringOf(r.data, 0)
				authors.add(`<cmAuthor id="%" name="%"/>`, author, author)
				comments.add(`<cm authorId="%"><text>%</text></cm>`, author, stringOf(r.data, 1))
			}
		}
	}
	p.addPart(name+"comments", comments)
	p.relate(name+"notes", p.used...)
	p.relate(name, append(p.used,
		relation{kind: "notesSlide", target: name + "notes"}, relation{kind: "comments", target: name + "comments"})...)
}

func (p *slideReader) shapes(page data, entry slideEntry) *xml {
	out := p.newXML()
	p.writeGroup(out, page.child(slideDrawingRecord, drawingRecord, groupRecord), entry, 0)
	return out
}

// boundsOf gives a shape's left, top, right and bottom.
func boundsOf(shape data) [4]int {
	if a := shape.child(childAnchorRecord); a != nil {
		return [4]int{a.i32(0), a.i32(4), a.i32(8), a.i32(12)}
	}
	a := shape.child(anchorRecord)
	if len(a) > 8 {
		return [4]int{a.i32(4), a.i32(0), a.i32(8), a.i32(12)}
	}
	return [4]int{a.i16(2), a.i16(0), a.i16(4), a.i16(6)}
}

func writeBounds(out *xml, shape data) {
	b := boundsOf(shape)
	out.add(`<xfrm><off x="%" y="%"/><ext cx="%" cy="%"/></xfrm>`, b[0], b[1], b[2]-b[0], b[3]-b[1])
}

func (p *slideReader) writeGroup(out *xml, group data, entry slideEntry, depth int) {
	for r := range group.records() {
		switch own := r.child(shapeRecord); {
		case r.kind == shapeRecord:
			p.writeShape(out, r.data, entry)
		case r.kind == groupRecord && depth < deepestGroup:
			// A group's first shape describes the group.
			writeBounds(out.add("<grpSp>"), own)
			if optionsOf(own).isTable {
				p.writeTable(out, r.from(recordHeader+len(own)), entry)
			} else {
				p.writeGroup(out, r.data, entry, depth+1)
			}
			out.add("</grpSp>")
		}
	}
}

// placeholderRoles has those that are not content.
var placeholderRoles = map[int]string{5: "sldImg", 7: "dt", 8: "sldNum", 9: "ftr", 10: "hdr", 11: "sldImg"}

// textRoles has the role that each kind of text gives its shape.
var textRoles = map[int]string{0: "title", 1: "body", 2: "body", 5: "subTitle", 6: "ctrTitle", 7: "body", 8: "body"}

func textIn(shape data, entry slideEntry) (_ slideText, found bool) {
	var texts []slideText
	for r := range shape.child(textBoxRecord).records() {
		if r.kind == textReferenceRecord && r.u32(0) < len(entry.texts) {
			return entry.texts[r.u32(0)], true
		}
		texts = addToTexts(texts, r)
	}
	if texts == nil {
		return slideText{}, false
	}
	return texts[0], true
}

func (p *slideReader) writeShape(out *xml, shape data, entry slideEntry) {
	options := optionsOf(shape)
	switch {
	case shape.child(clientRecord, objectReferenceRecord) != nil:
		out.add("<oleObj/>")
	case options.isPicture:
		writeBounds(out.add(`<pic><cNvPr descr="%"/>`, options.description), shape)
		out.add("</pic>")
	}
	text, found := textIn(shape, entry)
	if !found && options.wordArt == "" {
		return
	}
	writeBounds(out.add("<sp>"), shape)
	if role := cmp.Or(placeholderRoles[shape.child(clientRecord, placeholderRecord).u8(4)],
		textRoles[text.kind]); found && role != "" {
		out.add(`<nvSpPr><nvPr><ph type="%"/></nvPr></nvSpPr>`, role)
	}
	if found {
		p.writeText(out, text)
	} else {
		out.add("<txBody><p><r><t>%</t></r></p></txBody>", options.wordArt)
	}
	out.add("</sp>")
}

// writeTable finds the rows and columns from where the cells stand. The table's other shapes are its lines.
func (p *slideReader) writeTable(out *xml, shapes data, entry slideEntry) {
	type cell struct {
		bounds [4]int
		shape  data
	}
	var cells []cell
	var lefts, tops []int
	for r := range shapes.records() {
		if b := boundsOf(r.data); r.kind == shapeRecord && b[2] > b[0] && b[3] > b[1] {
			cells, lefts, tops = append(cells, cell{b, r.data}), append(lefts, b[0]), append(tops, b[1])
		}
	}
	slices.SortStableFunc(cells, func(c, d cell) int { return cmp.Or(c.bounds[1]-d.bounds[1], c.bounds[0]-d.bounds[0]) })
	lefts, tops = slices.Compact(slices.Sorted(slices.Values(lefts))), slices.Compact(slices.Sorted(slices.Values(tops)))
	span := func(edges []int, from, to int) int {
		first, _ := slices.BinarySearch(edges, from)
		end, _ := slices.BinarySearch(edges, to-1)
		return max(end-first, 1)
	}
	out.add("<tbl><tr>")
	for i, c := range cells {
		if i > 0 && c.bounds[1] != cells[i-1].bounds[1] {
			out.add("</tr><tr>")
		}
		out.add(`<tc gridSpan="%" rowSpan="%">`, span(lefts, c.bounds[0], c.bounds[2]), span(tops, c.bounds[1], c.bounds[3]))
		text, _ := textIn(c.shape, entry)
		p.writeText(out, text)
		out.add("</tc>")
	}
	out.add("</tr></tbl>")
}
