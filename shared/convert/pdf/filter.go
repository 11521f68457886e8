package pdf

import (
	"bytes"
	"compress/flate"
	"encoding/ascii85"
	"fmt"
	"io"
)

// decoderCost is the work of setting up a decompressor.
const decoderCost = 4 << 10

// decode returns a stream's data. Of a damaged stream it returns what comes before the damage.
func (f *file) decode(d *dict) []byte {
	if d == nil || !f.spend(len(d.stream)) {
		return nil
	}
	data := d.stream
	if f.cipher != nil {
		data = f.cipher.decrypt(d.owner, data)
	}
	for _, filter := range f.oneOrMany(d.get("Filter")) {
		const zlibHeader = 2
		switch filter := f.name(filter); filter {
		case "FlateDecode":
			data = f.drain(flate.NewReader(bytes.NewReader(data[min(zlibHeader, len(data)):])))
		case "ASCII85Decode":
			data, _, _ = bytes.Cut(data, []byte("~"))
			data = f.drain(ascii85.NewDecoder(bytes.NewReader(data)))
		case "ASCIIHexDecode":
			data = decodeHex(data)
		case "Crypt":
		default:
			f.undecoded = fmt.Errorf("the PDF uses the unsupported compression %.40q", filter)
			return nil
		}
		if !f.spend(decoderCost) {
			return nil
		}
	}
	return data
}

func (f *file) drain(decoder io.Reader) []byte {
	data, _ := io.ReadAll(io.LimitReader(decoder, maxStream+1))
	if len(data) > maxStream {
		f.fail(errTooComplex)
	}
	f.spend(len(data))
	return data
}
