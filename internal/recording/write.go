package recording

import (
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"

	"github.com/planselect/planselect/internal/input"
)

// Write saves every file with rules under dir, changed or not, and lists them in
// the report. It writes nothing if one would replace a file of the PATHs.
func (r *Result) Write(dir string, paths []string) error {
	targets, err := r.targets(dir)
	if err != nil {
		return err
	}
	inputs := slices.Clone(paths)
	for _, f := range r.Files {
		inputs = append(inputs, f.Source)
	}
	if err := protect(inputs, targets); err != nil {
		return err
	}
	for i, f := range r.Files {
		saved, mode := formOf(f.Source)
		text, err := saved.NewEncoder().Bytes(f.Text)
		if err == nil {
			err = replaceFile(targets[i], text, mode)
		}
		if err != nil {
			return err
		}
		r.Report.Files = append(r.Report.Files, Written{Source: f.Source, Path: targets[i], Changed: f.Changed})
	}
	return nil
}

// targets keeps each file's relative path. If two are the same, it keeps the
// paths below the folder that holds all files instead.
func (r *Result) targets(dir string) ([]string, error) {
	targets, whole := make([]string, len(r.Files)), make([]string, len(r.Files))
	for i, f := range r.Files {
		if f.Source == input.StdinName {
			f.Source, f.Relative = f.Source+".yaml", f.Relative+".yaml"
		}
		var err error
		if whole[i], err = filepath.Abs(f.Source); err != nil {
			return nil, err
		}
		targets[i] = filepath.Join(dir, f.Relative)
	}
	if distinct(targets) {
		return targets, nil
	}
	common := filepath.Dir(whole[0])
	for common != filepath.Dir(common) && slices.ContainsFunc(whole, func(path string) bool {
		return !strings.HasPrefix(path, common+string(filepath.Separator))
	}) {
		common = filepath.Dir(common)
	}
	for i, path := range whole {
		targets[i] = filepath.Join(dir, strings.TrimPrefix(path, common))
	}
	if !distinct(targets) {
		return nil, errors.New("two inputs would be written to one file: rename one")
	}
	return targets, nil
}

func distinct(paths []string) bool { return len(union(paths, nil)) == len(paths) }

// protect refuses a target that is an input, or an existing file in a folder
// that is. It compares files, not paths, so a link changes nothing.
func protect(inputs, targets []string) error {
	var protected []os.FileInfo
	for _, path := range inputs {
		if info, err := os.Stat(path); err == nil {
			protected = append(protected, info)
		}
	}
	for _, target := range targets {
		path, err := filepath.Abs(target)
		if err != nil {
			return err
		}
		path, err = filepath.EvalSymlinks(path)
		for ; err == nil && path != filepath.Dir(path); path = filepath.Dir(path) {
			info, _ := os.Stat(path) // nil is the same as no file
			if slices.ContainsFunc(protected, func(input os.FileInfo) bool { return os.SameFile(input, info) }) {
				return fmt.Errorf("%s is part of the input, which is never written over: choose an --out folder outside the PATHs", target)
			}
		}
	}
	return nil
}

// formOf returns the permissions of a file, and the encoding that its byte-order
// mark names, as reading drops the mark.
func formOf(path string) (encoding.Encoding, os.FileMode) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || path == input.StdinName {
		return encoding.Nop, 0o644
	}
	head, mode := make([]byte, 3), info.Mode().Perm()|0o200
	if f, err := os.Open(path); err == nil {
		defer f.Close()
		_, _ = io.ReadFull(f, head) // a shorter file has no mark
	}
	switch {
	case string(head) == "\uFEFF":
		return unicode.UTF8BOM, mode
	case string(head[:2]) == "\xff\xfe":
		return unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), mode
	case string(head[:2]) == "\xfe\xff":
		return unicode.UTF16(unicode.BigEndian, unicode.UseBOM), mode
	}
	return encoding.Nop, mode
}

// replaceFile never leaves half a file for a server to load.
func replaceFile(path string, text []byte, mode os.FileMode) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o777); err != nil {
		return err
	}
	draft, err := os.CreateTemp(filepath.Dir(path), ".planselect-*")
	if err != nil {
		return err
	}
	defer os.Remove(draft.Name())
	_, err = draft.Write(text)
	if err := errors.Join(err, draft.Chmod(mode), draft.Close()); err != nil {
		return err
	}
	return os.Rename(draft.Name(), path)
}
