package exits

import (
	"regexp"
	"testing"
)

func TestIDsAreStableOpaqueAndDistinct(t *testing.T) {
	first, err := ParseList([]string{"http://user:old@Proxy.test:80#de", "socks5://other.test", "socks5h://other.test:1080"})
	if err != nil {
		t.Fatal(err)
	}
	second, _ := ParseList([]string{"socks5://other.test", "http://user:new@proxy.test"})
	if first[0].ID != second[1].ID || first[1].ID != second[0].ID {
		t.Errorf("the ids change with order, spelling or password: %v and %v", first, second)
	}
	if first[1].ID == first[2].ID || first[0].Country != "DE" || !regexp.MustCompile(`^[0-9A-Z]{6,9}$`).MatchString(first[0].ID) {
		t.Errorf("got %v", first)
	}
}
