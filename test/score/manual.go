package score

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// startPages says where a package puts the first page of its manual, if not in its own html folder.
var startPages = map[string]string{
	"apache2-doc":         "usr/share/doc/apache2-doc/manual/en/index.html",
	"debian-reference-en": "usr/share/debian-reference/index.en.html",
	"debian-faq":          "usr/share/doc/debian/FAQ/index.en.html",
	"debian-policy":       "usr/share/doc/debian-policy/policy.html/index.html",
	"exim4-doc-html":      "usr/share/doc/exim4-doc-html/spec_html/index.html",
	"postfix-doc":         "usr/share/doc/postfix/html/index.html",
	"zsh-doc":             "usr/share/doc/zsh-common/html/index.html",
	"git-doc":             "usr/share/doc/git-doc/index.html",
	"mkdocs-doc":          "usr/share/doc/mkdocs/html/index.html",
	"python3.11-doc":      "usr/share/doc/python3.11/html/index.html",
	"sqlite3-doc":         "usr/share/doc/sqlite3/index.html",
}

// A Manual is the folder of a Debian package's HTML manual.
type Manual string

// OpenManual finds a package's manual under root, and returns the name of its first page too.
func OpenManual(root, packageName string) (_ Manual, start string, _ error) {
	start = filepath.Join(root, cmp.Or(startPages[packageName], path.Join("usr/share/doc", packageName, "html/index.html")))
	if info, err := os.Stat(start); err != nil || info.IsDir() {
		return "", "", fmt.Errorf("the manual of the package %s is not known or not installed", packageName)
	}
	return Manual(filepath.Dir(start)), filepath.Base(start), nil
}

// ServeHTTP serves the manual. Unlike http.FileServer, it does not redirect index.html.
func (m Manual) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	name := filepath.Join(string(m), path.Clean("/"+r.URL.Path))
	if strings.HasSuffix(r.URL.Path, "/") {
		name = filepath.Join(name, "index.html")
	}
	page, err := os.ReadFile(name)
	if err != nil {
		http.NotFound(w, r)
		return
	}
	http.ServeContent(w, r, name, time.Time{}, bytes.NewReader(page))
}
