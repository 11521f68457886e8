package jq

import (
	"strconv"

	"github.com/itchyny/gojq"
)

// elementsFunction yields the input's elements, each decoded when its turn comes.
const elementsFunction = "_input_elements"

// stream rewrites a program that only passes over an array once, so that the array is never decoded whole,
// which takes up to ten times its size. It reports whether it could. The program then takes null as its input.
func stream(query *gojq.Query, length func() int) bool {
	term := query.Term
	switch {
	case len(query.FuncDefs) > 0 || len(query.Patterns) > 0:
		return false // These may give map another meaning, or come back to the input.
	case query.Op == gojq.OpPipe:
		return stream(query.Left, length)
	case term == nil:
		return false
	}
	elements := &gojq.Term{Type: gojq.TermTypeFunc, Func: &gojq.Func{Name: elementsFunction}}
	for _, suffix := range term.SuffixList {
		index := suffix.Index
		if index != nil && (!isConstant(index.Start) || !isConstant(index.End) ||
			index.Str != nil && index.Str.Queries != nil) {
			return false // What is inside the brackets runs on the input.
		}
	}
	switch {
	case term.Type == gojq.TermTypeIdentity && len(term.SuffixList) > 0 && term.SuffixList[0].Iter:
		if len(term.SuffixList) > 1 && term.SuffixList[1].Optional {
			return false
		}
		elements.SuffixList, query.Term = term.SuffixList[1:], elements
	case term.Type == gojq.TermTypeArray:
		return term.Array.Query != nil && stream(term.Array.Query, length)
	case isCall(term, "map", 1):
		each := &gojq.Query{Left: &gojq.Query{Term: elements}, Op: gojq.OpPipe, Right: term.Func.Args[0]}
		query.Term = &gojq.Term{Type: gojq.TermTypeArray, Array: &gojq.Array{Query: each}, SuffixList: term.SuffixList}
	case isCall(term, "length", 0) && len(term.SuffixList) == 0:
		query.Term = &gojq.Term{Type: gojq.TermTypeNumber, Number: strconv.Itoa(length())}
	default:
		return false
	}
	return true
}

func isCall(term *gojq.Term, name string, arguments int) bool {
	return term.Type == gojq.TermTypeFunc && term.Func.Name == name && len(term.Func.Args) == arguments
}

// isConstant reports whether an index is absent, a number or a plain string.
func isConstant(index *gojq.Query) bool {
	if index == nil {
		return true
	}
	term := index.Term
	return term != nil && len(term.SuffixList) == 0 &&
		(term.Type == gojq.TermTypeNumber || term.Type == gojq.TermTypeString && term.Str.Queries == nil)
}
