package object

import (
	"bytes"
	"cmp"
	"encoding/ascii85"
	"errors"
	"fmt"
	"io"

	"github.com/klauspost/compress/flate"
)

// decoderCost is the work of setting up a decompressor.
const decoderCost = 4 << 10

const zlibHeader = 2

// ErrDamaged means that a stream is missing, cut off or corrupt.
var ErrDamaged = errors.New("the PDF is damaged")

// Decode returns a stream's data, which must not be changed. With an error it returns what comes before
// the damage. A JPEG or a fax stays in its coding.
func (f *File) Decode(d *Dict) (data []byte, err error) {
	if d == nil || !f.Spend(len(d.stream)) {
		return nil, ErrDamaged
	}
	data = d.stream
	if d.isCutOff {
		err = ErrDamaged
	}
	if f.cipher != nil {
		data = f.cipher.decrypt(d.owner, data)
	}
	parameters := f.OneOrMany(d.Get("DecodeParms"))
	for i, filter := range f.OneOrMany(d.Get("Filter")) {
		var settings *Dict
		if i < len(parameters) {
			settings = f.Dict(parameters[i])
		}
		var failure error
		data, failure = f.applyFilter(f.Name(filter), settings, data)
		if failure != nil {
			err = failure
		}
		if len(data) > f.streamLimit() {
			f.Fail(ErrTooComplex)
		}
		if !f.Spend(decoderCost + len(data)) {
			return nil, f.Err()
		}
	}
	return data, err
}

// DecodePixels is Decode for an image of a known size, for which the caller has reserved the memory.
// It gives nothing if there is no room, and the reading goes on.
func (f *File) DecodePixels(d *Dict, size int) []byte {
	filters := f.OneOrMany(d.Get("Filter"))
	if len(filters) != 1 || f.Name(filters[0]) != "FlateDecode" {
		if size > f.streamLimit() {
			return nil
		}
		data, _ := f.Decode(d) // Damage shows in the length.
		return data
	}
	data := d.stream
	if f.cipher != nil {
		data = f.cipher.decrypt(d.owner, data)
	}
	pixels := make([]byte, size)
	size, _ = io.ReadFull(flate.NewReader(bytes.NewReader(data[min(zlibHeader, len(data)):])), pixels)
	var settings *Dict
	for _, parameters := range f.OneOrMany(d.Get("DecodeParms")) {
		settings = f.Dict(parameters)
	}
	return f.undoPredictor(pixels[:size], settings)
}

// streamLimit leaves room for the copies that a growing buffer makes.
func (f *File) streamLimit() int {
	const copies = 4
	return min(MaxStream, f.memoryLeft/copies)
}

func (f *File) applyFilter(filter Name, settings *Dict, data []byte) ([]byte, error) {
	// longestRun is the most bytes that one byte of the older compressions stands for.
	const longestRun = 4096
	var err error
	switch filter {
	case "FlateDecode", "Fl":
		data, err = f.inflate(data)
	case "LZWDecode", "LZW":
		f.Expect(min(longestRun*len(data), f.streamLimit()))
		data, err = decodeLZW(data, f.Resolve(settings.Get("EarlyChange")) != Value(0.0), f.streamLimit())
	case "RunLengthDecode", "RL":
		f.Expect(min(longestRun*len(data), f.streamLimit()))
		return decodeRunLength(data, f.streamLimit()), nil
	case "ASCII85Decode", "A85":
		data, _, _ = bytes.Cut(bytes.TrimPrefix(data, []byte("<~")), []byte("~"))
		return f.drain(ascii85.NewDecoder(bytes.NewReader(data)))
	case "ASCIIHexDecode", "AHx":
		return appendHex(nil, data), nil
	case "Crypt", "DCTDecode", "DCT", "CCITTFaxDecode":
		return data, nil
	default:
		return nil, fmt.Errorf("the PDF uses the unsupported compression %.40q", filter)
	}
	return f.undoPredictor(data, settings), err
}

func (f *File) inflate(data []byte) ([]byte, error) {
	if len(data) <= zlibHeader {
		return nil, nil
	}
	compressed := bytes.NewReader(data[zlibHeader:])
	if f.inflater == nil {
		f.inflater = flate.NewReader(compressed)
	} else if err := f.inflater.(flate.Resetter).Reset(compressed, nil); err != nil {
		return nil, err
	}
	return f.drain(f.inflater)
}

