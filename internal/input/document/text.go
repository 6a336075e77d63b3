package document

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"unicode/utf8"

	"github.com/klauspost/compress/gzip"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// Encoding is how a text was stored. The zero value is plain UTF-8.
type Encoding struct {
	base64, gzip bool
	// marked is the encoding that a byte-order mark named, or nil.
	marked encoding.Encoding
}

const gzipMagic = "\x1f\x8b"

// marks holds the encodings by the first two bytes of their byte-order marks.
var marks = map[string]encoding.Encoding{
	"\xef\xbb": unicode.UTF8BOM,
	"\xff\xfe": unicode.UTF16(unicode.LittleEndian, unicode.UseBOM),
	"\xfe\xff": unicode.UTF16(unicode.BigEndian, unicode.UseBOM),
}

// Encode returns the bytes that store text in this way.
func (e Encoding) Encode(text []byte) ([]byte, error) {
	stored, err := cmp.Or(e.marked, encoding.Nop).NewEncoder().Bytes(text)
	if err == nil && e.gzip {
		stored, err = pack(stored)
	}
	if e.base64 {
		stored = base64.StdEncoding.AppendEncode(nil, stored)
	}
	return stored, err
}

func pack(text []byte) ([]byte, error) {
	var packed bytes.Buffer
	packer := gzip.NewWriter(&packed)
	if _, err := packer.Write(text); err != nil {
		return nil, err
	}
	err := packer.Close()
	return packed.Bytes(), err
}

// Source is the text of a file, as UTF-8 with no byte-order mark.
type Source struct {
	// Path names the file on disk, which for an embedded file is its host's.
	Path     string
	Text     []byte
	Encoding Encoding
}

// Stream is a file's text on its way from the disk.
type Stream struct {
	*bufio.Reader
	path     string
	encoding Encoding
	// storedBytes is the size of the file, or 0 if that is unknown.
	storedBytes int64
}

// bufferBytes is how much of a [Stream] can be peeked at.
const bufferBytes = 64 << 10

// Open returns the text in r, which is UTF-8, or UTF-16 with a byte-order mark,
// and may be packed by gzip. Reading it fails once ctx has ended.
func Open(ctx context.Context, path string, r io.Reader) (*Stream, error) {
	s := &Stream{path: path}
	if file, ok := r.(fs.File); ok {
		if info, err := file.Stat(); err == nil {
			s.storedBytes = info.Size()
		}
	}
	stored := bufio.NewReaderSize(r, bufferBytes)
	if firstBytes(stored) == gzipMagic {
		unpacked, err := gzip.NewReader(stored)
		if err != nil {
			return nil, FileError(path, fmt.Errorf("cannot be unpacked: %w", err))
		}
		s.encoding.gzip = true
		stored = bufio.NewReaderSize(unpacked, bufferBytes)
	}
	s.encoding.marked = marks[firstBytes(stored)]
	text := transform.NewReader(contextReader{ctx, stored}, unicode.BOMOverride(transform.Nop))
	s.Reader = bufio.NewReaderSize(text, bufferBytes)
	return s, nil
}

func firstBytes(r *bufio.Reader) string {
	head, _ := r.Peek(2) // The next read meets the same error.
	return string(head)
}

type contextReader struct {
	ctx context.Context
	io.Reader
}

func (r contextReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	return r.Reader.Read(p)
}

// ReadAll returns the whole text, if that is within [MaxFileBytes].
func (s *Stream) ReadAll() (Source, error) {
	if s.storedBytes > MaxFileBytes {
		return Source{}, tooLarge(s.path, MaxFileBytes, "any file")
	}
	text, err := io.ReadAll(io.LimitReader(s, MaxFileBytes+1))
	switch {
	case err != nil && s.encoding.gzip:
		return Source{}, FileError(s.path, fmt.Errorf("cannot be unpacked: %w", err))
	case err != nil:
		return Source{}, FileError(s.path, err)
	case len(text) > MaxFileBytes:
		return Source{}, tooLarge(s.path, MaxFileBytes, "any file")
	case !utf8.Valid(text):
		_, valid, _ := transform.Bytes(encoding.UTF8Validator, text)
		return Source{}, PositionAt(s.path, text, int64(valid)).Errorf("the text has another encoding than UTF-8: save it as UTF-8")
	}
	return Source{s.path, text, s.encoding}, nil
}

// Read returns all of the text in r, as [Open] decodes it.
func Read(path string, r io.Reader) ([]byte, error) {
	stream, err := Open(context.Background(), path, r)
	if err != nil {
		return nil, err
	}
	source, err := stream.ReadAll()
	return source.Text, err
}

// ReadFile returns the text of a file, as [Read] does.
func ReadFile(path string) ([]byte, error) {
	f, err := os.Open(path)
	if err != nil {
		return nil, FileError(path, err)
	}
	defer f.Close()
	return Read(path, f)
}

// FileError returns err as an [*Error] of a whole file, which names the path once.
func FileError(path string, err error) error {
	if pathErr, ok := errors.AsType[*os.PathError](err); ok {
		err = pathErr.Err
	}
	return &Error{Position{Path: path}, err}
}

func tooLarge(path string, limit int, what string) error {
	return Position{Path: path}.Errorf("too large: the limit for %s is %d MiB", what, limit>>20)
}
