package document

import (
	"bytes"
	"errors"
	"io"
	"os"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// ReadFile returns the text of a file, as [Read] does.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, fileError(path, err)
	}
	defer f.Close()
	var raw bytes.Buffer
	if info, err := f.Stat(); err == nil {
		if info.Size() > MaxFileBytes {
			return nil, tooLarge(path, MaxFileBytes, "any file")
		}
		raw.Grow(int(info.Size()) + bytes.MinRead)
	}
	return read(path, f, &raw)
}

// Read returns all of r as UTF-8 with no byte-order mark. The input must be
// UTF-8, or UTF-16 with a mark.
func Read(path string, r io.Reader) ([]byte, error) {
	return read(path, r, new(bytes.Buffer))
}

func read(path string, r io.Reader, raw *bytes.Buffer) ([]byte, error) {
	if _, err := raw.ReadFrom(io.LimitReader(r, MaxFileBytes+1)); err != nil {
		return nil, fileError(path, err)
	}
	if raw.Len() > MaxFileBytes {
		return nil, tooLarge(path, MaxFileBytes, "any file")
	}
	text, _, err := transform.Bytes(transform.Chain(unicode.BOMOverride(transform.Nop), encoding.UTF8Validator), raw.Bytes())
	if err != nil {
		return nil, PositionAt(path, text, int64(len(text))).Errorf("the text has another encoding than UTF-8: save it as UTF-8")
	}
	return text, nil
}

// fileError keeps the path from appearing twice.
func fileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Position{Path: path}, err}
}

func tooLarge(path string, limit int, what string) error {
	return Position{Path: path}.Errorf("too large: the limit for %s is %d MiB", what, limit>>20)
}
