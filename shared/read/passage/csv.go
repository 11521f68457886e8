package passage

import "bytes"

// readRecord takes a CSV record, whose quoted fields may hold line breaks.
func (r *blockReader) readRecord(l line) line {
	const mostLines = 100
	k := tableRow
	if len(r.blocks) == 0 {
		k = tableHeader
	}
	l.indent = 0
	if !r.followsTitle(l) {
		r.add(k, l)
	}
	quotes := bytes.Count(r.text[l.start:l.end], []byte(`"`))
	for n := 0; quotes%2 == 1 && l.next < len(r.text) && n < mostLines; n++ {
		l = readLine(r.text, l.next)
		quotes += bytes.Count(r.text[l.start:l.end], []byte(`"`))
	}
	r.last().end = l.end
	return l
}

// followsTitle reports whether a record is the real header, after the title rows that exports often start with.
// Those have half as many values at most.
func (r *blockReader) followsTitle(l line) bool {
	if len(r.blocks) != 1 || l.start > longestLead {
		return false
	}
	above := r.text[:r.last().end]
	return 2*countValues(above[bytes.LastIndexAny(above, "\r\n")+1:]) <= countValues(r.text[l.start:l.end]) || countValues(r.text[l.start:l.end]) == 0
}

func countValues(record []byte) int {
	return len(bytes.FieldsFunc(record, func(r rune) bool { return r == ',' || r == ';' || r == '\t' }))
}
