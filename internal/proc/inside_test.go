package proc

import (
	"slices"
	"testing"
)

func TestParseLsof(t *testing.T) {
	got := ParseLsof("p501\nczsh\nfcwd\nn/srv/my shop\np77\nc2.1.358\nfcwd\nn/\n")
	if want := []Process{{501, "zsh", "/srv/my shop"}, {77, "2.1.358", "/"}}; !slices.Equal(got, want) {
		t.Errorf("got %v", got)
	}
}
