package legacy

import (
	"strconv"
	"strings"
)

const (
	textHeaderRecord, wideTextRecord, textStyleRecord, narrowTextRecord = 0xF9F, 0xFA0, 0xFA1, 0xFA8
	linkRangeRecord, actionRecord, actionInfoRecord                     = 0xFDF, 0xFF2, 0xFF3
)

// A slideText is the text of one shape: its kind, such as title or body, and the records that describe it.
type slideText struct {
	kind    int
	records []record
}

func addToTexts(texts []slideText, r record) []slideText {
	if r.kind == textHeaderRecord {
		return append(texts, slideText{kind: r.u32(0)})
	}
	if last := len(texts) - 1; last >= 0 {
		texts[last].records = append(texts[last].records, r)
	}
	return texts
}

// A letter is a unit of UTF-16 with its format, and that of its paragraph.
type letter struct {
	unit                uint16
	level               uint8
	hasBullet, noBullet bool
	bold, italic        bool
	baseline            int8
	link                int32
}

// skipFields passes the optional fields that a mask announces. Each pair is a field's bits and its size.
func skipFields(rest data, mask int, fields ...int) data {
	for i := 0; i < len(fields); i += 2 {
		if mask&fields[i] != 0 {
			rest = rest.from(fields[i+1])
		}
	}
	return rest
}

// applyStyles reads the runs of paragraphs and then those of characters, each of which cover the text and its end.
func applyStyles(letters []letter, rest data) {
	const hasTabs, hasPosition, hasStyle = 0x100000, 0x80000, 0x3EB7
	for at := 0; at <= len(letters) && len(rest) > 0; {
		count, level, mask, flags := rest.u32(0), rest.u16(4), rest.u32(6), rest.u16(10)
		rest = skipFields(rest.from(10), mask, 0xF, 2, 0x80, 2, 0x10, 2, 0x40, 2, 0x20, 4,
			0x800, 2, 0x1000, 2, 0x2000, 2, 0x4000, 2, 0x100, 2, 0x400, 2, 0x8000, 2)
		rest = skipFields(rest, mask, hasTabs, 2+4*rest.u16(0), 0x10000, 2, 0xE0000, 2, 0x200000, 2)
		for i := at; i < min(at+count, len(letters)); i++ {
			letters[i].level, letters[i].hasBullet, letters[i].noBullet = uint8(level), mask&flags&1 != 0, mask&^flags&1 != 0
		}
		at += count
	}
	for at := 0; at < len(letters) && len(rest) > 0; {
		count, mask, flags := rest.u32(0), rest.u32(4), rest.u16(8)
		rest = skipFields(rest.from(8), mask, hasStyle, 2, 0x10000, 2, 0x200000, 2, 0x400000, 2, 0x800000, 2, 0x20000, 2,
			0x40000, 4)
		for i := at; i < min(at+count, len(letters)); i++ {
			letters[i].bold, letters[i].italic = mask&flags&1 != 0, mask&flags&2 != 0
			if mask&hasPosition != 0 {
				letters[i].baseline = int8(rest.i16(0))
			}
		}
		rest, at = skipFields(rest, mask, hasPosition, 2), at+count
	}
}

func (p *slideReader) lettersOf(text slideText) (letters []letter) {
	link := 0
	for _, r := range text.records {
		if !p.spend(1 + len(r.data)/4) {
			return nil
		}
		switch r.kind {
		case wideTextRecord, narrowTextRecord:
			for _, unit := range r.units(r.kind == wideTextRecord) {
				letters = append(letters, letter{unit: unit})
			}
		case textStyleRecord:
			applyStyles(letters, r.data)
			p.spend(len(letters) / 4)
		case actionRecord:
			link = r.child(actionInfoRecord).u32(4)
		case linkRangeRecord:
			p.used = append(p.used, relation{id: strconv.Itoa(link), target: p.links[link]})
			for i := r.u32(0); i < min(r.u32(4), len(letters)) && p.links[link] != "" && p.spend(1); i++ {
				letters[i].link = int32(link)
			}
		case 0xFD8, 0xFF7, 0xFF8, 0xFF9, 0xFFA, 0x1015:
			// An asterisk holds the place of the slide's number, the date or a footer.
			if at := r.u32(0); at < len(letters) {
				letters[at].unit = 0
			}
		}
	}
	return letters
}

func (p *slideReader) writeText(out *xml, text slideText) {
	out.add("<txBody>")
	for letters := p.lettersOf(text); len(letters) > 0; {
		out.add(`<p><pPr lvl="%">`, int(letters[0].level))
		if letters[0].hasBullet {
			out.add("<buChar/>")
		} else if letters[0].noBullet {
			out.add("<buNone/>")
		}
		out.add("</pPr>")
		for len(letters) > 0 && letters[0].unit != '\r' {
			first := letters[0]
			var units []uint16
			for format := first; len(letters) > 0 && letters[0].unit != '\r'; letters = letters[1:] {
				if format.unit = letters[0].unit; format != letters[0] {
					break
				}
				units = append(units, format.unit)
			}
			out.add(`<r><rPr b="%" i="%" baseline="%">`, first.bold, first.italic, int(first.baseline))
			if first.link != 0 {
				out.add(`<hlinkClick r:id="%"/>`, int(first.link))
			}
			out.add("</rPr><t>%</t></r>", strings.ReplaceAll(textOf(units), "\v", "\n"))
		}
		letters = letters[min(1, len(letters)):]
		out.add("</p>")
	}
	out.add("</txBody>")
}
