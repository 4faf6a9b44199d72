package atomicfile

import (
	"crypto/rand"
	"os"
	"path/filepath"
	"regexp"
)

// Target returns the absolute name of the file that Write makes or replaces for path.
// It follows every link, also one to a file that is not there yet.
func Target(path string) string {
	const mostLinks = 40 // they may form a ring
	for range mostLinks {
		// Join and Abs would drop "link/.." before the link is followed.
		dir, name := filepath.Split(path)
		if !filepath.IsAbs(path) {
			if here, err := os.Getwd(); err == nil && filepath.VolumeName(dir) == "" && (dir == "" || !os.IsPathSeparator(dir[0])) {
				dir = here + string(filepath.Separator) + dir
			}
		}
		dir, err := filepath.EvalSymlinks(dir)
		if err != nil {
			break // writing will tell what is wrong
		}
		path = filepath.Join(dir, name)
		link, err := os.Readlink(path)
		if err != nil {
			break
		}
		if path = link; !filepath.IsAbs(link) {
			path = dir + string(filepath.Separator) + link
		}
	}
	return path
}

// Same reports whether two paths name one regular file, or will once it is written.
func Same(a, b string) bool {
	first, errA := os.Stat(a)
	second, errB := os.Stat(b)
	if errA == nil && errB == nil {
		return first.Mode().IsRegular() && os.SameFile(first, second)
	}
	return Target(a) == Target(b)
}

var streamName = regexp.MustCompile(`^/(dev/(stdout|stderr|fd/\d+)|proc/self/fd/\d+)$`)

// IsStream reports whether path names a file that the process was given open, such as /dev/stdout.
func IsStream(path string) bool { return streamName.MatchString(path) }

// A temporary name holds the program's, so that no file of the user's is taken for one.
var partialEnding = regexp.MustCompile(`.\.knowtrace-[A-Z2-7]{8}\.partial$`)

func partialName(target string) string { return target + ".knowtrace-" + rand.Text()[:8] + ".partial" }

// IsPartial reports whether a name is that of a file that Write is writing, or was when it was killed.
func IsPartial(name string) bool { return partialEnding.MatchString(name) }

// Partials returns the paths of such files in dir.
func Partials(dir string) (paths []string) {
	entries, _ := os.ReadDir(dir) // a folder that cannot be listed shows none
	for _, entry := range entries {
		if entry.Type().IsRegular() && IsPartial(entry.Name()) {
			paths = append(paths, filepath.Join(dir, entry.Name()))
		}
	}
	return paths
}
