package memofile

import (
	"compress/gzip"
	"io"
	"os"
	"path/filepath"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/solve/reduce"
	"github.com/planselect/planselect/internal/solve/rungraph"
)

// BenchmarkHardMemos times the two steps that come before any search.
func BenchmarkHardMemos(b *testing.B) {
	corpus := os.Getenv("PLANSELECT_CORPUS")
	if corpus == "" {
		b.Skip("PLANSELECT_CORPUS is not set")
	}
	for _, name := range []string{"joins-12", "star-15", "index-job-1GB", "facility-capa", "cover-nrg1", "slots-1000-2GB", "configurations-1000-5GB", "views-tpch"} {
		b.Run(name, func(b *testing.B) {
			text := gunzip(b, filepath.Join(corpus, "hard", name+".json.gz"))
			b.Run("parse", func(b *testing.B) {
				b.SetBytes(int64(len(text)))
				for b.Loop() {
					_, err := Parse(name, text)
					require.NoError(b, err)
				}
			})
			b.Run("parse and build the graph", func(b *testing.B) {
				for b.Loop() {
					m, err := Parse(name, text)
					require.NoError(b, err)
					_, err = rungraph.Build(b.Context(), m, reduce.Off(nil).BuildOptions())
					require.NoError(b, err)
				}
			})
		})
	}
}

func gunzip(tb testing.TB, path string) []byte {
	f, err := os.Open(path)
	require.NoError(tb, err)
	defer f.Close()
	r, err := gzip.NewReader(f)
	require.NoError(tb, err)
	text, err := io.ReadAll(r)
	require.NoError(tb, err)
	return text
}
