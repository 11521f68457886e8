package netguard

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"net"
	"net/netip"
	"net/url"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	whatwg "github.com/nlnwa/whatwg-url/url"

	"foura-mcp/shared/toolerr"
)

// fakeNet answers lookups from a table and records dials. It opens no socket.
type fakeNet struct {
	names   map[string]string
	lookups int
	dialled []string
}

func (n *fakeNet) guard(allowed ...netip.Prefix) *Guard {
	return New(Config{
		Allowed: allowed,
		Resolve: func(_ context.Context, host string) (addresses []netip.Addr, _ error) {
			n.lookups++
			for address := range strings.FieldsSeq(n.names[host]) {
				addresses = append(addresses, netip.MustParseAddr(address))
			}
			return addresses, nil
		},
		Dial: func(_ context.Context, _, address string) (net.Conn, error) {
			n.dialled = append(n.dialled, address)
			return nil, errors.New("refused")
		},
	})
}

func codeOf(err error) toolerr.Code {
	if known, ok := errors.AsType[*toolerr.Error](err); ok {
		return known.Code
	}
	return ""
}

func TestCheckURL(t *testing.T) {
	guard := (&fakeNet{names: map[string]string{"public.test": "93.184.215.14", "xn--bcher-kva.test": "93.184.215.14",
		"private.test": "192.168.1.1", "mixed.test": "93.184.215.14 ::1", "mapped.test": "::ffff:10.0.0.1"}}).guard()
	for want, addresses := range map[toolerr.Code][]string{
		"": {"http://public.test", "HTTPS://PUBLIC.test:8443/a b?{ts}#x", "http://u:p@public.test/", "http://bücher.test/", "http://93.184.215.14:81/", "http://[2606:4700::1]/"},
		toolerr.SSRFBlocked: {"http://127.0.0.1", "http://127.1/", "http://0x7f000001/", "http://2130706433/", "http://0177.0.0.1/", "http://１２７.０.０.１/", "http://127。0。0。1/",
			"http://%31%32%37.0.0.1/", "http://0/", "http://10.0.0.1./", "http://172.16.0.1/", "http://100.64.0.1/", "http://169.254.1.1/", "http://198.18.0.1/", "http://224.0.0.1/",
			"http://[::1]/", "http://[::]/", "http://[::ffff:127.0.0.1]/", "http://[fd00::1]/", "http://[fe80::1]/", "http://[2002:7f00:1::]/", "http://[64:ff9b::7f00:1]/",
			"http://localhost/", "http://a.LOCALHOST./", "http://private.test/", "http://mixed.test/", "http://mapped.test/", "http://public.test@127.0.0.1/", `http:\\127.0.0.1`},
		toolerr.BadRequest: {"", "public.test", "ftp://public.test/", "file:///etc/passwd", "javascript:1", "http://", "http://public.test:99999/",
			`http://public.test\@127.0.0.1/`, "http://a@b@public.test/", "http://public.test/\r\nX: y", "http://pub\tlic.test/", "http:public.test", "http://0x5db8d70e/"},
		toolerr.NotFound: {"http://missing.test/"},
	} {
		for _, address := range addresses {
			if _, err := guard.CheckURL(t.Context(), address); codeOf(err) != want || want == "" && err != nil {
				t.Errorf("%q: got %v, want %q", address, err, want)
			}
		}
	}
}

func TestCheckProxy(t *testing.T) {
	guard := (&fakeNet{names: map[string]string{"public.test": "93.184.215.14"}}).guard()
	for proxy, want := range map[string]toolerr.Code{
		"4DZ3VE": "", "123456": "", "socks5://u:p@public.test:1080": "", "http://public.test:8080": "",
		"socks5://127.1:1080": toolerr.SSRFBlocked, "10.0.0.1:8080": toolerr.SSRFBlocked, "localhost": toolerr.SSRFBlocked,
		"2130706433": toolerr.SSRFBlocked, "0x7f000001": toolerr.SSRFBlocked, "ftp://public.test": toolerr.BadRequest,
	} {
		if err := guard.CheckProxy(t.Context(), proxy); codeOf(err) != want {
			t.Errorf("%q: got %v, want %q", proxy, err, want)
		}
	}
}

