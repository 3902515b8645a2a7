package progress

import (
	"slices"
	"testing"
)

func TestAClaimMayNameAFileInManyWays(t *testing.T) {
	changed := []string{"api/limit.go", "docs/[id].md"}
	shown := []string{
		"api/limit.go", "limit.go", "/srv/shop/api/limit.go", "api/limit.go:41", "api/", "api", "api/*.go", "*.md",
		"api/**/*.go", "docs/[id].md", "api/{limit,burst}.go", "M",
	}
	notShown := []string{"api/limit_test.go", "imit.go", "web/", "*.ts", "web/limit.go"}
	if got := unchanged(slices.Concat(shown, notShown), changed); !slices.Equal(got, notShown) {
		t.Errorf("got %q, want %q", got, notShown)
	}
}