func (f *File) drain(decoder io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(&expecting{Reader: decoder, budget: &f.Budget}, int64(f.streamLimit())+1))
	if err != nil {
		return data, ErrDamaged
	}
	return data, nil
}

// expecting has a Budget expect what is read, since a stream's size shows only as it is unpacked.
type expecting struct {
	io.Reader
	budget *Budget
	size   int
}

func (e *expecting) Read(p []byte) (int, error) {
	n, err := e.Reader.Read(p)
	if e.size += n; !e.budget.Expect(e.size) {
		return n, e.budget.Err()
	}
	return n, err
}

// decodeRunLength stops once it has more than limit bytes.
func decodeRunLength(data []byte, limit int) []byte {
	const endOfData = 128
	var out []byte
	for len(data) > 1 && data[0] != endOfData && len(out) <= limit {
		count := int(data[0])
		if count < endOfData {
			end := min(count+2, len(data))
			out, data = append(out, data[1:end]...), data[end:]
		} else {
			out, data = append(out, bytes.Repeat(data[1:2], 257-count)...), data[2:]
		}
	}
	return out
}

// decodeLZW stops once it has more than limit bytes. compress/lzw cannot widen its codes one code early, as PDFs do.
func decodeLZW(data []byte, widensEarly bool, limit int) ([]byte, error) {
	const clearTable, endOfData, firstEntry, narrowest, widest = 256, 257, 258, 9, 12
	var out []byte
	// starts holds where each code's output began. Entry i is output i and the first byte of the next.
	var starts []int
	pending, pendingBits, width := 0, 0, narrowest
	for _, c := range data {
		pending, pendingBits = pending<<8|int(c), pendingBits+8
		if pendingBits < width {
			continue
		}
		pendingBits -= width
		code := pending >> pendingBits
		pending &= 1<<pendingBits - 1
		if len(starts) < 1<<widest {
			starts = append(starts, len(out))
		}
		switch entry := code - firstEntry; {
		case code == endOfData, len(out) > limit:
			return out, nil
		case code == clearTable:
			starts, width = starts[:0], narrowest
		case code < clearTable:
			out = append(out, byte(code))
		case entry+1 < len(starts):
			out = append(out, out[starts[entry]:starts[entry+1]]...)
			out = append(out, out[starts[entry+1]])
		default:
			return out, ErrDamaged
		}
		highest := firstEntry + len(starts) - 1
		if widensEarly {
			highest++
		}
		if highest >= 1<<width && width < widest {
			width++
		}
	}
	return out, nil
}

// undoPredictor reverses the PNG filters or the TIFF predictor, in place.
func (f *File) undoPredictor(data []byte, settings *Dict) []byte {
	const tiffPredictor, firstPNGPredictor, mostColours, mostBits = 2, 10, 32, 16
	const sub, up, average, paeth = 1, 2, 3, 4
	setting := func(key Name, usual, most float64) int {
		return int(min(max(cmp.Or(f.Number(settings.Get(key)), usual), 1), most))
	}
	pixelBits := setting("Colors", 1, mostColours) * setting("BitsPerComponent", 8, mostBits)
	pixel, columns := (pixelBits+7)/8, (setting("Columns", 1, MaxStream)*pixelBits+7)/8
	predictor := f.Number(settings.Get("Predictor"))
	if predictor != tiffPredictor && predictor < firstPNGPredictor {
		return data
	}
	out := data[:0]
	for len(data) > 0 {
		method := byte(sub)
		if predictor != tiffPredictor {
			method, data = data[0], data[1:]
		}
		row := data[:min(columns, len(data))]
		data = data[len(row):]
		for i, c := range row {
			var left, above, aboveLeft int
			if i >= pixel {
				left = int(out[len(out)-pixel])
			}
			if len(out) >= columns {
				above = int(out[len(out)-columns])
			}
			if i >= pixel && len(out) >= columns {
				aboveLeft = int(out[len(out)-columns-pixel])
			}
			switch method {
			case sub:
				c += byte(left)
			case up:
				c += byte(above)
			case average:
				c += byte((left + above) / 2)
			case paeth:
				c += byte(nearest(left+above-aboveLeft, left, above, aboveLeft))
			}
			out = append(out, c)
		}
	}
	return out
}

func nearest(target, best int, others ...int) int {
	for _, other := range others {
		if max(other-target, target-other) < max(best-target, target-best) {
			best = other
		}
	}
	return best
}
