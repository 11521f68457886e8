package main

import (
	"context"
	"flag"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
	"foura-mcp/test/score"
)

// layoutCommand scores the text, headings and tables of each NAME.pdf in a folder against NAME.md.
func layoutCommand(flags *flag.FlagSet) scorer {
	saveIn := flags.String("save", "", "write each file's Markdown into this `folder`")
	return eachFile(func(ctx context.Context, out io.Writer, folder string) error {
		paths, _ := filepath.Glob(filepath.Join(folder, "*.pdf")) // A bad pattern matches nothing.
		if len(paths) == 0 {
			return fmt.Errorf("found no PDF")
		}
		var text, headings, tables []float64
		for _, path := range paths {
			layout, err := scoreLayout(ctx, path, *saveIn)
			if err != nil {
				return err
			}
			text = append(text, layout.Text)
			fmt.Fprintf(out, "%s text %.3f", filepath.Base(path), layout.Text)
			if len(layout.Tables.Wanted) > 0 {
				tables = append(tables, layout.Tables.F1())
				fmt.Fprintf(out, " tables %.3f", layout.Tables.F1())
			}
			if len(layout.Headings.Wanted) > 0 {
				headings = append(headings, layout.Headings.F1())
				fmt.Fprintf(out, " headings %.3f", layout.Headings.F1())
			}
			fmt.Fprintln(out, onlyIn(" extra", layout.Headings.Got, layout.Headings.Wanted)+
				onlyIn(" missing", layout.Headings.Wanted, layout.Headings.Got))
		}
		_, err := fmt.Fprintf(out, "text %s, headings %s, tables %s\n", meanOf(text), meanOf(headings), meanOf(tables))
		return err
	})
}

func scoreLayout(ctx context.Context, path, saveIn string) (score.Layout, error) {
	body, err := os.ReadFile(path)
	if err != nil {
		return score.Layout{}, err
	}
	referencePath := strings.TrimSuffix(path, ".pdf") + ".md"
	reference, err := os.ReadFile(referencePath)
	// A file that cannot be read has no text, and is scored so.
	result, _ := convert.Convert(ctx, document.NewSource(body, "", true), document.Options{KeepURLs: document.NoURLs})
	if err == nil && saveIn != "" {
		err = os.WriteFile(filepath.Join(saveIn, filepath.Base(referencePath)), result.Text, 0o644)
	}
	return score.CompareLayout(string(result.Text), string(reference)), err
}

func onlyIn(label string, items, others []string) string {
	items = slices.DeleteFunc(slices.Clone(items), func(item string) bool { return slices.Contains(others, item) })
	if len(items) == 0 {
		return ""
	}
	return fmt.Sprintf("%s %.40s", label, items)
}

func meanOf(scores []float64) string {
	sum := 0.0
	for _, value := range scores {
		sum += value
	}
	return fmt.Sprintf("%.3f (%d files)", sum/float64(max(len(scores), 1)), len(scores))
}
