package main

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"foura-mcp/shared/base/rawjson"

	"github.com/spf13/cobra"
)

// A picture is an image that a tool gave: a file, a screenshot or a scanned page.
type picture struct {
	mediaType string
	data      []byte
}

// deliverPictures saves a result's pictures in a folder, unless that is empty. Otherwise standard output can take one.
func deliverPictures(cmd *cobra.Command, fields rawjson.Object, pictures []picture, folder string) error {
	_, isTerminal := terminal(cmd.OutOrStdout())
	isScreenshot := strings.EqualFold(strings.TrimSpace(cmd.Flag("format").Value.String()), "screenshot")
	isDocument := !isScreenshot && !strings.HasPrefix(fields.Get("content_type").Text(), "image/")
	switch {
	case len(pictures) == 0:
		return nil
	case folder != "":
		return savePictures(cmd, pictures, folder)
	case isDocument && fields.Get("data").Text() == "":
		return errors.New("this has only scanned pages, and no text: add --images FOLDER to save them")
	case isDocument:
		cmd.PrintErrf("Scanned pages left out: %d. Add --images FOLDER to save them.\n", len(pictures))
		return nil
	case len(pictures) > 1:
		return fmt.Errorf("this gives %d images: add --images FOLDER to save them", len(pictures))
	case isTerminal:
		return fmt.Errorf("this is an image of type %s: redirect the output to a file, or add --images FOLDER", pictures[0].mediaType)
	}
	_, err := cmd.OutOrStdout().Write(pictures[0].data)
	return err
}

func savePictures(cmd *cobra.Command, pictures []picture, folder string) error {
	if err := os.MkdirAll(folder, 0o777); err != nil {
		return err
	}
	for i, picture := range pictures {
		path := filepath.Join(folder, fmt.Sprintf("image-%d.%s", i+1, filepath.Base(picture.mediaType)))
		if err := os.WriteFile(path, picture.data, 0o666); err != nil {
			return err
		}
		cmd.PrintErrln("Saved", path)
	}
	return nil
}
