package testbed

import (
	"flag"
	"strconv"
	"testing"
)

// SeedRapid makes a property test repeatable and short, unless -rapid.seed and -rapid.checks ask for a search.
func SeedRapid(t testing.TB, checks int) {
	given := map[string]bool{}
	flag.Visit(func(f *flag.Flag) { given[f.Name] = true })
	defaults := map[string]string{"rapid.seed": "1", "rapid.checks": strconv.Itoa(checks), "rapid.nofailfile": "true"}
	for name, value := range defaults {
		if given[name] {
			continue
		}
		if err := flag.Set(name, value); err != nil {
			t.Fatal(err)
		}
	}
}
