package data

import "github.com/tailscale/hujson"

// ParseJSON reads JSON, which may have comments and trailing commas.
func ParseJSON(text string) (Value, error) {
	tree, err := hujson.Parse([]byte(text + "\n")) // a last comment needs its line end
	if err != nil {
		return Value{}, err
	}
	return fromJSON(tree, 0), nil
}

func fromJSON(tree hujson.Value, depth int) (v Value) {
	if depth > deepest {
		return v
	}
	switch node := tree.Value.(type) {
	case hujson.Literal:
		if node.Kind() != 'n' {
			v.Text = node.String()
		}
	case *hujson.Array:
		for _, element := range node.Elements {
			v.Items = append(v.Items, fromJSON(element, depth+1))
		}
	case *hujson.Object:
		for _, member := range node.Members {
			v.Fields = append(v.Fields, newField(fromJSON(member.Name, depth).Text, fromJSON(member.Value, depth+1)))
		}
	}
	return v
}
