package office

import (
	"cmp"
	"errors"
	"net/url"
	"path"
	"strings"

	"foura-mcp/shared/convert/document"
)

// longestTarget is more than servers accept as an address. A longer one could be referred to again and again.
const longestTarget = 16 << 10

// A relation leads from one part of an Office Open XML file to another, or to an address outside.
type relation struct {
	// kind is the last word of the relationship's type, which the strict and transitional schemas share.
	kind string
	// One of part and address is set.
	part, address string
}

// relations are those of one part.
type relations struct {
	byID   map[string]relation
	byKind map[string][]string
}

func (a *archive) relationsOf(part string) relations {
	found := relations{byID: map[string]relation{}, byKind: map[string][]string{}}
	folder, name := path.Split(part)
	for n := range a.optionalTree(folder + "_rels/" + name + ".rels").All("Relationship") {
		r := relation{kind: path.Base(n.Attr("Type"))}
		switch target := n.Attr("Target"); {
		case len(target) > longestTarget:
		case n.Attr("TargetMode") == "External":
			r.address = target
		default:
			r.part = a.resolve(part, target)
		}
		found.byID[n.Attr("Id")] = r
		if a.has(r.part) {
			found.byKind[r.kind] = append(found.byKind[r.kind], r.part)
		}
	}
	return found
}

// first returns the first part of a kind that the file really has, or "".
func (r relations) first(kind string) string { return cmp.Or(r.byKind[kind]...) }

// resolve gives the name of the part that a reference in another part leads to.
func (a *archive) resolve(from, reference string) string {
	if !strings.HasPrefix(reference, "/") {
		reference = path.Join(path.Dir(from), reference)
	}
	name := strings.TrimPrefix(reference, "/")
	unescaped, err := url.PathUnescape(name)
	if err != nil || a.has(name) {
		return name
	}
	return unescaped
}

// mainPart reads the file's properties, and returns the name of the part that all others hang from.
func (c *conversion) mainPart() string {
	top := c.relationsOf("")
	core := c.tree(top.first("core-properties"))
	c.Properties = document.Properties{
		Title: core.Child("title").Line(), Author: core.Child("creator").Line(), Date: dateOf(core.Child("created").Text()),
		Description: cmp.Or(core.Child("description").Line(), core.Child("subject").Line()), Language: core.Child("language").Line(),
	}
	main := top.first("officeDocument")
	if main == "" {
		c.fail(errors.New("it has no main part"))
	}
	return main
}

// isOn reads an attribute that is a boolean.
func isOn(value string) bool { return value == "1" || value == "true" || value == "on" }

// isOff is not the opposite of isOn, since an attribute may be absent.
func isOff(value string) bool { return value == "0" || value == "false" || value == "off" }
