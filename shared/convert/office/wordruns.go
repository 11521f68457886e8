package office

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"foura-mcp/shared/convert/xmltree"
)

// A field is a code, such as HYPERLINK "https://example.com", and then the text that it came to.
type field struct {
	code     []byte
	inResult bool
	href     string
}

// inline writes the content of a paragraph, or of an element in one.
func (w *wordReader) inline(f *flow, parent *xmltree.Node, outer textStyle) {
	for n := range parent.Elements() {
		inner := outer
		switch n.Name {
		case "pPr":
			continue
		case "r":
			w.run(f, n, outer)
			continue
		case "oMath":
			f.setStyle(textStyle{label: outer.label})
			f.formula(n)
			continue
		case "hyperlink":
			inner.href = withFragment(w.relations.byID[n.PrefixedAttr("id")].address, n.Attr("anchor"))
		case "fldSimple":
			inner.href = cmp.Or(fieldLink(n.Attr("instr")), outer.href)
		case "ins", "moveTo":
			inner.label = "inserted"
		case "del", "moveFrom":
			inner.label = "deleted"
		}
		w.inline(f, n, inner)
	}
}

// withFragment returns "" for a link within the document.
func withFragment(address, fragment string) string {
	if address == "" || fragment == "" {
		return address
	}
	return address + "#" + fragment
}

func (w *wordReader) run(f *flow, run *xmltree.Node, outer textStyle) {
	l := w.styles.ofRun(run.Child("rPr"), outer)
	for n := range run.Elements() {
		switch n.Name {
		case "t", "delText":
			w.text(f, n.Text(), l)
		case "tab", "ptab":
			w.Body.Text("\t")
		case "br", "cr":
			w.Body.Void("br")
		case "noBreakHyphen":
			w.text(f, "-", l)
		case "sym", "symEx":
			w.text(f, symbol(n.Attr("font"), n.Attr("char")), l)
		case "fldChar":
			w.fieldBoundary(f, n)
		case "instrText":
			if len(w.fields) > 0 {
				last := &w.fields[len(w.fields)-1]
				last.code = append(last.code, n.Text()...)
			}
		case "footnoteReference", "endnoteReference", "commentReference":
			f.setStyle(textStyle{label: outer.label})
			w.Body.Text(w.label(strings.TrimSuffix(n.Name, "Reference"), n.Attr("id")))
		case "ruby":
			w.inline(f, n.Child("rubyBase"), outer)
			w.text(f, "("+runText(n.Child("rt"))+")", l)
		case "AlternateContent":
			w.run(f, n.Child("Choice"), l)
		case "object":
			w.objects++
		case "drawing", "pict":
			w.drawing(n, "")
		}
	}
}

func (w *wordReader) text(f *flow, text string, l textStyle) {
	for _, open := range w.fields {
		l.href = cmp.Or(open.href, l.href)
	}
	f.setStyle(l)
	w.Body.Text(text)
}

func (w *wordReader) fieldBoundary(f *flow, n *xmltree.Node) {
	const deepestField = 32
	last := len(w.fields) - 1
	switch kind := n.Attr("fldCharType"); {
	case kind == "begin" && last < deepestField:
		if value := formValue(n.Child("ffData")); value != "" {
			w.text(f, value, textStyle{})
		}
		w.fields = append(w.fields, field{})
	case kind == "separate" && last >= 0 && !w.fields[last].inResult:
		w.fields[last] = field{inResult: true, href: fieldLink(string(w.fields[last].code))}
	case kind == "end" && last >= 0:
		w.fields = w.fields[:last]
	}
}

// formValue is what a check box or a drop-down list shows, which is in no run.
func formValue(form *xmltree.Node) string {
	if box := form.Child("checkBox"); box != nil {
		if readToggle(cmp.Or(box.Child("checked"), box.Child("default")), false) {
			return "☒"
		}
		return "☐"
	}
	entries, chosen := slices.Collect(form.Child("ddList").All("listEntry")), form.Child("ddList", "result").Int("val", 0)
	if chosen < 0 || chosen >= len(entries) {
		return ""
	}
	return entries[chosen].Attr("val")
}

// fieldLink returns the address in a HYPERLINK field, or "".
func fieldLink(code string) string {
	arguments, isLink := strings.CutPrefix(strings.TrimSpace(code), "HYPERLINK")
	if !isLink {
		return ""
	}
	before, fragment, _ := strings.Cut(arguments, `\l `)
	return withFragment(firstArgument(before), firstArgument(fragment))
}

func firstArgument(arguments string) string {
	arguments = strings.TrimSpace(arguments)
	quoted, isQuoted := strings.CutPrefix(arguments, `"`)
	if isQuoted {
		argument, _, _ := strings.Cut(quoted, `"`)
		return argument
	}
	argument, _, _ := strings.Cut(arguments, " ")
	if strings.HasPrefix(argument, `\`) {
		return ""
	}
	return argument
}

// drawing writes what describes a picture, and sets aside what has text of its own.
func (w *wordReader) drawing(parent *xmltree.Node, description string) {
	for n := range parent.Elements() {
		switch n.Name {
		case "docPr":
			description = cmp.Or(n.Attr("descr"), n.Attr("title"))
		case "txbxContent", "chart", "relIds":
			w.floating = append(w.floating, n)
		case "pic", "imagedata":
			w.picture(description)
			description = ""
		case "textpath":
			w.Body.Text(" " + n.Attr("string") + " ")
		default:
			w.drawing(n, cmp.Or(n.Attr("alt"), description))
		}
	}
}

// The fonts Symbol and Wingdings put signs where other fonts have letters. Each pair lists codes, and what they show.
const (
	symbolCodes    = "abcdefghijklmnopqrstuvwxyzDFGLPQSWXY£¥¬®°±³´·¸¹»ÒÓÔÖå"
	symbolSigns    = "αβχδεφγηιϕκλμνοπθρστυϖωξψζΔΦΓΛΠΘΣΩΞΨ≤∞←→°±≥×•÷≠≈®©™√∑"
	wingdingsCodes = "oq¨xýþûüàèßJL§l"
	wingdingsSigns = "☐☐☐☒☒☑✗✓→→←☺☹▪●"
)

// symbol returns the character for a code in hexadecimal, or U+FFFD if its font's sign is not known.
func symbol(font, hex string) string {
	const privateUseBlock = 0xF000
	code, _ := strconv.ParseUint(hex, 16, 21) // A bad code is 0, which nothing matches.
	if code > 0xFF && code&^0xFF != privateUseBlock {
		return string(rune(code))
	}
	codes, signs := symbolCodes, symbolSigns
	if font == "Wingdings" {
		codes, signs = wingdingsCodes, wingdingsSigns
	}
	index := slices.Index([]rune(codes), rune(code&0xFF))
	if index < 0 || font != "Symbol" && font != "Wingdings" {
		return "\uFFFD"
	}
	return string([]rune(signs)[index])
}