func TestEverySpellingOfAPrivateAddressIsBlocked(t *testing.T) {
	guard, random := new(fakeNet).guard(), rand.New(rand.NewPCG(1, 2))
	for range 2000 {
		address := []uint32{10 << 24, 127 << 24, 192<<24 | 168<<16, 169<<24 | 254<<16}[random.IntN(4)] | random.Uint32N(1<<16)
		spell := func(n uint32) string { return fmt.Sprintf([]string{"%d", "0x%x", "0X%X", "0%o"}[random.IntN(4)], n) }
		var parts []string
		leading := random.IntN(4)
		for i := range leading {
			parts = append(parts, spell(address>>(24-8*i)&255))
		}
		host := strings.Join(append(parts, spell(address<<(8*leading)>>(8*leading))), ".")
		if _, err := guard.CheckURL(t.Context(), "http://"+host+"/"); codeOf(err) != toolerr.SSRFBlocked {
			t.Fatalf("%s: %v", host, err)
		}
	}
}

func TestOnlyACheckedAddressIsDialled(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		network := &fakeNet{names: map[string]string{"rebind.test": "2606:4700::1 93.184.215.14", "intranet.test": "10.1.2.3"}}
		guard := network.guard(netip.MustParsePrefix("10.1.0.0/16"))
		dial := func(address string) toolerr.Code {
			_, err := guard.DialContext(t.Context(), "tcp", address)
			return codeOf(err)
		}
		dial("rebind.test:8080")
		network.names["rebind.test"] = "10.2.0.1"
		time.Sleep(time.Minute)
		if code := dial("rebind.test:8080"); code != toolerr.SSRFBlocked {
			t.Errorf("after the name changed: %q", code)
		}
		dial("intranet.test:80")
		if want := []string{"93.184.215.14:8080", "[2606:4700::1]:8080", "10.1.2.3:80"}; !slices.Equal(network.dialled, want) {
			t.Errorf("dialled %v, want %v", network.dialled, want)
		}
	})
}

func TestAnswersAreRememberedForTheAgeAsked(t *testing.T) {
	network := &fakeNet{names: map[string]string{"public.test": "93.184.215.14"}}
	guard := network.guard()
	for _, ctx := range []context.Context{t.Context(), t.Context(), WithDNSAge(t.Context(), 0)} {
		if _, err := guard.Lookup(ctx, "public.test"); err != nil {
			t.Fatal(err)
		}
	}
	if network.lookups != 2 {
		t.Errorf("%d lookups, want 2", network.lookups)
	}
}

func TestBothParsersAgreeOnEveryPlainHost(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	pieces := strings.Fields(". . . . - -- 0 1 08 10 127 255 256 0x 0x7f a e f x xn z 1.2 3.4")
	plain := 0
	for range 50_000 {
		chosen := make([]string, random.IntN(8))
		for i := range chosen {
			chosen[i] = pieces[random.IntN(len(pieces))]
		}
		authority := "//" + strings.Join(chosen, "")
		host, ok := plainHost(authority)
		if !ok {
			continue
		}
		plain++
		_, notAnAddress := netip.ParseAddr(host)
		asBrowser, err := whatwg.Parse("http:" + authority)
		if err != nil || asBrowser.Hostname() != host || asBrowser.IsIPv4() != (notAnAddress == nil) || !readsAlike(authority, asBrowser) {
			t.Fatalf("%s was taken for plain, but a browser reads %v, %v", authority, asBrowser, err)
		}
	}
	if plain < 1000 {
		t.Errorf("only %d hosts were plain", plain)
	}
}

// A URL that passes must lead both kinds of parser to the one public host.
func FuzzCheckURL(f *testing.F) {
	for _, seed := range []string{"http://public.test/a", `http://public.test\@10.0.0.1`, "http://public.test#@10.0.0.1", "https://a:b@public.test:1?q", "http://[::1%25x]/"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, address string) {
		guard := (&fakeNet{names: map[string]string{"public.test": "93.184.215.14"}}).guard()
		host, err := guard.CheckURL(t.Context(), address)
		if err != nil {
			if codeOf(err) == "" {
				t.Fatalf("an untyped error: %v", err)
			}
			return
		}
		address = strings.ReplaceAll(address, "{ts}", "0")
		if asBrowser, err := whatwg.Parse(address); err != nil || asBrowser.Hostname() != host {
			t.Fatalf("%q passed as %s, but a browser reads %v, %v", address, host, asBrowser, err)
		}
		if strict, err := url.Parse(address); err == nil {
			if ip, err := netip.ParseAddr(strict.Hostname()); err == nil && (ip.IsPrivate() || !ip.IsGlobalUnicast()) {
				t.Fatalf("%q passed, but leads to %s", address, ip)
			}
		}
	})
}
