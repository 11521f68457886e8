package office

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/office/numfmt"
	"foura-mcp/shared/convert/xmltree"
)

// maxSharedStrings bounds the memory of a workbook's table of strings.
const maxSharedStrings = 64 << 20

// A workbookReader reads an XLSX file.
type workbookReader struct {
	*conversion
	strings  []string
	styles   []cellStyle
	from1904 bool
	// uncalculated is set once a formula without a value was met.
	uncalculated bool
}

// A cellStyle is what a style changes of a cell's meaning.
type cellStyle struct {
	format *numfmt.Format
	font   textStyle
}

func (c *conversion) readWorkbook() {
	main := c.mainPart()
	workbook, related := c.tree(main), c.relationsOf(main)
	sheets := slices.Collect(workbook.Child("sheets").All("sheet"))
	chosen, ok := c.choosePages(len(sheets))
	if !ok {
		return
	}
	w := &workbookReader{conversion: c, from1904: isOn(workbook.Child("workbookPr").Attr("date1904"))}
	w.readStrings(related.first("sharedStrings"))
	w.readStyles(related.first("styles"))
	for i, sheet := range sheets {
		if !chosen.Has(i+1) || c.stopped() {
			continue
		}
		state := sheet.Attr("state")
		c.pageHeading("Sheet", i+1, sheet.Attr("name"), state == "hidden" || state == "veryHidden")
		// A sheet of macros may have no part.
		if id := sheet.PrefixedAttr("id"); id != "" {
			w.readSheet(i+1, related.byID[id].part)
		}
		c.noteRest("sheet", i+1)
	}
	if w.uncalculated {
		c.note("Some formulas were saved without their values, and are given as formulas.")
	}
}

func (w *workbookReader) readStrings(part string) {
	if part == "" {
		return
	}
	const perString = 32
	size := 0
	w.stream(part, func(r *xmltree.Reader, _ *xmltree.Node) bool {
		for item := range r.Children() {
			text := strings.TrimSpace(richText(r.Fill(item)))
			w.strings = append(w.strings, text)
			size += perString + len(text)
			if size > maxSharedStrings {
				w.fail(fmt.Errorf("%w: its cells hold more than %d MiB of text", document.ErrTooLarge, maxSharedStrings>>20))
				return false
			}
		}
		return true
	})
}

// richText joins the runs of a string, without the guides to their pronunciation.
func richText(item *xmltree.Node) string {
	var text strings.Builder
	text.WriteString(item.Child("t").Text())
	for run := range item.All("r") {
		part := run.Child("t").Text()
		if run.Child("rPr", "vertAlign").Attr("val") == "superscript" {
			part = markSuperscript(part)
		}
		text.WriteString(part)
	}
	return unescaped(text.String())
}

// unescaped resolves the form _x000D_, in which Excel writes the characters that XML forbids.
func unescaped(text string) string {
	const digits = 4
	var out strings.Builder
	for {
		before, after, found := strings.Cut(text, "_x")
		if !found {
			return out.String() + text
		}
		out.WriteString(before)
		code, err := strconv.ParseUint(after[:min(digits, len(after))], 16, 16)
		if err == nil && len(after) > digits && after[digits] == '_' {
			out.WriteRune(rune(code))
			text = after[digits+1:]
		} else {
			out.WriteString("_x")
			text = after
		}
	}
}

func (w *workbookReader) readStyles(part string) {
	if part == "" {
		return
	}
	// Excel allows about 250 formats and 65,000 styles.
	const mostFormats, mostStyles = 5000, 1 << 17
	byID := map[int]*numfmt.Format{}
	var fonts []textStyle
	w.stream(part, func(r *xmltree.Reader, _ *xmltree.Node) bool {
		for section := range r.Children() {
			for n := range r.Children() {
				id := n.Int("numFmtId", 0)
				if section.Name == "numFmts" && len(byID) < mostFormats {
					byID[id] = numfmt.Parse(n.Attr("formatCode"))
				}
				if section.Name == "fonts" && len(fonts) < mostStyles {
					fonts = append(fonts, withRunProperties(textStyle{}, r.Fill(n)))
				}
				if section.Name == "cellXfs" && len(w.styles) < mostStyles {
					if byID[id] == nil {
						byID[id] = numfmt.Parse(numfmt.BuiltIn(id))
					}
					style := cellStyle{format: byID[id]}
					if font := n.Int("fontId", -1); 0 <= font && font < len(fonts) {
						style.font = fonts[font]
					}
					w.styles = append(w.styles, style)
				}
			}
		}
		return true
	})
}

func (w *workbookReader) styleOf(cell *xmltree.Node) cellStyle {
	if index := cell.Int("s", 0); index >= 0 && index < len(w.styles) {
		return w.styles[index]
	}
	return cellStyle{}
}

// cellText returns a cell as the sheet shows it.
func (w *workbookReader) cellText(cell *xmltree.Node) string {
	format := w.styleOf(cell).format
	kind, value := cell.Attr("t"), cell.Child("v").Text()
	switch {
	case cell.Child("is") != nil:
		return format.Text(richText(cell.Child("is")))
	case value == "" && cell.Child("f") != nil && (kind != "str" || cell.Child("v") == nil):
		w.uncalculated = true
		return "=" + cell.Child("f").Text()
	case value == "":
		return ""
	case kind == "s":
		index, err := strconv.Atoi(strings.TrimSpace(value))
		if err != nil || index < 0 || index >= len(w.strings) {
			w.fail(fmt.Errorf("a cell refers to the string %.20q, which is missing", value))
			return ""
		}
		return format.Text(w.strings[index])
	case kind == "b":
		return strings.ToUpper(strconv.FormatBool(isOn(value)))
	case kind == "str":
		return format.Text(unescaped(value))
	}
	number, err := strconv.ParseFloat(strings.TrimSpace(value), 64)
	if err != nil {
		return value // An error such as #N/A, or a date in ISO 8601.
	}
	return format.Number(number, w.from1904)
}
