package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"time"

	"foura-mcp/test/score"
)

// pdfTable compares our PDF converter with pdftotext, on the files under -documents and on generated ones.
func (b *bench) pdfTable(t *table) error {
	if !t.wantsAll() {
		return nil
	}
	t.columns = []string{"PDF to text", "CPU, ms", "`pdftotext`", "Ratio", "Without its start", "Word F1"}
	if _, err := exec.LookPath("pdftotext"); err != nil {
		return fmt.Errorf("%w pdftotext, from poppler-utils", errMissing)
	}
	ctx := context.Background()
	starts := make([]time.Duration, b.starts)
	for i := range starts {
		var err error
		if _, starts[i], err = score.Pdftotext(ctx, "-v"); err != nil {
			return err
		}
	}
	addRow := func(name string, pdfs ...score.PDF) {
		var ours, theirs, f1 float64
		for _, pdf := range pdfs {
			ours, theirs, f1 = ours+milliseconds(pdf.Ours), theirs+milliseconds(pdf.Theirs), f1+pdf.Words.F1()
		}
		count := float64(len(pdfs))
		t.row(name, figure(ours), figure(theirs), times(theirs/ours),
			times((theirs-count*median(starts, milliseconds))/ours), fmt.Sprintf("%.3f", f1/count))
	}

	if b.documents != "" {
		pdfs, err := b.scorePDFs(ctx, b.documents)
		if err != nil {
			return err
		}
		addRow(fmt.Sprintf("%d real files", len(pdfs)), pdfs...)
	}
	const pages = 100
	file := filepath.Join(b.folder, "generated.pdf")
	if err := os.WriteFile(file, []byte(typeset(b.words, pages*linesOnPage)), 0o600); err != nil {
		return err
	}
	pdfs, err := b.scorePDFs(ctx, file)
	if err == nil {
		addRow(fmt.Sprintf("%d generated pages", pages), pdfs...)
	}
	return err
}

// scorePDFs gives each file the median of several runs' times.
func (b *bench) scorePDFs(ctx context.Context, root string) ([]score.PDF, error) {
	runs := make([][]score.PDF, b.alone.rounds)
	for i := range runs {
		var err error
		if runs[i], err = score.PDFs(ctx, root); err != nil {
			return nil, err
		}
	}
	pdfs := slices.Clone(runs[0])
	for i := range pdfs {
		pdfs[i].Ours = time.Duration(median(runs, func(run []score.PDF) float64 { return float64(run[i].Ours) }))
		pdfs[i].Theirs = time.Duration(median(runs, func(run []score.PDF) float64 { return float64(run[i].Theirs) }))
	}
	return pdfs, nil
}
