package git

import "testing"

func TestOnlyAnOldGitIsRefused(t *testing.T) {
	for output, refused := range map[string]bool{
		"git version 1.99.0":                 true,
		"git version 2.34.1":                 true,
		"git version 2.39.5 (Apple Git-154)": false,
		"git version 3.0.0":                  false,
	} {
		if err := checkVersion(output); (err != nil) != refused {
			t.Errorf("%s: %v", output, err)
		}
	}
}
