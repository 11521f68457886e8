package document

import (
	"fmt"
	"strconv"
	"strings"
)

// LinesAnchor is the ID of the Anchor at the start of a numbered listing. Its space keeps it apart from a page's ids.
func LinesAnchor(first, last int) string {
	return "lines " + strconv.Itoa(first) + "-" + strconv.Itoa(last)
}

// Lines returns the numbers of the first and the last line of the listing that starts at the Anchor, if one does.
func (a Anchor) Lines() (first, last int, ok bool) {
	if !strings.HasPrefix(a.ID, "lines ") {
		return 0, 0, false
	}
	_, err := fmt.Sscanf(a.ID, "lines %d-%d", &first, &last)
	return first, last, err == nil
}
