package content

import (
	"foura-mcp/shared/convert/pdf/object"
)

// tags finds the headings of a tagged PDF. It goes up from a page's marked content, and so loads no other page's tags.
type tags struct {
	file  *object.File
	roles *object.Dict
	// owners has, for each page's key, the array of the elements that own its marked content.
	owners map[int]object.Value
	// onPage is that array for the page being read.
	onPage []object.Value
	// met counts the marked content of the pages so far.
	met int
}

func readTags(file *object.File, catalog *object.Dict) tags {
	root := file.Dict(catalog.Get("StructTreeRoot"))
	t := tags{file: file, roles: file.Dict(root.Get("RoleMap")), owners: map[int]object.Value{}}
	for key, owners := range file.Tree(root.Get("ParentTree"), "Nums") {
		if !t.hasRoom() || !file.Reserve(object.ItemCost) {
			break
		}
		t.owners[int(file.Number(key))] = owners
	}
	return t
}

// hasRoom keeps the tags of a long file from taking the memory that its text needs.
func (t *tags) hasRoom() bool {
	const spare, mostMet = 24 << 20, 30_000
	return t.met < mostMet && t.file.HasRoom(spare)
}

// startPage reports whether the page has tags.
func (t *tags) startPage(page *object.Dict) bool {
	t.onPage = nil
	if key := page.Get("StructParents"); key != nil && t.hasRoom() {
		t.onPage = t.file.Array(t.owners[int(t.file.Number(key))])
	}
	t.met += len(t.onPage)
	return len(t.onPage) > 0
}

// levelOf gives the level of the heading that holds the marked content with this id, or zero.
func (t *tags) levelOf(id int) uint8 {
	const deepest, longestMapping = 4, 4
	if id < 0 || id >= len(t.onPage) {
		return 0
	}
	element := t.file.Dict(t.onPage[id])
	for range deepest {
		role := t.file.Name(element.Get("S"))
		for i := 0; i < longestMapping && role != "Title" && t.roles.Get(role) != nil; i++ {
			role = t.file.Name(t.roles.Get(role))
		}
		switch {
		case role == "H", role == "Title":
			return 1
		case len(role) == 2 && role[0] == 'H' && '1' <= role[1] && role[1] <= '9':
			return role[1] - '0'
		case role == "", role == "P", role == "TD", role == "TH":
			return 0
		}
		element = t.file.Dict(element.Get("P"))
	}
	return 0
}
