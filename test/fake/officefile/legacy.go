package officefile

import (
	"bytes"
	"encoding/binary"
	"maps"
	"slices"
	"strings"
)

// packed joins little-endian numbers and bytes.
func packed(values ...any) (out []byte) {
	for _, value := range values {
		out, _ = binary.Append(out, binary.LittleEndian, value) // Each is of a fixed size.
	}
	return out
}

// compoundFile holds up to three streams, of 7 MB in all. Each is padded, so that none needs the mini stream.
func compoundFile(streams map[string][]byte) string {
	const sector, shortest, listedTables, free, end = 512, 4096, 109, int32(-1), int32(-2)
	entry := func(name string, kind uint8, next, child, start int32, size int) []byte {
		var wide [32]uint16
		for i, c := range name {
			wide[i] = uint16(c)
		}
		return packed(wide, uint16(2*len(name)+2), kind, uint8(1), free, next, child, [36]byte{}, start, int64(size))
	}
	directory, chains := entry("Root Entry", 5, free, 1, end, 0), []int32{end}
	var content []byte
	for i, name := range slices.Sorted(maps.Keys(streams)) {
		sectors, next := (max(len(streams[name]), shortest)+sector-1)/sector, int32(i+2)
		if i == len(streams)-1 {
			next = free
		}
		directory = append(directory, entry(name, 2, next, free, int32(len(chains)), sectors*sector)...)
		content = append(append(content, streams[name]...), make([]byte, sectors*sector-len(streams[name]))...)
		for range sectors - 1 {
			chains = append(chains, int32(len(chains)+1))
		}
		chains = append(chains, end)
	}
	tables, count := slices.Repeat([]int32{free}, listedTables), len(chains)/(sector/4)+1
	for i := range count {
		tables[i] = int32(len(chains) + i)
	}
	return string(packed([]byte("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), [16]byte{}, []uint16{0x3E, 3, 0xFFFE, 9, 6, 0, 0, 0},
		[]int32{0, int32(count), 0, 0, shortest, end, 0, end, 0}, tables,
		directory, make([]byte, sector-len(directory)), content, chains, make([]int32, count*sector/4-len(chains))))
}

// OldWord makes a Word 97 document, with a paragraph for each line of some ASCII text.
func OldWord(text string) string {
	const textAt, lengthAt, pieceTableAt, isNarrow = 1024, 76, 418, 1 << 30
	pieces := packed(uint8(2), []int32{16, 0, int32(len(text))}, uint16(0), int32(2*textAt|isNarrow), uint16(0))
	header := make([]byte, textAt)
	copy(header, "\xEC\xA5\xC1\x00")
	copy(header[lengthAt:], packed(int32(len(text))))
	copy(header[pieceTableAt+4:], packed(int32(len(pieces))))
	return compoundFile(map[string][]byte{
		"WordDocument": append(header, strings.ReplaceAll(text, "\n", "\r")...), "0Table": pieces,
	})
}

// OldWorkbook makes an Excel 97 workbook, with a row for each line of some ASCII text and a cell for each word.
func OldWorkbook(text string) string {
	const begin, end, sheet, label, sheetAt = 0x809, 0x0A, 0x85, 0x204, 23
	record := func(kind uint16, values ...any) []byte {
		return packed(kind, uint16(len(packed(values...))), packed(values...))
	}
	start := record(begin, uint16(0x600))
	stream := slices.Concat(start, record(sheet, int32(sheetAt), []byte{0, 0, 1, 0, 'A'}), record(end), start)
	for row, line := range strings.Split(text, "\n") {
		for column, word := range strings.Fields(line) {
			stream = append(stream, record(label, []uint16{uint16(row), uint16(column), 0, uint16(len(word))}, uint8(0),
				[]byte(word))...)
		}
	}
	return compoundFile(map[string][]byte{"Workbook": append(stream, record(end)...)})
}

// OldSlides makes a PowerPoint 97 presentation of one slide, with a shape for each line of some ASCII text.
func OldSlides(text string) string {
	record := func(kind uint16, values ...any) []byte {
		return packed(uint16(0), kind, int32(len(packed(values...))), packed(values...))
	}
	var shapes bytes.Buffer
	for line := range strings.Lines(text) {
		shapes.Write(record(0xF004, record(0xF00D, record(0xF9F, int32(4)), record(0xFA8, []byte(strings.TrimSpace(line))))))
	}
	root := record(0x3E8, record(0xFF0, record(0x3F3, []int32{2, 0, 0, 256})))
	objects := slices.Concat(root, record(0x3EE, record(0x40C, record(0xF002, record(0xF003, shapes.Bytes())))))
	directory := record(0x1772, []int32{2<<20 | 1, 0, int32(len(root))})
	return compoundFile(map[string][]byte{
		"PowerPoint Document": slices.Concat(objects, directory, record(0xFF5, []int32{0, 0, 0, int32(len(objects)), 1})),
		"Current User":        packed([]int32{0, 0, 0, 0, int32(len(objects) + len(directory))}),
	})
}
