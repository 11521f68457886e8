package office

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"path"
	"slices"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/media"
	"foura-mcp/shared/convert/office/legacy"
	"foura-mcp/shared/convert/xmltree"
)

const (
	// maxUnpacked bounds what is unpacked for one conversion, and with it the time.
	maxUnpacked = 128 << 20
	// A part over both of these is refused unread. Real XML shrinks by a factor of 5 to 50.
	suspectSize  = 16 << 20
	suspectRatio = 200
	// openingCost is charged for each part opened, so that many references to an empty one are not free.
	openingCost = 256
)

var (
	errUnpacked  = fmt.Errorf("%w: it unpacks to more than %d MiB of text, or uses the same parts over and over", document.ErrTooLarge, maxUnpacked>>20)
	errRatio     = fmt.Errorf("%w: a part of more than %d MiB is compressed more than %d times", document.ErrTooLarge, suspectSize>>20, suspectRatio)
	errEncrypted = errors.New("encrypted")
)

// binaryExtensions mark the parts that are never unpacked, and so need no memory.
var binaryExtensions = []string{
	".png", ".jpg", ".jpeg", ".gif", ".bmp", ".tif", ".tiff", ".webp", ".emf", ".wmf", ".wdp", ".bin", ".xlsx", ".docx", ".pdf",
	".ttf", ".otf", ".odttf", ".fntdata", ".woff", ".woff2", ".mp3", ".mp4", ".m4a", ".mov", ".wav", ".wmv",
}

// An archive gives the parts of a zip file within a budget. It keeps its first error, and after
// that every part is empty, so readers need not check each step.
type archive struct {
	ctx   context.Context
	parts map[string]*zip.File
	// restated stands in for parts, for an older format.
	restated legacy.Parts
	// textSize is the declared size of the parts that may be unpacked.
	textSize int
	// budget is how many more bytes may be unpacked.
	budget int
	// ignore names the elements that trees leave out.
	ignore func(name string) bool
	err    error
}

func openSource(ctx context.Context, source *document.Source) (*archive, error) {
	if !source.Type.IsLegacyOffice() {
		return openArchive(ctx, source.Bytes)
	}
	parts, limit, err := legacy.Restate(ctx, source)
	return &archive{ctx: ctx, restated: parts, textSize: min(legacy.TextSize(source), limit), budget: 2 * limit,
		ignore: isFormatting}, err
}

func openArchive(ctx context.Context, body []byte) (*archive, error) {
	directory, err := media.OpenZip(body)
	if errors.Is(err, media.ErrZipEntries) {
		return nil, fmt.Errorf("%w: %w", document.ErrTooLarge, err)
	}
	if err != nil {
		return nil, err
	}
	a := &archive{ctx: ctx, parts: map[string]*zip.File{}, ignore: isFormatting}
	for _, file := range directory.File {
		name := media.EntryName(file.Name)
		if slices.Contains(binaryExtensions, path.Ext(name)) {
			continue
		}
		if file.UncompressedSize64 > suspectSize && file.UncompressedSize64/suspectRatio > min(file.CompressedSize64, uint64(len(body))) {
			return nil, errRatio
		}
		a.parts[name] = file
		a.textSize = min(a.textSize+int(min(file.UncompressedSize64, maxUnpacked)), maxUnpacked)
	}
	const spare = 1 << 20
	a.budget = min(2*a.textSize+spare, maxUnpacked)
	return a, nil
}

// isFormatting names the commonest elements that say nothing about the text. A Fallback repeats the Choice before it.
func isFormatting(name string) bool {
	switch name {
	case "Fallback", "rFonts", "sz", "szCs", "lang", "color", "spacing", "ind", "jc", "shd", "tabs", "proofErr", "tcBorders", "tcW",
		"tcMar", "tblPr", "tblGrid", "rPrChange", "pPrChange", "tcPrChange", "trPrChange", "sectPr", "latentStyles", "sdtPr", "spPr",
		"timing", "lstStyle", "binData":
		return true
	}
	return false
}

