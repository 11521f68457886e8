package payload

import (
	"bytes"
	"context"
	"errors"
	"io"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"foura-mcp/test/fake/localaws"
)

var owner, stranger = Owner{1}, Owner{2}

func storeOn(blobs Blobs) Store {
	return Store{Blobs: blobs, Owner: owner, Log: slog.New(slog.DiscardHandler)}
}

func stores(t *testing.T) map[string]Store {
	aws := localaws.Start(t)
	return map[string]Store{"disk": storeOn(&Disk{Dir: t.TempDir()}), "s3": storeOn(S3{Bucket: aws.NewBucket(), Client: aws.Clients().S3})}
}

func put(t *testing.T, store Store, body string) *Payload {
	t.Helper()
	stored, err := store.Put(t.Context(), About{}, []byte(body), nil)
	if err != nil {
		t.Fatal(err)
	}
	return stored
}

func TestAnyRangeOfCharactersComesBack(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	text := make([]rune, 70_000)
	for i := range text {
		text[i] = []rune("a\né漢😀")[random.IntN(5)]
	}
	for name, store := range stores(t) {
		stored, err := store.Open(t.Context(), put(t, store, string(text)).URI)
		if err != nil || stored.Index.Chars != len(text) {
			t.Fatalf("%s: %+v, %v", name, stored, err)
		}
		for range 60 {
			offset, limit := max(0, random.IntN(6)<<14+random.IntN(3)-1), random.IntN(40_000)>>random.IntN(16)
			got, err := stored.ReadChars(t.Context(), offset, limit)
			if want := text[min(offset, len(text)):min(offset+limit, len(text))]; err != nil || string(got) != string(want) {
				t.Fatalf("%s: %d characters from %d: got %d bytes, %v", name, limit, offset, len(got), err)
			}
		}
	}
}

func TestSomeoneElsesPayloadLooksLikeNone(t *testing.T) {
	for name, store := range stores(t) {
		uri := put(t, store, "private").URI
		for who, uri := range map[Owner]string{stranger: uri, owner: URIPrefix + "00000000-0000-4000-8000-000000000000", {3}: URIPrefix + "../../etc/passwd"} {
			store.Owner = who
			if _, err := store.Open(t.Context(), uri); !errors.Is(err, ErrNotFound) || err.Error() != ErrNotFound.Error() {
				t.Errorf("%s: %s gave %v", name, uri, err)
			}
		}
	}
}

func TestTheLinkGivesTheBytes(t *testing.T) {
	store, body := stores(t)["s3"], []byte{0, 0xff, 0xfe, '\n'}
	stored, err := store.Put(t.Context(), About{Body: Content{Undecoded: true}}, body, nil)
	if err != nil {
		t.Fatal(err)
	}
	link, err := stored.Link(t.Context())
	if err != nil || !strings.Contains(link, "X-Amz-Expires=900") {
		t.Fatalf("got %q, %v", link, err)
	}
	response, err := http.Get(link)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if got, _ := io.ReadAll(response.Body); !bytes.Equal(got, body) {
		t.Errorf("downloaded %q", got)
	}
}

func TestAPayloadExpiresAfterAnHour(t *testing.T) {
	store := storeOn(&Disk{Dir: t.TempDir()})
	synctest.Test(t, func(t *testing.T) {
		uri := put(t, store, "text").URI
		time.Sleep(Lifetime - time.Second)
		_, before := store.Open(t.Context(), uri)
		time.Sleep(time.Second)
		if _, after := store.Open(t.Context(), uri); before != nil || !errors.Is(after, ErrNotFound) {
			t.Errorf("before: %v, after: %v", before, after)
		}
	})
}

func TestTheFolderIsPrivateAndMayVanish(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "cache", "payloads")
	store := storeOn(&Disk{Dir: dir})
	first := put(t, store, "first")
	if err := os.RemoveAll(dir); err != nil {
		t.Fatal(err)
	}
	if _, err := first.ReadBody(t.Context()); !errors.Is(err, ErrNotFound) {
		t.Errorf("after the folder went: %v", err)
	}
	put(t, store, "second")
	files, _ := filepath.Glob(filepath.Join(dir, "*"))
	for _, path := range append(files, dir) {
		if info, err := os.Stat(path); err != nil || len(files) != 2 || info.Mode().Perm()&0o077 != 0 && runtime.GOOS != "windows" {
			t.Errorf("%s, one of %d files: %v, %v", path, len(files), info.Mode(), err)
		}
	}
}

