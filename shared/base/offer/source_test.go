package offer_test

import (
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"testing"

	"foura-mcp/shared/base/offer"
)

var (
	toolName = regexp.MustCompile(`foura_[a-z]+`)
	// untailored are the calls whose text goes out as it is: an error's message, and a fact in the status line.
	untailored = regexp.MustCompile(`^(toolerr\.(New|Invalid)|New|Invalid|errors\.New|fmt\.Errorf|` +
		`.*(Facts|Session|line)\.Add(Long)?)$`)
	// beyondRead are the purposes for which foura_browser may be advised first, since foura_read cannot serve them.
	beyondRead = regexp.MustCompile(`^foura_browser$|^To stay in that country`)
)

// textOf returns what a sum of strings says, with a space for each part that is not known.
func textOf(node ast.Node) string {
	switch node := node.(type) {
	case *ast.BasicLit:
		text, _ := strconv.Unquote(node.Value)
		return text
	case *ast.BinaryExpr:
		return textOf(node.X) + textOf(node.Y)
	case *ast.SelectorExpr:
		return map[string]string{"Else": offer.Else, "Rendering": offer.Rendering}[node.Sel.Name]
	}
	return " "
}

// TestTheSourceAdvisesOnlyWhatIsTailored reads every string that the server can say.
func TestTheSourceAdvisesOnlyWhatIsTailored(t *testing.T) {
	files, seen := token.NewFileSet(), 0
	check := func(node ast.Node) bool {
		if call, ok := node.(*ast.CallExpr); ok && untailored.MatchString(types.ExprString(call.Fun)) {
			for _, argument := range call.Args {
				if name := toolName.FindString(textOf(argument)); name != "" {
					t.Errorf("%s: %s may not be listed, so name it in a hint or a note",
						files.Position(node.Pos()), name)
				}
			}
		}
		text := textOf(node)
		names := toolName.FindAllString(text, -1)
		for _, name := range names {
			if seen++; offer.Tool(name) == 0 {
				t.Errorf("%s: there is no tool %s", files.Position(node.Pos()), name)
			}
		}
		if left := offer.Set(0).Tailor(text); toolName.MatchString(left) {
			t.Errorf("%s: Tailor does not see the tool in %q", files.Position(node.Pos()), left)
		}
		if said := offer.Everything.Tailor(text); strings.Contains(said, "foura_browser") &&
			!beyondRead.MatchString(said) {
			t.Errorf("%s: advise offer.Rendering first, and foura_browser after offer.Else", files.Position(node.Pos()))
		}
		return names == nil
	}
	err := filepath.WalkDir("../..", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		file, err := parser.ParseFile(files, path, nil, parser.SkipObjectResolution)
		if err == nil && !strings.HasPrefix(filepath.ToSlash(path), "../../ops/") { // The operator is no model.
			ast.Inspect(file, check)
		}
		return err
	})
	if err != nil || seen < 50 {
		t.Fatalf("%d names were seen: %v", seen, err)
	}
}
