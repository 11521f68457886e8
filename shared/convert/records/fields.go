package records

import (
	"fmt"
	"slices"
	"strings"

	"golang.org/x/net/html/atom"

	"foura-mcp/shared/base/chars"
	"foura-mcp/shared/base/rawjson"
	"foura-mcp/shared/convert/html/dom"
	"foura-mcp/shared/convert/html/selector"
)

const mostFields = 50

// A field is a part of each record that the caller has named.
type field struct {
	key string
	// selector is empty for the record itself, and attribute for the text.
	selector, attribute string
	// isList asks for all the matches, and not only the first.
	isList bool
	// found and several count the records in which it has a value, and more than one.
	found, several int
}

// CheckFields reports why Options.Fields would be refused.
func CheckFields(object string) error {
	_, err := parseFields(object)
	return err
}

func parseFields(object string) (fields []field, err error) {
	members := rawjson.Value(object).Members()
	if len(members) > mostFields {
		return nil, fmt.Errorf("fields has %d names, and the limit is %d", len(members), mostFields)
	}
	for _, member := range members {
		f := field{selector: strings.TrimSpace(member.Value.Text())}
		f.key, f.isList = strings.CutSuffix(member.Name, "[]")
		if at := strings.LastIndexByte(f.selector, '@'); at >= 0 && !strings.ContainsAny(f.selector[at:], `])"'`) {
			f.attribute = strings.ToLower(strings.TrimSpace(f.selector[at+1:]))
			f.selector = strings.TrimSpace(f.selector[:at])
		}
		if f.selector == "." || f.selector == ":scope" {
			f.selector = ""
		}
		if f.selector != "" {
			if err := selector.Check(f.selector); err != nil {
				return nil, fmt.Errorf("fields.%s is not a usable CSS selector: %w", chars.Clip(f.key, 64), err)
			}
		}
		fields = append(fields, f)
	}
	return fields, nil
}

// writeFields gives every record all the caller's fields, with null for one that it lacks.
func (p *page) writeFields(items []item, fields []field) {
	for _, it := range items {
		for i := range fields {
			f := &fields[i]
			values := p.valuesOf(it, f)
			f.found += min(len(values), 1)
			switch {
			case f.isList:
				p.out.PutJSON(f.key, rawjson.Array(values...))
			case len(values) == 0:
				p.out.PutJSON(f.key, rawjson.Value("null"))
			default:
				p.out.PutJSON(f.key, values[0])
				if f.attribute == "" && len(values) > 1 {
					f.several++
				}
			}
		}
		if !p.out.End() || p.ctx.Err() != nil {
			return
		}
	}
	for _, f := range fields {
		switch key := chars.Clip(f.key, 64); {
		case f.found == 0 && len(items) > 0:
			p.note(fmt.Sprintf("The field %q matches nothing that is shown in any record.", key))
		case f.several > 0:
			p.note(fmt.Sprintf("The field %q has the first of several matches in %d of the records; %q gives all.",
				key, f.several, key+"[]"))
		}
	}
}

// valuesOf looks inside a record first, so that "div" does not mean a record that is one.
func (p *page) valuesOf(it item, f *field) (values []rawjson.Value) {
	for _, isInside := range []bool{true, false} {
		for _, root := range it {
			for _, n := range p.matchesIn(root, f.selector, isInside) {
				if value := p.valueOf(n, f.attribute); value != "" {
					values = append(values, rawjson.String(value))
				}
				if len(values) > 1 && !f.isList {
					return values
				}
			}
		}
		if values != nil {
			break
		}
	}
	return values
}

func (p *page) matchesIn(root *dom.Node, wanted string, isInside bool) []*dom.Node {
	switch {
	case wanted == "" && isInside, root.IsText && wanted != "":
		return nil
	case wanted == "":
		return []*dom.Node{root}
	case isInside && root.First == nil:
		return nil
	}
	start := root.First
	if !isInside {
		alone := *root
		alone.Next, start = nil, &alone
	}
	found, _ := selector.Select(p.ctx, start, wanted) // It has been checked, and no match is no fault.
	return found
}

func (p *page) valueOf(n *dom.Node, attribute string) string {
	switch {
	case attribute == "" && n.Tag == atom.Meta:
		return n.Attr("content")
	case attribute == "" && !isShown(n):
		return ""
	case attribute == "" && n.IsText:
		return p.plain.Text(n, n.Next)
	case attribute == "":
		return p.plain.Text(n.First, nil)
	case attribute == "src" && n.Tag == atom.Img:
		return p.plain.ImageAddress(n)
	case slices.Contains(addressAttributes, attribute):
		return dom.Resolve(p.base, n.Attr(attribute))
	}
	return strings.TrimSpace(n.Attr(attribute))
}

var addressAttributes = strings.Fields("href src action poster cite data-href data-src data-url")
