package input

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/planselect/planselect/internal/input/document"
)

// extensions are those of the files that are opened in a folder.
var extensions = []string{".yaml", ".yml", ".json", ".rules", ".rule", ".alerts"}

// logExtensions are those of the files in a folder that are read if they are query logs.
var logExtensions = []string{".log", ".jsonl"}

func hasKnownExtension(name string) bool { return slices.Contains(extensions, document.Ext(name)) }

// addFolder adds the files below root, in order of name.
func (l *loader) addFolder(root string) error {
	w := walk{loader: l, root: root}
	if err := w.visit(""); err != nil {
		return err
	}
	l.noteAll(root, "by extension", w.others)
	l.noteAll(root, "as hidden", w.hidden)
	return nil
}

// noteAll makes one note of many files, as a repository can hold thousands.
func (l *loader) noteAll(root, why string, names []string) {
	if len(names) > 0 {
		l.notes = append(l.notes, Remark{root, fmt.Sprintf("passed over %s: %s", why, firstFew(names, ", "))})
	}
}

func firstFew(items []string, separator string) string {
	const few = 5
	if len(items) <= few {
		return strings.Join(items, separator)
	}
	return fmt.Sprintf("%s%sand %d more", strings.Join(items[:few], separator), separator, len(items)-few)
}

type walk struct {
	*loader
	root           string
	others, hidden []string
}

func (w *walk) visit(folder string) error {
	if err := context.Cause(w.ctx); err != nil {
		return err
	}
	path := filepath.Join(w.root, folder)
	identity := realPath(path)
	if w.visited[identity] {
		return nil
	}
	w.visited[identity] = true
	entries, err := os.ReadDir(path)
	switch {
	case err != nil && folder == "":
		return fmt.Errorf("%s: %w", w.root, errors.Unwrap(err))
	case err != nil:
		w.passOver(folder, errors.Unwrap(err).Error())
	}
	for _, entry := range entries {
		relative := filepath.Join(folder, entry.Name())
		switch {
		case entry.Name() == ".git":
		case strings.HasPrefix(entry.Name(), "."):
			w.hidden = append(w.hidden, relative)
		case entry.IsDir():
			if err := w.visit(relative); err != nil {
				return err
			}
		default:
			w.visitFile(relative)
		}
	}
	return nil
}

func (w *walk) visitFile(relative string) {
	path := filepath.Join(w.root, relative)
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		// It could lead in a circle, or to all of the disk.
		w.passOver(relative, "a link to a folder; name it to have it read")
	case !hasKnownExtension(path) && !slices.Contains(logExtensions, document.Ext(path)):
		w.others = append(w.others, relative)
	case err != nil:
		w.passOver(relative, errors.Unwrap(err).Error())
	case !info.Mode().IsRegular():
		w.passOver(relative, "not a regular file")
	default:
		w.add(realPath(path), &file{path: path, relative: relative})
	}
}

func (w *walk) passOver(relative, why string) {
	w.notes = append(w.notes, Remark{filepath.Join(w.root, relative), passedOver + why})
}
