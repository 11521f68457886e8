package dom

import (
	"iter"
	"math"
	"strings"
)

// NameWords yields the lower-case words of a class or id, such as "site-footer" or "shareButtons".
func NameWords(name string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for start := 0; start < len(name); {
			end := wordEnd(name, start)
			if isWordByte(name[start]) && !yield(strings.ToLower(name[start:end])) {
				return
			}
			start = end
		}
	}
}

func isWordByte(c byte) bool {
	return isUpperByte(c) || isLowerByte(c) || '0' <= c && c <= '9'
}

func isUpperByte(c byte) bool { return 'A' <= c && c <= 'Z' }

func isLowerByte(c byte) bool { return 'a' <= c && c <= 'z' }

// wordEnd lets a digit begin a word, so that none is found in a generated name such as "x9ad".
func wordEnd(name string, start int) int {
	end := start + 1
	if !isWordByte(name[start]) {
		return end
	}
	for end < len(name) && (isLowerByte(name[end]) || isUpperByte(name[end]) && isUpperByte(name[end-1])) {
		end++
	}
	return end
}

// HasWord reports whether a name holds one of words, which are in lower case.
func HasWord(name string, words ...string) bool {
	if name == "" {
		return false
	}
	// Few names have the first two letters of any word side by side, which is quicker to see than where their words
	// end.
	var firsts, seconds uint32
	for _, word := range words {
		if firsts |= 1 << (word[0] & 31); len(word) > 1 {
			seconds |= 1 << (word[1] & 31)
		} else {
			seconds = math.MaxUint32
		}
	}
	for start := range len(name) {
		if firsts>>(name[start]&31)&(seconds>>(name[min(start+1, len(name)-1)]&31))&1 == 0 || !startsWord(name, start) {
			continue
		}
		word := name[start:wordEnd(name, start)]
		for _, wanted := range words {
			if len(word) == len(wanted) && strings.EqualFold(word, wanted) {
				return true
			}
		}
	}
	return false
}

func startsWord(name string, at int) bool {
	return at == 0 || !isWordByte(name[at-1]) || isUpperByte(name[at]) && !isUpperByte(name[at-1])
}

// IsCalled reports whether an element's class or id holds one of words.
func IsCalled(n *Node, words ...string) bool {
	return HasWord(n.Attr("class"), words...) || HasWord(n.Attr("id"), words...)
}
