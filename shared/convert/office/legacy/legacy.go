// Package legacy restates the formats of Office 97-2003, and RTF, as the XML parts of their successors.
// The readers of those then give them the same text, limits and notes. The parts have no namespaces.
package legacy

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/richardlehane/mscfb"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
)

// Errors of Restate. Any other means damage, unless it is the context's or wraps document.ErrTooLarge.
var (
	ErrEncrypted = errors.New("encrypted")
	ErrOlder     = errors.New("from before Office 97")
)

// Parts are the XML files of a document by name. Each is made when it is asked for, and fails if it is over the limit.
type Parts map[string]func() ([]byte, error)

// streams names those of a compound file that may hold text.
var streams = []string{
	"WordDocument", "0Table", "1Table", "Workbook", "PowerPoint Document", "Current User", "SummaryInformation",
}

// A file is the document being restated. It is not safe for concurrent use.
type file struct {
	ctx context.Context
	// entries are the streams at the top of a compound file, by their names in lower case.
	entries map[string]*mscfb.File
	// size is that of the whole file, and room how many more bytes of XML may be written.
	size, room int
	parts      Parts
	err        error
}

func open(source *document.Source) (*file, error) {
	f := &file{entries: map[string]*mscfb.File{}, size: len(source.Bytes), parts: Parts{}}
	if source.Type == media.RTF {
		return f, nil
	}
	// These start the files of Excel 2 to 4 and of Word 1 and 2, which have no container.
	for _, signature := range []string{"\x09\x00", "\x09\x02", "\x09\x04", "\x09\x08", "\x9B\xA5", "\xDB\xA5"} {
		if bytes.HasPrefix(source.Bytes, []byte(signature)) {
			return nil, ErrOlder
		}
	}
	container, err := mscfb.New(bytes.NewReader(source.Bytes))
	if err != nil {
		return nil, err
	}
	for _, entry := range container.File {
		if len(entry.Path) == 0 {
			f.entries[strings.ToLower(entry.Name)] = entry
		}
	}
	return f, nil
}

func (f *file) textSize() int {
	if len(f.entries) == 0 {
		return f.size
	}
	size := 0
	for _, name := range streams {
		if entry := f.entries[strings.ToLower(name)]; entry != nil {
			size += int(min(entry.Size, int64(f.size)))
		}
	}
	return min(size, f.size)
}

// TextSize is about the size that a document's XML will have, in bytes.
func TextSize(source *document.Source) int {
	// Word's pictures are held once, and a byte of XML takes far more memory than that.
	const usualGrowth, picturesPerByte = 4, 32
	f, err := open(source)
	if err != nil {
		return 0
	}
	if f.entries["data"] != nil {
		return usualGrowth*f.textSize() + f.size/picturesPerByte
	}
	return usualGrowth * f.textSize()
}

// Restate returns the parts of a DOCX, XLSX or PPTX file, and the most bytes that they have together.
func Restate(ctx context.Context, source *document.Source) (_ Parts, limit int, _ error) {
	const least, mostGrowth, most = 1 << 20, 12, 64 << 20
	f, err := open(source)
	if err != nil {
		return nil, 0, err
	}
	limit = min(least+mostGrowth*f.textSize(), most)
	f.ctx, f.room = ctx, limit
	f.addProperties(readSummary(f.stream("SummaryInformation")))
	switch source.Type {
	case media.RTF:
		f.restateRTF(source.Bytes)
	case media.DOC:
		f.restateWord()
	case media.XLS:
		f.restateWorkbook()
	default:
		f.restatePresentation()
	}
	f.relate("", relation{kind: "officeDocument", target: mainPart}, relation{kind: "core-properties", target: "core"})
	return f.parts, limit, f.err
}

const mainPart = "main"

func (f *file) fail(err error) {
	if f.err == nil {
		f.err = err
	}
}

// spend accounts for XML, or for steps that write none, and reports whether to go on.
func (f *file) spend(size int) bool {
	const betweenChecks = 16
	before := f.room
	if f.room -= size; f.room < 0 {
		f.fail(fmt.Errorf("%w: its text is too long, or it uses the same data over and over", document.ErrTooLarge))
	} else if before>>betweenChecks != f.room>>betweenChecks {
		f.fail(f.ctx.Err())
	}
	return f.err == nil
}