// describeError gives an error its kind, and says what sort of file it is about.
func describeError(mediaType media.Type, err error) error {
	switch {
	case errors.Is(err, document.ErrTooLarge), errors.Is(err, document.ErrPageRange):
		return err
	case errors.Is(err, legacy.ErrOlder):
		return fmt.Errorf("%w: the file was saved by a version of Office from before 1997, whose formats are not read",
			document.ErrUnreadable)
	case errors.Is(err, errEncrypted), errors.Is(err, legacy.ErrEncrypted):
		return fmt.Errorf("%w: the file is %s that is encrypted with a password or DRM", document.ErrUnreadable, mediaType.Name())
	}
	return fmt.Errorf("%w: the file is %s that is damaged or incomplete (%.200s)", document.ErrUnreadable, mediaType.Name(), err.Error())
}

func (a *archive) fail(err error) { a.err = cmp.Or(a.err, err) }

func (a *archive) has(name string) bool {
	return a.parts[media.EntryName(name)] != nil || a.restated[name] != nil
}

// unpack hands a part's bytes to read. A missing part is an error.
func (a *archive) unpack(name string, read func(io.Reader) error) {
	const encryptedFlag = 1
	file := a.parts[media.EntryName(name)]
	a.budget -= openingCost
	switch {
	case a.restated[name] != nil:
	case file == nil:
		a.fail(fmt.Errorf("the part %.80q is missing", name))
	case file.Flags&encryptedFlag != 0:
		a.fail(errEncrypted)
	}
	a.fail(a.ctx.Err())
	if a.err != nil {
		return
	}
	if file == nil {
		content, err := a.restated[name]()
		if a.fail(err); err == nil {
			a.fail(read(budgetedReader{bytes.NewReader(content), a}))
		}
		return
	}
	content, err := file.Open()
	if err != nil {
		a.fail(err)
		return
	}
	defer content.Close()
	a.fail(read(budgetedReader{content, a}))
}

// budgetedReader charges what is read to an archive's budget.
type budgetedReader struct {
	io.Reader
	archive *archive
}

func (m budgetedReader) Read(buffer []byte) (int, error) {
	if m.archive.budget < 0 {
		return 0, errUnpacked
	}
	n, err := m.Reader.Read(buffer)
	m.archive.budget -= n
	return n, err
}

// stream hands read an XML part whose root has been entered. Read reports whether it went through to the end.
func (a *archive) stream(name string, read func(r *xmltree.Reader, root *xmltree.Node) (whole bool)) {
	a.unpack(name, func(content io.Reader) error {
		reader := xmltree.NewReader(a.ctx, transform.NewReader(content, unicode.BOMOverride(transform.Nop)))
		reader.Ignore = a.ignore
		root := reader.Root()
		if root == nil || !read(reader, root) || reader.Err() != nil {
			return reader.Err()
		}
		// The checksum, which shows damage that still parses, is compared at the last byte.
		_, err := io.Copy(io.Discard, content)
		return err
	})
}

// tree returns a whole XML part, or nil if the name is empty.
func (a *archive) tree(name string) *xmltree.Node {
	var tree *xmltree.Node
	if name != "" {
		a.stream(name, func(r *xmltree.Reader, root *xmltree.Node) bool {
			tree = r.Fill(root)
			return true
		})
	}
	return tree
}

// optionalTree is tree for a part that a file may lack.
func (a *archive) optionalTree(name string) *xmltree.Node {
	if !a.has(name) {
		return nil
	}
	return a.tree(name)
}

// html returns a part that is a web page, as UTF-8.
func (a *archive) html(name string) []byte {
	var page []byte
	a.unpack(name, func(content io.Reader) (err error) {
		page, err = io.ReadAll(io.LimitReader(content, document.MaxMarkupBytes+1))
		if len(page) > document.MaxMarkupBytes {
			return fmt.Errorf("%w: one of its pages is over %d MiB", document.ErrTooLarge, document.MaxMarkupBytes>>20)
		}
		return err
	})
	return media.WithoutBOM(media.Decode("", page))
}
