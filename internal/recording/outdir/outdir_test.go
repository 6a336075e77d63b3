package outdir

import (
	"errors"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/internal/input"
)

// snapshot returns every file and folder below the working directory.
func snapshot(t *testing.T) map[string]string {
	found := map[string]string{}
	require.NoError(t, filepath.WalkDir(".", func(path string, _ fs.DirEntry, err error) error {
		data, _ := os.ReadFile(path) // a folder has none
		found[filepath.ToSlash(path)] = string(data)
		return err
	}))
	return found
}

func put(t *testing.T, files map[string]string) {
	for path, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func filesOf(text string, names ...string) (files []File) {
	for _, name := range names {
		files = append(files, File{Source: filepath.Join("in", name), Relative: filepath.FromSlash(name), Data: []byte(text)})
	}
	return files
}

func TestAWriteThatFailsAtAnyStepLeavesTheFolderAsItWas(t *testing.T) {
	full := errors.New("the disk is full")
	for name, earlier := range map[string][]string{"a new folder": nil, "an earlier output": {"a", "b/c"}} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			if earlier != nil {
				_, err := Write(t.Context(), "deep/out", filesOf("old", earlier...), nil)
				require.NoError(t, err)
			}
			before, failures := snapshot(t), 0
			for {
				steps := 0
				_, err := write("deep/out", filesOf("new", "a", "b/c", "d/e/f"), nil, func() error {
					if steps++; steps > failures {
						return full
					}
					return nil
				})
				if err == nil {
					break
				}
				require.ErrorIs(t, err, full)
				require.NotRegexp(t, `\.planselect-\d`, err.Error())
				require.Equal(t, before, snapshot(t), "step %d", steps)
				failures++
			}
			require.Greater(t, failures, 12)
			after := snapshot(t)
			require.Equal(t, []string{
				".", "deep", "deep/out", "deep/out/" + receiptName, "deep/out/a", "deep/out/b", "deep/out/b/c", "deep/out/d", "deep/out/d/e", "deep/out/d/e/f",
			}, slices.Sorted(maps.Keys(after)))
			require.Equal(t, "new", after["deep/out/b/c"])
		})
	}
}

func TestAnythingButAnEarlierOutputOfTheSameFilesIsRefused(t *testing.T) {
	for name, c := range map[string]struct {
		put   map[string]string
		files []string
		dir   string
		want  string
	}{
		"a foreign file of the same name": {map[string]string{"other/a": "mine"}, []string{"a"}, "other", "not written by planselect"},
		"a foreign file of another name":  {map[string]string{"out/.z": "mine"}, []string{"a"}, "out", "not part of this output"},
		"an edited output":                {map[string]string{"out/a": "edited"}, []string{"a"}, "out", "has been edited"},
		"the copy of a renamed input":     {nil, []string{"b"}, "out", "not part of this output"},
		"a new folder in the input":       {nil, []string{"a"}, "in/new/out", "part of the input"},
		"a file":                          {map[string]string{"file": ""}, []string{"a"}, "file", "not a folder"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Chdir(t.TempDir())
			put(t, map[string]string{"in/a": "rules"})
			_, err := Write(t.Context(), "out", filesOf("old", "a"), []string{"in"})
			require.NoError(t, err)
			put(t, c.put)
			before := snapshot(t)
			_, err = Write(t.Context(), c.dir, filesOf("new", c.files...), []string{"in"})
			require.ErrorContains(t, err, c.want)
			require.Equal(t, before, snapshot(t))
		})
	}
}

func TestRuleFilesThatTheInputPassesOverAreFound(t *testing.T) {
	t.Chdir(t.TempDir())
	const rules = "groups: [{name: g, rules: [{record: r, expr: up}]}]"
	put(t, map[string]string{
		"in/a.yaml": rules, "in/.hidden.yaml": rules, "in/.old/b.yaml": rules, "in/c.conf": rules, "elsewhere/d.yaml": rules,
		"in/broken.yaml": "groups: [{{ template }}\n- alert: A", "in/README.md": "# Rules\n", "in/stats.yaml": "version: 1", "in/.git/e.yaml": rules,
	})
	for link, target := range map[string]string{"in/linked": "../elsewhere", "in/loop": ".", "in/z.yaml": "a.yaml", "in/.mounted": "a.yaml"} {
		require.NoError(t, os.Symlink(target, link))
	}
	in, err := input.Load(t.Context(), []string{"in"}, nil)
	require.NoError(t, err)
	strays, err := FindStrays(t.Context(), []string{"in"}, in)
	require.NoError(t, err)
	readable := map[string]bool{}
	for _, stray := range strays {
		readable[filepath.ToSlash(stray.Relative)] = stray.Input != nil
	}
	require.Equal(t, map[string]bool{
		".hidden.yaml": true, ".old/b.yaml": true, "c.conf": true, "linked/d.yaml": true, "z.yaml": true, "broken.yaml": false,
	}, readable)
}