// stream returns nothing for one that the file lacks.
func (f *file) stream(name string) data {
	entry := f.entries[strings.ToLower(name)]
	if entry == nil {
		return nil
	}
	content := make([]byte, min(entry.Size, int64(f.size)))
	if _, err := io.ReadFull(entry, content); err != nil {
		f.fail(fmt.Errorf("its stream %q is cut off", name))
	}
	return content
}

// An xml is a part or a piece of one, written within its file's room.
type xml struct {
	file *file
	out  []byte
}

func (f *file) newXML() *xml { return &xml{file: f} }

// add writes markup. Each % in it stands for the next value: text, which is escaped, a number, or other XML.
func (x *xml) add(markup string, values ...any) *xml {
	if x.file.err != nil {
		return x
	}
	start, moved := len(x.out), 0
	for _, value := range values {
		before, after, _ := strings.Cut(markup, "%")
		x.out, markup = append(x.out, before...), after
		switch value := value.(type) {
		case string:
			x.out = appendEscaped(x.out, value)
		case int:
			x.out = strconv.AppendInt(x.out, int64(value), 10)
		case bool:
			x.out = strconv.AppendBool(x.out, value)
		case *xml:
			x.out, moved = append(x.out, value.out...), moved+len(value.out)
		}
	}
	x.out = append(x.out, markup...)
	x.file.spend(len(x.out) - start - moved)
	return x
}

func appendEscaped(out []byte, text string) []byte {
	for _, c := range text {
		switch {
		case c == '<', c == '>', c == '&', c == '"':
			out = append(strconv.AppendInt(append(out, "&#"...), int64(c), 10), ';')
		case c >= ' ' && c != 0xFFFE && c != 0xFFFF, c == '\n', c == '\t':
			out = utf8.AppendRune(out, c)
		}
	}
	return out
}

// addPart takes the content of the part's root.
func (f *file) addPart(name string, content *xml) {
	f.addLazyPart(name, func() *xml { return content })
}

func (f *file) addLazyPart(name string, content func() *xml) {
	f.parts[name] = func() ([]byte, error) {
		root := f.newXML().add("<part>%</part>", content())
		return root.out, f.err
	}
}

// A relation leads from a part to another, or with an id to an address outside the file.
type relation struct{ kind, target, id string }

func relationsPart(part string) string { return "_rels/" + part + ".rels" }

func (f *file) relate(part string, relations ...relation) {
	f.addPart(relationsPart(part), f.relationsXML(relations))
}

func (f *file) relationsXML(relations []relation) *xml {
	out := f.newXML()
	for _, r := range relations {
		if r.id != "" {
			out.add(`<Relationship Id="%" Type="/hyperlink" Target="%" TargetMode="External"/>`, r.id, r.target)
		} else {
			out.add(`<Relationship Id="%" Type="/%" Target="%"/>`, r.target, r.kind, r.target)
		}
	}
	return out
}

func (f *file) addProperties(p document.Properties) {
	f.addPart("core", f.newXML().add("<title>%</title><creator>%</creator><created>%</created><subject>%</subject>",
		p.Title, p.Author, p.Date, p.Description))
}

// readSummary reads the first set of properties in a stream of them.
func readSummary(stream data) (p document.Properties) {
	const codePageID, titleID, subjectID, authorID, createdID, mostProperties = 1, 2, 3, 4, 12, 100
	const narrowText, wideText, secondsFrom1601To1970, ticksPerSecond = 30, 31, 11_644_473_600, 1e7
	set := stream.from(stream.u32(44))
	values := map[int]data{}
	for i := range min(set.u32(4), mostProperties) {
		values[set.u32(8+8*i)] = set.from(set.u32(12 + 8*i))
	}
	text := func(id int) (text string) {
		switch value := values[id]; value.u16(0) {
		case narrowText:
			text = decodeCodePage(values[codePageID].u16(4), value.slice(8, value.u32(4)))
		case wideText:
			text = value.slice(8, 2*value.u32(4)).wide()
		}
		text, _, _ = strings.Cut(text, "\x00")
		return text
	}
	p.Title, p.Description, p.Author = text(titleID), text(subjectID), text(authorID)
	if seconds := int64(values[createdID].u64(4)/ticksPerSecond) - secondsFrom1601To1970; seconds > 0 {
		p.Date = time.Unix(seconds, 0).UTC().Format(time.DateOnly)
	}
	return p
}
