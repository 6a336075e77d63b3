package highs

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"sync"
)

// InstallCommand installs HiGHS where [Load] finds it once the environment is
// active.
const InstallCommand = "conda install -c conda-forge highs"

// OldestVersion is the oldest HiGHS that is known to load.
const OldestVersion = "1.8.1"

var errLeftOut = errors.New("HiGHS cannot be loaded: this program was built with the tag nohighs")

// Library is a loaded copy of HiGHS. It is safe for concurrent use.
type Library struct {
	Path    string
	Version string
	api
	abandoned abandonedRuns
}

// Load finds HiGHS, once per process. If PLANSELECT_HIGHS is set, it names the
// library, its folder or its install prefix, and nothing else is tried.
func Load() (*Library, error) { return loadOnce() }

var loadOnce = sync.OnceValues(find)

func find() (*Library, error) {
	if !linked {
		return nil, errLeftOut
	}
	advice := fmt.Sprintf("install version %s or later with %q, or set PLANSELECT_HIGHS to the path of %s", OldestVersion, InstallCommand, fileNames()[0])
	if path := os.Getenv("PLANSELECT_HIGHS"); path != "" {
		if inside := filesIn(append(prefixFolders(path), path)); len(inside) > 0 {
			path = inside[0]
		}
		l, err := open(path)
		if err != nil {
			return nil, fmt.Errorf("HiGHS was not found at PLANSELECT_HIGHS (%w): %s", err, advice)
		}
		return l, nil
	}
	var unusable error
	for _, path := range filesIn(searchFolders()) {
		l, err := open(path)
		if err == nil {
			return l, nil
		}
		unusable = errors.Join(unusable, err)
	}
	for _, name := range fileNames() {
		if l, err := open(name); err == nil {
			return l, nil
		}
	}
	if unusable != nil {
		return nil, fmt.Errorf("HiGHS could not be loaded (%w): %s", unusable, advice)
	}
	return nil, fmt.Errorf("HiGHS was not found: %s", advice)
}

// searchFolders lists the folders that may hold the library, best first.
func searchFolders() []string {
	var folders []string
	if self, err := os.Executable(); err == nil {
		beside := filepath.Dir(self)
		folders = append(folders, beside, filepath.Join(beside, "lib"), filepath.Join(beside, "..", "lib"))
	}
	if program, err := exec.LookPath("highs"); err == nil {
		if program, err = filepath.EvalSymlinks(program); err == nil {
			folders = append(folders, prefixFolders(filepath.Dir(filepath.Dir(program)))...)
		}
	}
	if prefix := os.Getenv("CONDA_PREFIX"); prefix != "" {
		folders = append(folders, prefixFolders(prefix)...)
	}
	if cache, err := os.UserCacheDir(); err == nil {
		folders = append(folders, prefixFolders(filepath.Join(cache, "planselect", "highs"))...)
	}
	return folders
}

func prefixFolders(prefix string) []string {
	if runtime.GOOS == "windows" {
		return []string{filepath.Join(prefix, "bin"), filepath.Join(prefix, "Library", "bin")}
	}
	return []string{filepath.Join(prefix, "lib"), filepath.Join(prefix, "lib64")}
}

func fileNames() []string {
	switch runtime.GOOS {
	case "windows":
		return []string{"highs.dll", "libhighs.dll"}
	case "darwin":
		return []string{"libhighs.dylib", "libhighs.1.dylib"}
	default:
		return []string{"libhighs.so", "libhighs.so.1"}
	}
}

// filesIn returns the library's file in each folder that has one.
func filesIn(folders []string) []string {
	var paths []string
	for _, folder := range folders {
		for _, name := range fileNames() {
			path := filepath.Join(folder, name)
			if _, err := os.Stat(path); err == nil {
				paths = append(paths, path)
				break
			}
		}
	}
	return paths
}

func open(path string) (*Library, error) {
	handle, err := openLibrary(path)
	if err != nil {
		return nil, err
	}
	l := &Library{Path: path}
	if err := l.bind(handle); err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	l.Version = l.version()
	return l, nil
}
