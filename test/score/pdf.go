package score

import (
	"context"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"time"

	"golang.org/x/text/unicode/norm"

	"foura-mcp/shared/convert"
	"foura-mcp/shared/convert/document"
)

var (
	// Chinese and Japanese have no spaces, so each of their characters counts as a word.
	wordPattern = regexp.MustCompile(`[\p{Han}\p{Hiragana}\p{Katakana}]|[^\p{Han}\p{Hiragana}\p{Katakana}\p{P}\p{S}\p{Z}\p{C}]+`)
)

// A PDF is how our converter and poppler's pdftotext did on one file.
type PDF struct {
	Name  string
	Words Overlap
	// Extra counts the words that only we give, and Missing those that only pdftotext gives.
	Extra, Missing map[string]int
	// Ours is the CPU time of the conversion to Markdown, and Theirs that of the pdftotext process.
	Ours, Theirs time.Duration
	Markdown     document.Result
	Err          error
}

// PDFs scores the files at some paths, and all those in folders. Nothing else in the process may run meanwhile.
func PDFs(ctx context.Context, roots ...string) ([]PDF, error) {
	var scored []PDF
	for _, root := range roots {
		err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
			if err != nil || !strings.EqualFold(filepath.Ext(path), ".pdf") {
				return err
			}
			pdf, err := scorePDF(ctx, path)
			scored = append(scored, pdf)
			return err
		})
		if err != nil {
			return nil, err
		}
	}
	if len(scored) == 0 {
		return nil, fmt.Errorf("found no PDF in %q; name files or folders", roots)
	}
	return scored, nil
}

// Pdftotext runs that program, and returns its output and its CPU time. A file that it cannot read gives no output.
func Pdftotext(ctx context.Context, arguments ...string) (string, time.Duration, error) {
	command := exec.CommandContext(ctx, "pdftotext", arguments...)
	text, err := command.Output()
	if command.ProcessState == nil {
		return "", 0, err
	}
	return string(text), command.ProcessState.UserTime() + command.ProcessState.SystemTime(), nil
}

func scorePDF(ctx context.Context, path string) (PDF, error) {
	pdf := PDF{Name: strings.TrimSuffix(filepath.Base(path), filepath.Ext(path))}
	body, err := os.ReadFile(path)
	if err != nil {
		return pdf, err
	}
	var theirText string
	if theirText, pdf.Theirs, err = Pdftotext(ctx, "-q", path, "-"); err != nil {
		return pdf, err
	}
	source := document.NewSource(body, "application/pdf", true)
	runtime.GC()
	pdf.Ours = cpuDuring(func() { pdf.Markdown, pdf.Err = convert.Convert(ctx, source, document.Options{}) })
	text, _ := convert.Convert(ctx, source, document.Options{Format: document.Text}) // It fails as Markdown did.
	got, wanted := pdfWords(pageOrImageMark.ReplaceAllString(string(text.Text), "")), pdfWords(theirText)
	pdf.Words, pdf.Extra, pdf.Missing = compare(got, wanted), surplus(got, wanted), surplus(wanted, got)
	return pdf, nil
}

func pdfWords(text string) []string {
	return wordPattern.FindAllString(strings.ToLower(norm.NFKC.String(text)), -1)
}
