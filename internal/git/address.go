package git

import (
	"net/url"
	"path/filepath"
	"slices"
	"strings"
)

// Address is where on a network a remote lies. It holds no user, password or port, so it may be stored and shown.
type Address struct {
	Host string
	Path string // without slashes around it, and without ".git"
	SSH  bool   `json:",omitempty"`
}

// ParseAddress reads a URL, or the short form HOST:PATH. A path on this machine is no address.
func ParseAddress(remote string) (Address, bool) {
	var a Address
	if scheme, rest, isURL := strings.Cut(remote, "://"); isURL {
		authority, path, _ := strings.Cut(rest, "/")
		// A password may hold what url.Parse refuses.
		parsed, err := url.Parse("//" + withoutUser(authority) + "/" + path)
		if err != nil || scheme == "file" {
			return Address{}, false
		}
		a = Address{Host: parsed.Hostname(), Path: parsed.Path, SSH: strings.Contains(scheme, "ssh")}
	} else if authority, path, found := strings.Cut(remote, ":"); found && !strings.Contains(authority, "/") {
		a = Address{Host: withoutUser(authority), Path: path, SSH: true}
	}
	a.Host, a.Path = strings.ToLower(a.Host), strings.TrimSuffix(strings.Trim(a.Path, "/"), ".git")
	return a, a.Host != "" && a.Path != "" && !strings.Contains(a.Path, "@")
}

func withoutUser(authority string) string { return authority[strings.LastIndexByte(authority, '@')+1:] }

// addresses gives what insteadOf makes of each URL, and then the URL as it is written. The one may be a mirror, and the
// other an abbreviation.
func (r remotes) addresses(urls ...string) []Address {
	var found []Address
	for _, written := range urls {
		longest := ""
		for prefix := range r.insteadOf {
			if strings.HasPrefix(written, prefix) && len(prefix) > len(longest) {
				longest = prefix
			}
		}
		for _, remote := range []string{r.insteadOf[longest] + written[len(longest):], written} {
			if a, ok := ParseAddress(remote); ok && !slices.Contains(found, a) {
				found = append(found, a)
			}
		}
	}
	return found
}

// folder is the path of a remote that is named by a full one, or "".
func (r remotes) folder(name string) string {
	if written := r.urls["remote."+name+".url"]; filepath.IsAbs(written) && len(r.insteadOf) == 0 {
		return written
	}
	return ""
}

// RemoteStamp is a value that changes whenever a bare remote on this machine may give another answer. It is 0 for any
// other remote.
func (r Refs) RemoteStamp() uint64 {
	if r.Folder == "" || !isGitDir(r.Folder) {
		return 0
	}
	return Checkout{Common: r.Folder}.RefStamp()
}
