package pdf

import (
	"strings"
	"unicode"

	"foura-mcp/shared/convert/pdf/object"
)

// A title is an entry of the outline.
type title struct {
	// key is its text as headingKey gives it.
	key   string
	level int
}

// outlineOf gives the titles that lead to each page.
func outlineOf(file *object.File, catalog *object.Dict) map[*object.Dict][]title {
	first := file.Dict(file.Dict(catalog.Get("Outlines")).Get("First"))
	if first == nil {
		return nil
	}
	named := map[string]object.Value{}
	seen := map[*object.Dict]bool{nil: true}
	readNames(file, file.Dict(file.Dict(catalog.Get("Names")).Get("Dests")), named, seen, 0)
	titles := map[*object.Dict][]title{}
	var descend func(item *object.Dict, level int)
	descend = func(item *object.Dict, level int) {
		for ; !seen[item] && level < object.MaxNesting; item = file.Dict(item.Get("Next")) {
			seen[item] = true
			target := item.Get("Dest")
			if target == nil {
				target = file.Dict(item.Get("A")).Get("D")
			}
			switch name := file.Resolve(target).(type) {
			case string:
				target = named[name]
			case object.Name:
				target = file.Dict(catalog.Get("Dests")).Get(name)
			}
			if wrapper := file.Dict(target); wrapper != nil {
				target = wrapper.Get("D")
			}
			if place := file.Array(target); len(place) > 0 {
				page := file.Dict(place[0])
				titles[page] = append(titles[page], title{headingKey(file.Text(item.Get("Title"))), level})
			}
			descend(file.Dict(item.Get("First")), level+1)
		}
	}
	descend(first, 1)
	return titles
}

// readNames flattens a name tree.
func readNames(file *object.File, node *object.Dict, named map[string]object.Value, seen map[*object.Dict]bool, depth int) {
	if seen[node] || depth > object.MaxNesting {
		return
	}
	seen[node] = true
	for pairs := file.Array(node.Get("Names")); len(pairs) >= 2; pairs = pairs[2:] {
		named[file.Bytes(pairs[0])] = pairs[1]
	}
	for _, kid := range file.Array(node.Get("Kids")) {
		readNames(file, file.Dict(kid), named, seen, depth+1)
	}
}

// headingKey keeps only the letters, since an outline often leaves out a heading's number.
func headingKey(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}
