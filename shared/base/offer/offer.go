// Package offer knows what a server offers one caller, and keeps advice within that.
//
// Any text for a model may name a tool. It is fitted to the caller by Tailor on its way out, so whoever writes it
// needs to keep only one rule: a sentence that names a tool holds nothing that matters without that tool.
package offer

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// A Set holds tools, and the features that some of their arguments need.
type Set uint16

// The tools, in the order of Names, and then the features.
const (
	Read Set = 1 << iota
	Crawl
	Search
	Interact
	Single
	Proxy
	Browser
	Auto
	// FourA is set if requests go through the FourA API.
	FourA
	// OwnBrowser is set if the server has a browser of its own.
	OwnBrowser
	// Whole is set if the schemas spell out everything, even what is obvious or is in another tool's.
	Whole

	Tools      = FourA - 1
	Everything = Whole<<1 - 1
)

const prefix = "foura_"

// Names are the tools' names, less their prefix.
var Names = []string{"read", "crawl", "search", "interact", "single", "proxy", "browser", "auto"}

// Tool returns the Set of the one tool with that name, or zero.
func Tool(name string) Set {
	if i := slices.Index(Names, strings.TrimPrefix(name, prefix)); i >= 0 {
		return 1 << i
	}
	return 0
}

// Parse reads a list of tools as people type it. An empty list means all of them.
func Parse(list string) (Set, error) {
	var tools Set
	for name := range strings.FieldsFuncSeq(list, func(r rune) bool { return r == ',' || unicode.IsSpace(r) }) {
		tool := Tool(strings.ToLower(name))
		if tool == 0 {
			return 0, fmt.Errorf("there is no tool %q; the tools are %s", name, strings.Join(Names, ", "))
		}
		tools |= tool
	}
	if tools == 0 {
		return Tools, nil
	}
	return tools, nil
}

// Has reports whether s holds all that is wanted.
func (s Set) Has(wanted Set) bool { return s&wanted == wanted }
