// Package outdir writes the output folder of a rewrite: all files or none, and
// never over or beside anything that an earlier run did not write.
package outdir

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/input"
)

// File is one file of the output.
type File struct {
	// Source is the path that was read, and Relative its path below the folder
	// that it was found in.
	Source, Relative string
	Data             []byte
	Changed          bool
}

// receiptName is the file that lists a hash of each file that was written, by
// which the next run tells them from anyone else's. It holds only comments, so
// that a server which loads it by accident finds no rules and no fault.
const receiptName = ".planselect-files"

func receiptLine(name string, data []byte) string {
	return fmt.Sprintf("# %x %q\n", sha256.Sum256(data), filepath.ToSlash(name))
}

// Write saves the files under dir, and returns their paths. Inputs are the PATHs
// that were read. If Write fails, dir is as it was.
func Write(ctx context.Context, dir string, files []File, inputs []string) ([]string, error) {
	return write(dir, files, inputs, ctx.Err)
}

// write calls proceed before each step that changes the disk.
func write(dir string, files []File, inputs []string, proceed func() error) ([]string, error) {
	names, err := namesOf(files)
	if err != nil {
		return nil, err
	}
	if err := protectInputs(dir, files, names, inputs); err != nil {
		return nil, err
	}
	if err := protectOthers(dir, files, names); err != nil {
		return nil, err
	}
	var drafts []draft
	var targets []string
	receipt := []byte("# What planselect rules wrote here. A later run replaces only these.\n")
	for i, f := range files {
		drafts = append(drafts, draft{name: names[i], data: f.Data, mode: modeOf(f.Source)})
		targets = append(targets, filepath.Join(dir, names[i]))
		receipt = append(receipt, receiptLine(names[i], f.Data)...)
	}
	drafts = append(drafts, draft{name: receiptName, data: receipt, mode: defaultMode})
	if err := commit(dir, drafts, proceed); err != nil {
		return nil, err
	}
	return targets, nil
}

const defaultMode = 0o644

// modeOf returns the permissions of a source, which its owner may write.
func modeOf(source string) fs.FileMode {
	info, err := os.Stat(source)
	if err != nil || !info.Mode().IsRegular() || source == input.StdinName {
		return defaultMode
	}
	return info.Mode().Perm() | 0o200
}

// namesOf keeps each file's relative path. If two are the same, it keeps the
// paths below the folder that holds all files instead.
func namesOf(files []File) ([]string, error) {
	names, whole := make([]string, len(files)), make([]string, len(files))
	for i, f := range files {
		if f.Source == input.StdinName {
			f.Source, f.Relative = f.Source+".yaml", f.Relative+".yaml"
		}
		var err error
		if whole[i], err = filepath.Abs(f.Source); err != nil {
			return nil, err
		}
		names[i] = f.Relative
	}
	// Some file systems ignore case.
	if distinct(names, strings.ToLower) {
		return names, nil
	}
	common := filepath.Dir(whole[0])
	outside := func(path string) bool { return !strings.HasPrefix(path, common+string(filepath.Separator)) }
	for common != filepath.Dir(common) && slices.ContainsFunc(whole, outside) {
		common = filepath.Dir(common)
	}
	for i, path := range whole {
		names[i] = filepath.Join(".", strings.TrimPrefix(path, common))
	}
	if !distinct(names, filepath.Clean) {
		return nil, errors.New("two inputs would be written to one file: rename one")
	}
	return names, nil
}

func distinct(names []string, key func(string) string) bool {
	seen := map[string]bool{}
	for _, name := range names {
		seen[key(name)] = true
	}
	return len(seen) == len(names)
}

// protectInputs refuses a folder that lies in an input, and a target that is one.
// It compares files, not paths, so a link changes nothing.
func protectInputs(dir string, files []File, names, inputs []string) error {
	// Two names of one file have one size, which keeps the comparisons few.
	protected := map[int64][]fs.FileInfo{}
	protect := func(path string) {
		if info, err := os.Stat(path); err == nil {
			protected[info.Size()] = append(protected[info.Size()], info)
		}
	}
	for _, path := range inputs {
		protect(path)
	}
	for _, f := range files {
		protect(f.Source)
	}
	suspects, err := ancestry(dir)
	if err != nil {
		return err
	}
	for _, name := range names {
		suspects = append(suspects, filepath.Join(dir, name))
	}
	for _, path := range suspects {
		info, err := os.Stat(path)
		if err == nil && slices.ContainsFunc(protected[info.Size()], func(input fs.FileInfo) bool { return os.SameFile(input, info) }) {
			return fmt.Errorf("%s is part of the input, which is never written over or into: choose an --out folder outside the PATHs", path)
		}
	}
	return nil
}

// ancestry returns the nearest folder of dir that exists, and all that hold it.
func ancestry(dir string) ([]string, error) {
	path, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var folders []string
	for {
		if resolved, err := filepath.EvalSymlinks(path); err == nil {
			path = resolved
			folders = append(folders, path)
		}
		if path == filepath.Dir(path) {
			return folders, nil
		}
		path = filepath.Dir(path)
	}
}

// protectOthers refuses a folder that holds any file but an earlier output of
// these same files. To replace another would lose it, and to leave it could load
// its rules twice.
func protectOthers(dir string, files []File, names []string) error {
	if info, err := os.Stat(dir); errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil && !info.IsDir() {
		return fmt.Errorf("%s is not a folder", dir)
	}
	harmless := map[string]bool{}
	receipt, _ := os.ReadFile(filepath.Join(dir, receiptName)) // without one, only equal files are harmless
	for line := range strings.Lines(string(receipt)) {
		harmless[line] = true
	}
	wanted := map[string]bool{}
	for i, name := range names {
		wanted[filepath.ToSlash(name)] = true
		harmless[receiptLine(name, files[i].Data)] = true
	}
	return fs.WalkDir(os.DirFS(dir), ".", func(name string, entry fs.DirEntry, err error) error {
		path := filepath.Join(dir, name)
		switch {
		case err != nil:
			return fmt.Errorf("%s: %w", path, cause(err))
		case name == receiptName && entry.Type().IsRegular(), entry.IsDir() && !wanted[name]:
			return nil
		case !wanted[name] || !entry.Type().IsRegular():
			return fmt.Errorf("%s is not part of this output, so nothing was written: remove it, or choose an empty --out folder", path)
		}
		data, err := os.ReadFile(path)
		if err == nil && !harmless[receiptLine(name, data)] {
			return fmt.Errorf("%s was not written by planselect, or has been edited, so nothing was written: remove it, or choose an empty --out folder", path)
		}
		return err
	})
}
