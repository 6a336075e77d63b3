package outdir

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strconv"
)

// draft is a file on its way into the folder.
type draft struct {
	name string
	data []byte
	mode fs.FileMode
}

// transaction changes a folder in steps, each of which can be undone. It works
// inside the folder, which may be a mount point or the working directory, and so
// cannot be swapped for another.
type transaction struct {
	dir     string
	proceed func() error
	// scratch holds the drafts, and then the files that they replace.
	scratch string
	undo    []func() error
}

// commit writes every draft before it moves the first into place, so that a full
// disk stops it while there is little to undo.
func commit(dir string, drafts []draft, proceed func() error) error {
	t := &transaction{dir: dir, proceed: proceed}
	err := t.run(drafts)
	if err == nil {
		return os.RemoveAll(t.scratch)
	}
	for _, undo := range slices.Backward(t.undo) {
		if failed := undo(); failed != nil {
			return fmt.Errorf("%w; %s could not be restored, and its old files are in %s: %w", err, dir, t.scratch, failed)
		}
	}
	return fmt.Errorf("%w; nothing was written", err)
}

func (t *transaction) run(drafts []draft) error {
	if err := t.open(); err != nil {
		return fmt.Errorf("%s: %w", t.dir, cause(err))
	}
	for _, pass := range []func(string, draft) error{t.save, t.place} {
		for i, d := range drafts {
			if err := pass(filepath.Join(t.scratch, strconv.Itoa(i)), d); err != nil {
				return fmt.Errorf("%s: %w", filepath.Join(t.dir, d.name), cause(err))
			}
		}
	}
	return nil
}

// cause drops the paths of scratch files, which mean nothing to the user.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	if failed, ok := errors.AsType[*os.LinkError](err); ok {
		return failed.Err
	}
	return err
}

func (t *transaction) step(do, undo func() error) error {
	if err := t.proceed(); err != nil {
		return err
	}
	if err := do(); err != nil {
		return err
	}
	t.undo = append(t.undo, undo)
	return nil
}

func (t *transaction) open() error {
	if err := t.makeFolder(t.dir); err != nil {
		return err
	}
	makeScratch := func() (err error) {
		t.scratch, err = os.MkdirTemp(t.dir, ".planselect-")
		return err
	}
	return t.step(makeScratch, func() error { return os.RemoveAll(t.scratch) })
}

func (t *transaction) makeFolder(path string) error {
	if _, err := os.Stat(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if err := t.makeFolder(filepath.Dir(filepath.Clean(path))); err != nil {
		return err
	}
	return t.step(func() error { return os.Mkdir(path, 0o777) }, func() error { return os.Remove(path) })
}

// save writes a draft to a scratch file, which goes with its folder.
func (t *transaction) save(path string, d draft) error {
	if err := t.proceed(); err != nil {
		return err
	}
	f, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	if _, err := f.Write(d.data); err != nil {
		return errors.Join(err, f.Close())
	}
	return errors.Join(f.Chmod(d.mode), f.Sync(), f.Close())
}

// place moves a saved draft to its target, and sets any file there aside.
func (t *transaction) place(saved string, d draft) error {
	target := filepath.Join(t.dir, d.name)
	if err := t.makeFolder(filepath.Dir(target)); err != nil {
		return err
	}
	if err := t.move(target, saved+".old"); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return t.move(saved, target)
}

func (t *transaction) move(from, to string) error {
	return t.step(func() error { return os.Rename(from, to) }, func() error { return os.Rename(to, from) })
}
