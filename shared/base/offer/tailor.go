package offer

import (
	"iter"
	"regexp"
	"strings"
)

// Else stands between two sentences. The second is said only if the first cannot be.
const Else = " " + elseMark

const elseMark = "Failing that: "

// Rendering is how advice names foura_read made to use a browser, which only the server's own can do.
// It is what to advise before foura_browser.
const Rendering = "foura_read with wait_for"

var (
	// A name in quotes, or inside an address or a path, is a page's text and no advice.
	quoted  = regexp.MustCompile(`"(?:[^"\\]|\\.)*"`)
	mention = regexp.MustCompile(`(?:^| )(` + Rendering + `|` + prefix + `[a-z]+)\b`)
)

// Tailor returns a text without the sentences that name a tool which s lacks.
func (s Set) Tailor(text string) string {
	if !strings.Contains(text, prefix) && !strings.Contains(text, Else) {
		return text
	}
	var lines []string
	for line := range strings.SplitSeq(text, "\n") {
		if kept := s.tailorLine(line); kept != "" || line == "" {
			lines = append(lines, kept)
		}
	}
	return strings.Join(lines, "\n")
}

func (s Set) tailorLine(line string) string {
	var kept []string
	// isSaid is whether the last sentence, or one that it stands in for, was kept.
	isSaid := false
	for sentence, bare := range sentences(line) {
		sentence, isFallback := strings.CutPrefix(sentence, elseMark)
		if isFallback && isSaid {
			continue
		}
		if isSaid = s.Has(needs(bare)); isSaid {
			kept = append(kept, sentence)
		}
	}
	return strings.Join(kept, " ")
}

// sentences yields each sentence of a line, as it is and with its quotations blanked.
func sentences(line string) iter.Seq2[string, string] {
	blanked := quoted.ReplaceAllStringFunc(line, func(text string) string { return strings.Repeat("_", len(text)) })
	return func(yield func(sentence, bare string) bool) {
		start := 0
		for bare := range strings.SplitAfterSeq(blanked, ". ") {
			if !yield(strings.TrimSuffix(line[start:start+len(bare)], " "), bare) {
				return
			}
			start += len(bare)
		}
	}
}

// needs returns what a sentence names.
func needs(sentence string) (named Set) {
	for _, found := range mention.FindAllStringSubmatch(sentence, -1) {
		if named |= Tool(found[1]); found[1] == Rendering {
			named |= Read | OwnBrowser
		}
	}
	return named
}
