package money

import "testing"

func TestAmounts(t *testing.T) {
	for text, want := range map[string]bool{
		"$5": true, "5 $": true, "from €9,50": true, "1 299,00\u00A0zł": true, "CHF 249.–": true, "249,- kr": true, "kr. 249": true,
		"価格は1,200円です": true, "3万円": true, "₺12": true, "12 ₪": true, "USD1,200": true, "R$ 20": true, "990 руб.": true,
		"5 kg": false, "TOP 10": false, "12 krill": false, "Dr. 5": false, "€": false, "version 2.0": false, "": false,
	} {
		if HasAmount(text) != want {
			t.Errorf("HasAmount(%q) is not %v", text, want)
		}
	}
}

func TestValue(t *testing.T) {
	for price, want := range map[string]float64{"1646.00": 1646, "$1,646.50": 1646.5, "1.646,50": 1646.5, "1,646": 1646, "1 646,5": 1646.5, "free": 0,
		"Rs. 1200": 1200, "Rs.99": 99, "$.99": 0.99, "1.299,50 kr.": 1299.5, "Rp 1.234.567": 1234567, "$5 for 2": 5} {
		if got := Value(price); got != want {
			t.Errorf("Value(%q) = %v, want %v", price, got, want)
		}
	}
}
