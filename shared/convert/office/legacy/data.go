package legacy

import (
	"encoding/binary"
	"iter"
	"strconv"
	"unicode/utf16"

	"golang.org/x/net/html/charset"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
)

// data is little-endian bytes. What lies outside them reads as zero or as empty, so no offset can cause a panic.
type data []byte

func (d data) from(at int) data {
	if at < 0 || at > len(d) {
		return nil
	}
	return d[at:]
}

func (d data) slice(at, size int) data {
	d = d.from(at)
	return d[:min(max(size, 0), len(d))]
}

func (d data) number(at, size int) uint64 {
	var whole [8]byte
	copy(whole[:], d.slice(at, size))
	return binary.LittleEndian.Uint64(whole[:])
}

func (d data) u8(at int) int     { return int(d.number(at, 1)) }
func (d data) u16(at int) int    { return int(d.number(at, 2)) }
func (d data) u32(at int) int    { return int(d.number(at, 4)) }
func (d data) u64(at int) uint64 { return d.number(at, 8) }
func (d data) i16(at int) int    { return int(int16(d.number(at, 2))) }
func (d data) i32(at int) int    { return int(int32(d.number(at, 4))) }

// units reads UTF-16, or the low bytes of it.
func (d data) units(isWide bool) []uint16 {
	size := 1
	if isWide {
		size = 2
	}
	units := make([]uint16, len(d)/size)
	for i := range units {
		units[i] = uint16(d.number(i*size, size))
	}
	return units
}

func (d data) wide() string { return textOf(d.units(true)) }

func textOf(units []uint16) string { return string(utf16.Decode(units)) }

// counted reads UTF-16 text after its length in two bytes, and returns what follows it.
func (d data) counted() (text string, rest data) {
	size := 2 * d.u16(0)
	return d.slice(2, size).wide(), d.from(2 + size)
}

var codePageNames = map[int]string{
	866: "ibm866", 932: "shift_jis", 936: "gbk", 949: "euc-kr", 950: "big5", 1200: "utf-16le", 10000: "macintosh",
	65001: "utf-8",
}

func decodeCodePage(page int, text []byte) string {
	var coding encoding.Encoding
	switch name := codePageNames[page]; {
	case page == 437:
		coding = charmap.CodePage437
	case page == 850:
		coding = charmap.CodePage850
	case name != "":
		coding, _ = charset.Lookup(name)
	default:
		coding, _ = charset.Lookup("windows-" + strconv.Itoa(page))
	}
	if coding == nil {
		coding = charmap.Windows1252
	}
	decoded, _ := coding.NewDecoder().Bytes(text) // Decoders replace what they cannot read.
	return string(decoded)
}

// A record is PowerPoint's, or one of the drawings that all three programs share. Its data may be more records.
type record struct {
	kind, instance int
	data
}

const recordHeader = 8

func (d data) record() record {
	return record{d.u16(2), d.u16(0) >> 4, d.slice(recordHeader, d.u32(4))}
}

func (d data) records() iter.Seq[record] {
	return func(yield func(record) bool) {
		for rest := d; len(rest) >= recordHeader; {
			r := rest.record()
			if !yield(r) {
				return
			}
			rest = rest[recordHeader+len(r.data):]
		}
	}
}

// child follows a path of kinds, taking the first record at each step.
func (d data) child(kinds ...int) data {
	if len(kinds) == 0 {
		return d
	}
	for r := range d.records() {
		if r.kind == kinds[0] {
			return r.child(kinds[1:]...)
		}
	}
	return nil
}

// Kinds of the records of a drawing.
const (
	drawingRecord, groupRecord, shapeRecord = 0xF002, 0xF003, 0xF004
	shapeIDRecord, optionsRecord            = 0xF00A, 0xF00B
	moreOptionsRecord                       = 0xF122
	// deepestGroup bounds the groups in groups.
	deepestGroup = 16
)

// shapeOptions are what matters of a shape's properties.
type shapeOptions struct {
	isPicture, isTable   bool
	description, wordArt string
}

func optionsOf(shape data) (o shapeOptions) {
	const wordArt, picture, description, table, isComplex, entrySize = 0xC0, 0x104, 0x381, 0x39F, 0x8000, 6
	for r := range shape.records() {
		if r.kind != optionsRecord && r.kind != moreOptionsRecord {
			continue
		}
		extra := r.from(r.instance * entrySize)
		for i := range min(r.instance, len(r.data)/entrySize) {
			id, value := r.u16(i*entrySize), r.u32(i*entrySize+2)
			var own data
			if id&isComplex != 0 {
				own, extra = extra.slice(0, value), extra.from(value)
			}
			switch id & 0x3FFF {
			case wordArt:
				o.wordArt = own.wide()
			case picture:
				o.isPicture = true
			case description:
				o.description = own.wide()
			case table:
				o.isTable = value&1 != 0
			}
		}
	}
	return o
}
