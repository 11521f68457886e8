package html_test

import (
	"context"
	"fmt"

	"foura-mcp/shared/convert/document"
	"foura-mcp/shared/convert/html"
)

func ExampleFromHTML() {
	source := `<title>Tides</title><nav><a href="/">Home</a></nav>
		<main><h1>Why tides turn</h1><p>The <a href="moon">Moon</a> pulls the sea.</p></main>`
	result, err := html.FromHTML(context.Background(), []byte(source), document.Options{URL: "https://example.com/sea/"})
	fmt.Println(result.Title, err)
	fmt.Println(string(result.Text))
	// Output:
	// Tides <nil>
	// # Why tides turn
	//
	// The [Moon](https://example.com/sea/moon) pulls the sea.
}

func ExampleFromHTML_selector() {
	source := `<h1>Kettle</h1><span class="price">$24.99</span>`
	result, err := html.FromHTML(context.Background(), []byte(source), document.Options{Format: document.Text, Selector: ".price"})
	fmt.Println(string(result.Text), err)
	// Output: $24.99 <nil>
}
