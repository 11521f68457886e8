package media

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/klauspost/compress/gzip"
	"github.com/richardlehane/mscfb"
)

const (
	// MaxZipEntries bounds the memory that a zip file's directory takes.
	MaxZipEntries = 20_000
	// MaxGunzipped is the largest sitemap that the protocol allows.
	MaxGunzipped = 50 << 20

	compoundFileSignature = "\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"
)

// Errors for a container that is over a limit.
var (
	ErrZipEntries = fmt.Errorf("the file has more than %d parts", MaxZipEntries)
	ErrGzipSize   = fmt.Errorf("the gzip file unpacks to more than %d MiB", MaxGunzipped>>20)
)

// OpenZip reads a zip file's directory, unless it is too long.
func OpenZip(body []byte) (*zip.Reader, error) {
	// The directory's own count cannot be trusted, but each entry starts with this signature.
	if bytes.Count(body, []byte("PK\x01\x02")) > MaxZipEntries {
		return nil, ErrZipEntries
	}
	archive, err := zip.NewReader(bytes.NewReader(body), int64(len(body)))
	if errors.Is(err, zip.ErrInsecurePath) {
		err = nil // Nothing is written to disk.
	}
	return archive, err
}

// mainParts tell what a zip file is, by how the name of an entry starts.
var mainParts = []struct {
	prefix string
	is     Type
}{
	{"word/document", DOCX}, {"ppt/presentation", PPTX}, {"xl/workbook.bin", XLSB}, {"xl/workbook", XLSX},
	{"meta-inf/container.xml", EPUB},
}

func zipType(body []byte) Type {
	// These formats start with an uncompressed entry that holds their type.
	for _, known := range []Type{EPUB, ODT, ODS, ODP} {
		if bytes.Contains(head(body), []byte("mimetype"+known)) {
			return known
		}
	}
	archive, err := OpenZip(body)
	for _, part := range mainParts {
		if err != nil {
			// A damaged file has no directory, but names stand before their entries too.
			if bytes.Contains(body, []byte("\x00"+part.prefix)) {
				return part.is
			}
			continue
		}
		for _, file := range archive.File {
			if strings.HasPrefix(EntryName(file.Name), part.prefix) {
				return part.is
			}
		}
	}
	return Zip
}

// EntryName gives the form in which names in a zip file are compared. Office ignores their case.
func EntryName(name string) string {
	return strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(name, `\`, "/"), "/"))
}

// compoundFileType tells the formats of Office 97-2003 apart by the names of their streams.
func compoundFileType(declared Type, body []byte) Type {
	container, err := mscfb.New(bytes.NewReader(body))
	hasStream := func(name string) bool {
		if err == nil {
			// Deeper ones belong to embedded documents.
			return slices.ContainsFunc(container.File, func(f *mscfb.File) bool {
				return len(f.Path) == 0 && strings.EqualFold(f.Name, name)
			})
		}
		inUTF16 := strings.Join(strings.Split(name, ""), "\x00") + "\x00\x00\x00"
		return bytes.Contains(body, []byte(inUTF16))
	}
	switch {
	case hasStream("EncryptedPackage"):
		return EncryptedOffice
	case hasStream("PowerPoint Document"), hasStream("PP40"):
		return PPT
	case hasStream("WordDocument"):
		return DOC
	case hasStream("Workbook"), hasStream("Book"):
		return XLS
	case declared == DOC, declared == XLS, declared == PPT:
		return declared
	}
	return "application/x-ole-storage"
}

// GunzippedSize measures a gzip file's content without keeping it. The size that the file states may be false.
func GunzippedSize(body []byte) (int, error) {
	var size int64
	err := eachGzipMember(body, func(member io.Reader) error {
		n, err := io.Copy(io.Discard, io.LimitReader(member, MaxGunzipped+1-size))
		size += n
		if size > MaxGunzipped {
			return ErrGzipSize
		}
		return err
	})
	return int(size), err
}

// Gunzip returns a gzip file's content, in a buffer of just its size.
func Gunzip(ctx context.Context, body []byte) ([]byte, error) {
	if err := ctx.Err(); err != nil {
		return nil, err
	}
	size, err := GunzippedSize(body)
	if err := cmp.Or(ctx.Err(), err); err != nil {
		return nil, err
	}
	content := bytes.NewBuffer(make([]byte, 0, size+bytes.MinRead))
	err = eachGzipMember(body, func(member io.Reader) error {
		_, err := content.ReadFrom(member)
		return err
	})
	return content.Bytes(), err
}

// eachGzipMember ignores what follows the last member, as gunzip does. Scripts often leave a line end there.
func eachGzipMember(body []byte, read func(io.Reader) error) error {
	input := bytes.NewReader(body)
	member, err := gzip.NewReader(input)
	for err == nil {
		member.Multistream(false)
		err = read(member)
		if err != nil || !bytes.HasPrefix(body[len(body)-input.Len():], []byte("\x1F\x8B")) {
			break
		}
		err = member.Reset(input)
	}
	return err
}
