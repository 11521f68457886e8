package object

import (
	"bytes"
	"compress/lzw"
	"compress/zlib"
	"errors"
	"fmt"
	"math/rand/v2"
	"testing"
)

func decode(t *testing.T, entries string, data []byte) ([]byte, error) {
	t.Helper()
	file, err := Open(t.Context(), fmt.Appendf(nil, "%%PDF-1.7\n1 0 obj<<%s/Length %d>>stream\n%s\nendstream", entries, len(data), data))
	if err != nil {
		return nil, err
	}
	return file.Decode(file.Dict(reference(1)))
}

func TestFilters(t *testing.T) {
	var predicted bytes.Buffer
	writer := zlib.NewWriter(&predicted)
	_, _ = writer.Write([]byte("\x01a\x01\x02\x02\x02\x03\x34\x02\x04\x02\x01"))
	writer.Close()
	for _, test := range []struct{ entries, data, want string }{
		{"/Filter/LZWDecode", "\x80\x0B\x60\x50\x22\x0C\x0C\x85\x01", "-----A---B"},
		{"/Filter/RunLengthDecode", "\x01ab\xFEc\x80ignored", "abccc"},
		{"/Filter/FlateDecode/DecodeParms<</Predictor 12/Columns 2>>", predicted.String(), "abcdefgh"},
	} {
		if got, err := decode(t, test.entries, []byte(test.data)); err != nil || string(got) != test.want {
			t.Errorf("%s: got %q, %v; want %q", test.entries, got, err, test.want)
		}
	}
}

func TestLZWThroughEveryCodeWidth(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	want := make([]byte, 100_000)
	for i := range want {
		want[i] = byte('a' + random.IntN(5))
	}
	var packed bytes.Buffer
	writer := lzw.NewWriter(&packed, lzw.MSB, 8)
	_, _ = writer.Write(want)
	writer.Close()
	if got, err := decode(t, "/Filter/LZWDecode/DecodeParms<</EarlyChange 0>>", packed.Bytes()); err != nil || !bytes.Equal(got, want) {
		t.Errorf("got %d bytes that differ, %v", len(got), err)
	}
}

func TestLimits(t *testing.T) {
	if _, err := decode(t, "/Filter/RunLengthDecode", bytes.Repeat([]byte("\x81x"), MaxStream/128+1)); !errors.Is(err, ErrTooComplex) {
		t.Errorf("a run-length bomb gave %v", err)
	}
	if budget := (Budget{ctx: t.Context(), maxWork: 100}); !budget.Spend(100) || budget.Spend(workBetweenChecks) {
		t.Error("the work does not end at its limit")
	}
	budget := Budget{ctx: t.Context(), maxWork: 1 << 30, memoryLeft: 1 << 20}
	p := parser{Lexer: &Lexer{budget: &budget, rest: append([]byte("["), bytes.Repeat([]byte("/"), 1<<20)...)}}
	if p.value(p.Next(), 0); !errors.Is(budget.Err(), ErrTooComplex) {
		t.Errorf("an endless array gave %v", budget.Err())
	}
}

func FuzzFilters(f *testing.F) {
	f.Add([]byte("\x80\x0B\x60\x50\x22\x0C\x0C\x85\x01"), uint8(2))
	f.Fuzz(func(t *testing.T, data []byte, columns uint8) {
		for _, filter := range []string{"LZW", "RL", "Fl", "A85", "AHx"} {
			got, _ := decode(t, fmt.Sprintf("/Filter/%s/DecodeParms<</Predictor 12/Columns %d>>", filter, columns), data)
			if len(got) > MaxStream {
				t.Errorf("%s gave %d bytes", filter, len(got))
			}
		}
	})
}
