package tools

import (
	"cmp"
	"context"
	"encoding/base64"
	"mime"
	"net/url"
	"path"
	"slices"
	"strings"

	"foura-mcp/shared/base/memory"
	"foura-mcp/shared/fetch"
	"foura-mcp/shared/read"
	"foura-mcp/shared/store/payload"
	"foura-mcp/shared/toolerr"
	"foura-mcp/shared/toolkit"
)

const (
	// mostUploadBytes is for all of a call's files together.
	mostUploadBytes = 10 << 20
	// uploadCopies is the memory that handing a file to the browser takes, in multiples of its size.
	uploadCopies = 5
)

// attachFiles gives each upload step the file that its value stands for. No value ever names a file on the server.
func attachFiles(ctx context.Context, call *toolkit.Call, steps []fetch.Step) (err error) {
	room := mostUploadBytes
	for i := range steps {
		step := &steps[i]
		if step.File = nil; step.Action != fetch.Upload {
			continue
		}
		value := strings.TrimSpace(step.Value)
		if payload.IsURI(value) {
			step.File, err = storedFile(ctx, call, value, room)
		} else if step.File = dataFile(value); step.File == nil {
			err = toolerr.Invalid("step %d (upload) needs a stored URI or a data: URL as its value, and never takes a path", i+1).
				Then("Write a text file as data:text/plain;name=notes.txt,Hello, and any other with ;base64 before the comma.")
		}
		if err != nil {
			return err
		}
		step.Value, room = "", room-len(step.File.Bytes)
		step.File.Name = fileName(step.File)
	}
	return memory.From(ctx).Reserve(ctx, uploadCopies*(mostUploadBytes-room))
}

// storedFile is a payload as it was fetched, and not the text that was made of it.
func storedFile(ctx context.Context, call *toolkit.Call, uri string, room int) (*fetch.File, error) {
	stored, err := call.Payloads.Open(ctx, uri)
	if err != nil {
		return nil, read.StoreError(err, uri)
	}
	if stored.Origin().Size > room {
		return nil, toolerr.Invalid("The files to upload have more than the limit of %d MiB", mostUploadBytes>>20)
	}
	file := &fetch.File{Type: stored.Origin().Type}
	if address, err := url.Parse(stored.URL); err == nil {
		file.Name = address.Path
	}
	file.Bytes, err = stored.ReadOrigin(ctx)
	return file, read.StoreError(err, uri)
}

// dataFile reads a data: URL, whose name parameter names the file. It returns nil for anything else.
func dataFile(address string) *fetch.File {
	head, data, hasData := strings.Cut(address, ",")
	scheme, head, _ := strings.Cut(head, ":")
	if !hasData || !strings.EqualFold(scheme, "data") {
		return nil
	}
	unescaped := func(text string) string {
		// A model seldom escapes a lone percent sign, and then it has escaped nothing else.
		plain, err := url.PathUnescape(text)
		if err != nil {
			return text
		}
		return plain
	}
	parameters := strings.Split(head, ";")
	file := &fetch.File{Type: cmp.Or(strings.TrimSpace(parameters[0]), "text/plain"), Bytes: []byte(unescaped(data))}
	for _, parameter := range parameters[1:] {
		switch name, value, _ := strings.Cut(parameter, "="); strings.ToLower(strings.TrimSpace(name)) {
		case "name", "filename":
			file.Name = unescaped(strings.Trim(value, `" `))
		case "base64":
			var err error
			digits := strings.TrimRight(strings.Join(strings.Fields(unescaped(data)), ""), "=")
			if file.Bytes, err = base64.RawStdEncoding.DecodeString(digits); err != nil {
				return nil
			}
		}
	}
	return file
}

// fileName is the last part of the file's name. Sites judge a file by its ending, so one is made up if need be.
func fileName(file *fetch.File) string {
	if _, name := path.Split(file.Name); name != "" {
		return name
	}
	_, ending, _ := strings.Cut(file.Type, "/")
	// A type's own name is its usual ending, where it is one at all.
	if endings, _ := mime.ExtensionsByType(file.Type); file.Type == "text/plain" {
		ending = "txt"
	} else if len(endings) > 0 && !slices.Contains(endings, "."+ending) {
		ending = endings[0][1:]
	}
	return "upload." + ending
}
