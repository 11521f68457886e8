package document

import (
	"bytes"
	"cmp"
	"encoding/json"
	"html"
	"strconv"
	"strings"
)

// Markup is a document of any format, restated as simple HTML. The HTML converter renders it, so that
// every format shares one Markdown writer, and with it links, selectors, headings and anchors.
type Markup struct {
	Body       Builder
	Properties Properties
	// The rest goes into the Result as they are.
	Notes      []string
	NextPage   string
	TotalPages int
	Images     []Image
	// IsCut is set if the reader stopped at a limit of its own, and has noted that.
	IsCut bool
}

// Properties are what a document says about itself. They are the result of the Metadata format.
type Properties struct {
	Title  string `json:"title,omitempty"`
	Author string `json:"author,omitempty"`
	// Date is in the form 2006-01-02, if the document's own could be understood.
	Date        string `json:"date,omitempty"`
	Description string `json:"description,omitempty"`
	Language    string `json:"language,omitempty"`
}

// A Builder is full at either limit. They keep its HTML within what the HTML converter reads whole.
const (
	MaxMarkupBytes = 16 << 20
	MaxMarkupNodes = 800_000
)

// RenderingFactor is the most memory that rendering HTML takes, in multiples of its size.
const RenderingFactor = 15

// A Builder writes HTML in which text stays text. Once it is full it drops whatever it is given, and the
// Result gets a note that says so. The zero value is ready to use. It is not safe for concurrent use.
type Builder struct {
	// MaxBytes, if set, makes it full sooner than MaxMarkupBytes does.
	MaxBytes int

	out []byte
	// open holds the tags to close. That of a dropped element is empty.
	open  []string
	nodes int
	// inText is set if the last thing written was text, which more text only extends.
	inText bool
	full   bool
}

// Open starts an element. The attributes are pairs of name and value, and one with an empty value is left out.
// Tags and names are not escaped, so they must never come from a document.
func (b *Builder) Open(tag string, attributes ...string) {
	if !b.startTag(tag, attributes) {
		tag = ""
	}
	b.open = append(b.open, tag)
}

// OpenCell starts a table's cell that spans some columns and rows.
func (b *Builder) OpenCell(isHeader bool, columns, rows int) {
	tag := "td"
	if isHeader {
		tag = "th"
	}
	span := func(count int) string {
		if count <= 1 {
			return ""
		}
		return strconv.Itoa(count)
	}
	b.Open(tag, "colspan", span(columns), "rowspan", span(rows))
}

// Close ends the element that was opened last.
func (b *Builder) Close() {
	last := len(b.open) - 1
	if tag := b.open[last]; tag != "" {
		b.out = append(append(append(b.out, "</"...), tag...), '>')
		b.inText = false
	}
	b.open = b.open[:last]
}

// Void writes an element that has no content, such as br or img.
func (b *Builder) Void(tag string, attributes ...string) { b.startTag(tag, attributes) }

// Text writes text. Outside a pre element, a line break in it reads as a space.
func (b *Builder) Text(text string) {
	if text == "" {
		return
	}
	nodes := 1
	if b.inText {
		nodes = 0
	}
	escaped := html.EscapeString(text)
	if b.take(len(escaped), nodes) {
		b.out, b.inText = append(b.out, escaped...), true
	}
}

// Element writes an element that holds only text.
func (b *Builder) Element(tag, text string, attributes ...string) {
	b.Open(tag, attributes...)
	b.Text(text)
	b.Close()
}

// Lines writes text and keeps its line breaks.
func (b *Builder) Lines(text string) {
	for line := range strings.Lines(text) {
		b.Text(strings.TrimRight(line, "\r\n"))
		if strings.HasSuffix(line, "\n") {
			b.Void("br")
		}
	}
}

// HeadingTag returns the tag for a heading, with the level brought within 1 to 6.
func HeadingTag(level int) string { return "h" + strconv.Itoa(min(max(level, 1), 6)) }

// Full reports whether anything was dropped. A converter should then stop.
func (b *Builder) Full() bool { return b.full }

// HTML returns what was written. The Builder still owns it.
func (b *Builder) HTML() []byte { return b.out }

func (b *Builder) startTag(tag string, attributes []string) bool {
	start := len(b.out)
	b.out = append(append(b.out, '<'), tag...)
	for i := 0; i+1 < len(attributes) && !b.full; i += 2 {
		if name, value := attributes[i], attributes[i+1]; value != "" {
			b.out = append(b.out, " "+name+`="`+html.EscapeString(value)+`"`...)
		}
	}
	b.out = append(b.out, '>')
	if !b.take(0, 1) {
		b.out = b.out[:start]
		return false
	}
	b.inText = false
	return true
}

// take reports whether there is room for more, and counts the nodes.
func (b *Builder) take(size, nodes int) bool {
	b.nodes += nodes
	room := min(cmp.Or(b.MaxBytes, MaxMarkupBytes), MaxMarkupBytes) - len(b.out)
	b.full = b.full || size > room || b.nodes > MaxMarkupNodes
	return !b.full
}

// EncodeJSON gives the text of the Metadata format. It does not indent, which would multiply the size of deeply nested JSON-LD.
func EncodeJSON(value any) ([]byte, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	err := encoder.Encode(value)
	return bytes.TrimSpace(out.Bytes()), err
}

// LargestRoman is the largest number that Roman numerals can write.
const LargestRoman = 3999

// Roman writes the number of a list's item, from 1 to LargestRoman, in capitals.
func Roman(number int) string {
	var numeral strings.Builder
	values := [...]int{1000, 900, 500, 400, 100, 90, 50, 40, 10, 9, 5, 4, 1}
	for i, symbol := range [...]string{"M", "CM", "D", "CD", "C", "XC", "L", "XL", "X", "IX", "V", "IV", "I"} {
		numeral.WriteString(strings.Repeat(symbol, number/values[i]))
		number %= values[i]
	}
	return numeral.String()
}
