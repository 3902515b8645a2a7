package files

import "testing"

func TestTheWorkingFolderGetsItsTrueCase(t *testing.T) {
	for _, c := range []struct{ typed, resolved, physical, want string }{
		{"/users/u/shop", "/users/u/shop", "/Users/u/Shop", "/Users/u/Shop"},
		{"/tmp/shop", "/private/tmp/shop", "/private/tmp/shop", "/tmp/shop"},
		{"/tmp/shop", "/private/tmp/shop", "/private/tmp/Shop", "/private/tmp/Shop"},
	} {
		if got := trueSpelling(c.typed, c.resolved, c.physical); got != c.want {
			t.Errorf("%s: got %s, want %s", c.typed, got, c.want)
		}
	}
}
