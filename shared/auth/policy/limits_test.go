package policy

import (
	"math/rand/v2"
	"strings"
	"testing"
	"time"
)

func TestBudgetsAndRatesAsPeopleTypeThem(t *testing.T) {
	for text, want := range map[string]string{"5000/month": "5000/month", "5,000 / Month": "5000/month", "1_000/DAY": "1000/day",
		"5000 credits a month": "5000/month", "200 per day": "200/day", "0/day": "0/day", "Unlimited": "unlimited", "": ""} {
		if got, err := ParseBudget(" " + text + "\r\n"); err != nil || got.String() != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"5000", "5000/week", "-1/day", "1.5/day", "1,5/day", "/day", "1e3/day", "99999999999999999/day", "5/day/day"} {
		if _, err := ParseBudget(text); err == nil {
			t.Errorf("%q passed for a budget", text)
		}
	}
	for text, want := range map[string]Rate{"60": 60, "60 / Minute": 60, "1/min": 1, "60 calls per minute": 60, "UNLIMITED": UnlimitedRate, "": 0} {
		if got, err := ParseRate(" " + text + "\r\n"); err != nil || got != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"0", "-1", "60/hour", "60/", "many"} {
		if _, err := ParseRate(text); err == nil {
			t.Errorf("%q passed for a rate", text)
		}
	}
}

func TestExpiry(t *testing.T) {
	now := time.Date(2030, 1, 31, 12, 0, 0, 0, time.UTC)
	for text, want := range map[string]string{"90d": "2030-05-01T12:00:00Z", "90 days": "2030-05-01T12:00:00Z", "12H": "2030-02-01T00:00:00Z", "2030-01-31": "2030-02-01T00:00:00Z",
		"2030-03-01t09:00:00+02:00": "2030-03-01T07:00:00Z", "Never": "0001-01-01T00:00:00Z"} {
		if got, err := ParseExpiry(" "+text+"\r\n", now); err != nil || got.Format(time.RFC3339) != want {
			t.Errorf("%q: %v, %v", text, got, err)
		}
	}
	for _, text := range []string{"", "90", "0d", "-3d", "3m", "2030-01-30", "01/02/2031", "9999999d"} {
		if _, err := ParseExpiry(text, now); err == nil {
			t.Errorf("%q passed", text)
		}
	}
}

func TestOwnLimitsReplaceDefaultsButOnlyNarrowSites(t *testing.T) {
	defaults := Limits{Budget: Budget{5 * Credit, Day}, Rate: 9, Sites: Sites{Allow: []string{"a.test", "b.test"}, Block: []string{"x.a.test"}}}
	rules := Limits{Budget: UnlimitedBudget, Sites: Sites{Allow: []string{"a.test", "c.test", "x.a.test"}}}.Over(defaults)
	if rules.Budget.Applies() || rules.Rate != 9 {
		t.Errorf("%+v", rules)
	}
	for host, want := range map[string]bool{"a.test": true, "b.test": false, "c.test": false, "x.a.test": false} {
		if rules.AllowsURL("https://"+host) != want {
			t.Errorf("%s: want %v", host, want)
		}
	}
}

func TestASiteIsOneSiteHoweverItIsSpelt(t *testing.T) {
	for _, c := range []struct{ rules, inside, outside []string }{
		{[]string{"example.com", "EXAMPLE.com.", "https://example.com/", "*.example.com", ".example.com", "ｅxample。com", "HTTP://*.Example.Com"},
			[]string{"example.com", "a.b.Example.COM.", "example.com:8443/x", "other.test@example.com", "ex%61mple.com", "example。com", "example.com.."},
			[]string{"notexample.com", "example.com.other.test", "example.com@other.test", "other.test/example.com", `other.test\@example.com`, "com"}},
		{[]string{"*.gov", ".GOV", "http://gov"}, []string{"gov", "www.usa.gov"}, []string{"gov.test"}},
		{[]string{"bücher.test", "BÜCHER.test", "xn--bcher-kva.test"}, []string{"www.bücher.test", "XN--BCHER-KVA.test"}, []string{"bucher.test"}},
		{[]string{"93.184.215.14", "0x5d.184.215.14"}, []string{"93.184.215.14", "1572394766", "[::ffff:93.184.215.14]"}, []string{"193.184.215.14"}},
		{[]string{"2001:DB8::1", "[2001:db8:0::1]"}, []string{"[2001:db8::0:1]:80"}, []string{"[2001:db8::11]"}},
	} {
		for _, rule := range c.rules {
			sites, err := ParseSites([]string{rule})
			if err != nil {
				t.Fatal(err)
			}
			allowing, blocking := Rules{OwnSites: Sites{Allow: sites}}, Rules{ServerSites: Sites{Block: sites}}
			for i, address := range append(c.inside, c.outside...) {
				inside := i < len(c.inside)
				if allowing.AllowsURL("http://"+address) != inside || blocking.AllowsURL("http://"+address) == inside {
					t.Errorf("the rule %q and %q: want inside to be %v", rule, address, inside)
				}
			}
		}
	}
	for _, entry := range []string{"*", "ex*.com", "example.com/docs", "example.com:8443", "example.com?q", "u@example.com", "a..b", "https://", "a;b", "facebook", "All"} {
		if sites, err := ParseSites([]string{entry}); err == nil {
			t.Errorf("%q passed as %q", entry, sites)
		}
	}
}

func TestARuleCoversWholeLabelsOnly(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	name := func() []string {
		labels := make([]string, 1+random.IntN(3))
		for i := range labels {
			labels[i] = []string{"a", "b", "ab", "a-b"}[random.IntN(4)]
		}
		return labels
	}
	for range 2000 {
		site, host := name(), name()
		want := len(host) >= len(site) && strings.Join(host[len(host)-len(site):], " ") == strings.Join(site, " ")
		rules := Rules{OwnSites: Sites{Allow: []string{strings.Join(site, ".")}}}
		if rules.AllowsURL("https://"+strings.Join(host, ".")) != want {
			t.Fatalf("%q and %q: want %v", site, host, want)
		}
	}
}

func TestHolds(t *testing.T) {
	holds, err := ParseHolds([]string{"Browser = 30"})
	if err != nil || holds["browser"] != 30*Credit || holds["single"] != 2*Credit || DefaultHolds["browser"] != 10*Credit {
		t.Errorf("%v, %v", holds, err)
	}
	for _, entry := range []string{"read:2", "auto:0", "auto"} {
		if _, err := ParseHolds([]string{entry}); err == nil {
			t.Errorf("%q passed", entry)
		}
	}
}