func TestTheFolderLosesExpiredAndOldestPayloadsAndNothingElse(t *testing.T) {
	dir := t.TempDir()
	longAgo := time.Now().Add(-2 * Lifetime)
	expired, usersOwn := filepath.Join(dir, strings.Repeat("a", 64)+bodySuffix), filepath.Join(dir, "notes.json")
	for _, path := range []string{expired, usersOwn} {
		if err := errors.Join(os.WriteFile(path, nil, 0o600), os.Chtimes(path, longAgo, longAgo)); err != nil {
			t.Fatal(err)
		}
	}
	const limit = 1 << 20
	store := storeOn(&Disk{Dir: dir, MaxBytes: limit})
	var last *Payload
	for range 40 {
		last = put(t, store, strings.Repeat("x", 100_000))
	}
	bodies, _ := filepath.Glob(filepath.Join(dir, "*"+bodySuffix))
	_, lastErr := last.ReadBody(t.Context())
	_, expiredErr := os.Stat(expired)
	if _, ownErr := os.Stat(usersOwn); len(bodies) > limit/100_000 || lastErr != nil || expiredErr == nil || ownErr != nil {
		t.Errorf("%d bodies; the last: %v; the expired: %v; the user's: %v", len(bodies), lastErr, expiredErr, ownErr)
	}
	if _, err := store.Put(t.Context(), About{}, make([]byte, limit), nil); err == nil {
		t.Error("a body over the cap was stored")
	}
}

// The files in testdata/v1 were written by format version 1, and must open in every later release.
func TestFormatVersion1Opens(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stored, err := storeOn(&Disk{Dir: "testdata/v1"}).Open(t.Context(), "foura-mcp://payload/68a1a120-57c5-4adc-a2bc-ac250e0f3671")
		if err != nil {
			t.Fatal(err)
		}
		part, _ := stored.ReadChars(t.Context(), 2, 4)
		source, _ := stored.ReadOrigin(t.Context())
		if string(part) != "Café" || string(source) != "<h1>Caf\xe9</h1>" || *stored.View != (View{Format: "markdown", FullPage: true, Selector: "h1"}) ||
			*stored.Source != (Content{"text/html", true, "text/html; charset=latin1", 13}) || stored.Title != "Café" || stored.URL != "https://example.com/" || stored.Status != 200 {
			t.Errorf("got %q, %q, %+v", part, source, stored.About)
		}
	})
}

func TestNoCallerPushesOutAnothersPayloadOrLeavesItNoRoom(t *testing.T) {
	const limit = 4 << 20
	disk, random := &Disk{Dir: t.TempDir(), MaxBytes: limit}, rand.New(rand.NewPCG(1, 2))
	modest := storeOn(disk)
	var kept []*Payload
	for i := range 300 {
		greedy := storeOn(disk)
		greedy.Owner = Owner{2, byte(random.IntN(3))}
		put(t, greedy, strings.Repeat("x", random.IntN(150_000)))
		if i%60 == 0 {
			kept = append(kept, put(t, modest, "mine"))
		}
	}
	for _, stored := range kept {
		if body, err := stored.ReadBody(t.Context()); string(body) != "mine" {
			t.Errorf("got %q, %v", body, err)
		}
	}
	files, _ := os.ReadDir(disk.Dir)
	total := int64(0)
	for _, file := range files {
		info, _ := file.Info()
		total += info.Size()
	}
	if total > limit {
		t.Errorf("the folder holds %d bytes", total)
	}
}

// refusing fails to store the blobs with one ending.
type refusing struct {
	Blobs
	suffix string
}

func (r refusing) Put(ctx context.Context, owner Owner, name string, data []byte) error {
	if strings.HasSuffix(name, r.suffix) {
		return errors.New("no room")
	}
	return r.Blobs.Put(ctx, owner, name, data)
}

func TestAFailedStoreLeavesNoFiles(t *testing.T) {
	for _, suffix := range []string{aboutSuffix, bodySuffix, sourceSuffix} {
		dir := t.TempDir()
		_, err := storeOn(refusing{&Disk{Dir: dir}, suffix}).Put(t.Context(), About{Source: new(Content)}, []byte("text"), []byte("source"))
		if files, _ := os.ReadDir(dir); !errors.Is(err, ErrUnavailable) || len(files) > 0 {
			t.Errorf("without %s: got %v, and %v", suffix, err, files)
		}
	}
}

func TestViewsShareOneSource(t *testing.T) {
	for name, store := range stores(t) {
		first, _ := store.Put(t.Context(), About{View: &View{Format: "markdown"}, Source: new(Content)}, []byte("# a"), []byte("<h1>a"))
		text, _ := first.PutView(t.Context(), About{View: &View{Format: "text"}}, []byte("a"))
		links, _ := text.PutView(t.Context(), About{View: &View{Format: "links"}}, nil)
		found, err := links.OpenView(t.Context(), View{Format: "text"})
		if err != nil || found.URI != text.URI || !found.Expires.Equal(first.Expires) {
			t.Fatalf("%s: got %+v, %v", name, found, err)
		}
		if source, err := links.ReadOrigin(t.Context()); string(source) != "<h1>a" || links.SourceBlob != first.key+sourceSuffix {
			t.Errorf("%s: got %q, %v from %s", name, source, err, links.SourceBlob)
		}
	}
}
