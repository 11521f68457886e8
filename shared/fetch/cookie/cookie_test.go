package cookie

import "testing"

func TestValuesAreKeptAsWritten(t *testing.T) {
	const want = `a="x y"; b=; token=e30=; bare`
	if got := Parse(` a="x y";;b=`, "token=e30=; bare ;").String(); got != want {
		t.Errorf("got %s", got)
	}
}

func TestIsFor(t *testing.T) {
	for domain, want := range map[string]bool{
		"": true, "www.example.com": true, ".example.com": true, ".www.example.com": true,
		"example.com": false, ".ample.com": false, "id.example.com": false,
	} {
		if got := (Cookie{Domain: domain}).IsFor("www.example.com"); got != want {
			t.Errorf("%q gave %v", domain, got)
		}
	}
}
