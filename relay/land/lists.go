package land

import (
	"slices"
	"strings"
)

// without gives the paths that are not among others.
func without(paths, others []string) []string {
	drop := make(map[string]bool, len(others))
	for _, path := range others {
		drop[path] = true
	}
	return slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return drop[path] })
}

// among gives the paths that are among others too.
func among(paths, others []string) []string { return without(paths, without(paths, others)) }

// nonEmpty drops the empty and the repeated.
func nonEmpty(texts ...string) []string {
	var kept []string
	for _, text := range texts {
		if text != "" && !slices.Contains(kept, text) {
			kept = append(kept, text)
		}
	}
	return kept
}

func containsAny(s string, parts ...string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

// paragraphs joins those that are not empty.
func paragraphs(texts ...string) string {
	var kept []string
	for _, text := range texts {
		if text = strings.Trim(text, "\n"); strings.TrimSpace(text) != "" {
			kept = append(kept, text)
		}
	}
	return strings.Join(kept, "\n\n")
}
