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
	for name, target := range file.Tree(file.Dict(catalog.Get("Names")).Get("Dests"), "Names") {
		named[file.Bytes(name)] = target
	}
	seen := map[*object.Dict]bool{nil: true}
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

// headingKey keeps only the letters, since an outline often leaves out a heading's number.
func headingKey(text string) string {
	return strings.Map(func(c rune) rune {
		if unicode.IsLetter(c) {
			return unicode.ToLower(c)
		}
		return -1
	}, text)
}
