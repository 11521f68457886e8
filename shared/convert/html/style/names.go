package style

import (
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/convert/html/dom"
)

// names are the classes, ids and tags that a page uses. Only a page with rules needs them.
type names struct {
	classes, ids, tags map[string]*name
	classLists         map[string]*classList
	slab               []name
}

// A classList is what follows from a class attribute alone. A page repeats a few of them.
type classList struct {
	// utilities is what its well-known classes set, and is nil if it has none.
	utilities *cascade
	names     []*name
}

// mostRemembered bounds the class lists and inline styles that are kept.
const mostRemembered = 4000

func (s *names) count(root *dom.Node, isIgnored func(*dom.Node) bool) {
	const usual = 256
	s.classes, s.ids, s.tags = make(map[string]*name, 2*usual), map[string]*name{}, map[string]*name{}
	root.Walk(0, func(n *dom.Node) bool {
		if n.IsText || n.Tag == atom.Head {
			return false
		}
		s.intern(s.tags, n.Name()).uses++
		if id := n.Attr("id"); id != "" {
			s.intern(s.ids, id).uses++
		}
		for _, class := range s.classList(n).names {
			class.uses++
		}
		return !n.Is(dom.Opaque) && !isIgnored(n)
	})
}

func (s *names) intern(among map[string]*name, key string) *name {
	const slabSize = 64
	known := among[key]
	if known == nil {
		if len(s.slab) == 0 {
			s.slab = make([]name, slabSize)
		}
		known, s.slab = &s.slab[0], s.slab[1:]
		among[key] = known
	}
	return known
}

var noClasses classList

func (s *names) classList(n *dom.Node) *classList {
	classes := n.Attr("class")
	if classes == "" {
		return &noClasses
	}
	list := s.classLists[classes]
	if list != nil {
		return list
	}
	list = &noClasses
	var c cascade
	var own []*name
	if s.classes != nil {
		own = make([]*name, 0, strings.Count(classes, " ")+1)
	}
	for class := range dom.Classes(classes) {
		c.addUtility(class)
		if s.classes != nil {
			own = append(own, s.intern(s.classes, class))
		}
	}
	if c.values[display] == none && (c.isDialog && c.isShown || slices.ContainsFunc(strings.Fields(classes), mayShowAtSomeWidth)) {
		c.values[display] = other
	}
	if c.values != [propertyCount]value{} {
		list = &classList{utilities: new(c), names: own}
	} else if own != nil {
		list = &classList{names: own}
	}
	if len(s.classLists) < mostRemembered {
		s.classLists[classes] = list
	}
	return list
}
