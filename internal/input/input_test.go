package input

import (
	"compress/gzip"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"golang.org/x/text/encoding/unicode"
)

// tree maps the paths of files to their text.
type tree map[string]string

// enter writes the files into a new folder, and makes that the working one.
func (files tree) enter(t *testing.T) {
	t.Helper()
	t.Chdir(t.TempDir())
	for path, text := range files {
		require.NoError(t, os.MkdirAll(filepath.Dir(path), 0o700))
		require.NoError(t, os.WriteFile(path, []byte(text), 0o600))
	}
}

func load(t *testing.T, paths ...string) *Input {
	t.Helper()
	in, err := Load(t.Context(), paths, nil)
	require.NoError(t, err)
	return in
}

func loadText(t *testing.T, text string) (*Input, error) {
	return Load(t.Context(), []string{"-"}, strings.NewReader(text))
}

// listing has a line for each query, skip and note.
func listing(in *Input) []string {
	var lines []string
	for _, q := range in.Workload.Queries {
		lines = append(lines, fmt.Sprintf("%s: %s = %s", q.Source, q.Name, q.Expr))
	}
	for _, r := range in.Skips {
		lines = append(lines, "skipped "+r.Source+": "+r.Reason)
	}
	for _, r := range in.Notes {
		lines = append(lines, "note "+r.String())
	}
	return lines
}

func sample(t testing.TB, name string) string {
	text, err := os.ReadFile(filepath.Join("testdata", name))
	require.NoError(t, err)
	return string(text)
}

func gzipped(text string) string {
	var packed strings.Builder
	packer, _ := gzip.NewWriterLevel(&packed, gzip.BestSpeed)
	_, _ = io.WriteString(packer, text)
	_ = packer.Close()
	return packed.String()
}

func rule(name string) string {
	return "groups: [{name: g, rules: [{alert: " + name + ", expr: up}]}]\n"
}

const (
	memoText   = `{"version":1,"groups":[{"key":"g"}],"candidates":[{"group":"g","op":"o","cost":1}],"queries":[{"root":"g"}]}`
	egraphText = `{"nodes":{"n":{"op":"o","eclass":"c","children":[],"cost":1}},"root_eclasses":["c"]}`
)

func TestAFolderListsWhatItPassesOver(t *testing.T) {
	tree{
		"b/alerts.YML":     rule("B"),
		"a.rules":          rule("A"),
		"README.md":        rule("Documented"),
		".old/r.yaml":      rule("Hidden"),
		".git/r.yaml":      rule("Git"),
		"broken.json":      "// a comment\n{}",
		"chart/rules.yaml": "{{- if .Values.on }}\ngroups:\n- rules:\n  - expr: up\n{{- end }}",
		"compose.yaml":     "version: 1\ndefaults: {}\nservices: {}\nvolumes: {}",
		"empty.yaml":       "# nothing yet\n",
		"memo.json":        memoText,
		"service.yaml":     "apiVersion: v1\nkind: Service",
		"test.yaml":        "tests: [{promql_expr_test: [{expr: up}]}]",
	}.enter(t)
	assert.Equal(t, []string{
		"a.rules:1: A = up",
		"b/alerts.YML:1: B = up",
		"skipped broken.json:1: the whole file is left out: not valid JSON: invalid character '/' at start of value",
		"skipped chart/rules.yaml:1: the whole file is left out: not valid YAML: did not find expected node content",
		"note .: passed over by extension: README.md",
		"note .: passed over as hidden: .old",
		"note compose.yaml:1: passed over: " + otherKind,
		"note empty.yaml: passed over: the file is empty",
		`note service.yaml:1: passed over: a Kubernetes "Service" with no rules or dashboards`,
		"note test.yaml:1: passed over: a unit test of rules",
		"note memo.json: passed over: a memo or an e-graph, which must be the only PATH",
	}, listing(load(t, ".")))
}

func TestLinksAreFollowedToFilesOnceAndNotToFolders(t *testing.T) {
	tree{"d/a.yaml": rule("A"), "elsewhere.yaml": rule("E")}.enter(t)
	for link, target := range map[string]string{"d/again.yaml": "a.yaml", "d/e.yaml": "../elsewhere.yaml", "d/loop": ".", "d/lost.yaml": "nowhere"} {
		require.NoError(t, os.Symlink(target, link))
	}
	assert.Equal(t, []string{
		"d/a.yaml:1: A = up",
		"d/e.yaml:1: E = up",
		"note d/loop: passed over: a link to a folder; name it to have it read",
		"note d/lost.yaml: passed over: no such file or directory",
	}, listing(load(t, "d", "d/a.yaml", "./d")))
}

func TestANamedFileMustBeReadableEvenIfAFolderHoldsIt(t *testing.T) {
	tree{"a.yaml": rule("A"), "bad.yaml": "groups: 3"}.enter(t)
	load(t, ".")
	for _, paths := range [][]string{{".", "bad.yaml"}, {"bad.yaml", "."}} {
		_, err := Load(t.Context(), paths, nil)
		assert.EqualError(t, err, `bad.yaml:1: groups is "3", but must be a list`)
	}
}

func TestABrokenWorkloadInAFolderIsAnError(t *testing.T) {
	for text, want := range map[string]string{
		"version: 1\nmetrics: {}\ndflts: {}":        `w.yaml:3: unknown key "dflts"`,
		"version: 9\nqueries: [{expr: up}]\nnew: 1": `w.yaml:1: version is "9"`,
	} {
		tree{"a.yaml": rule("A"), "w.yaml": text}.enter(t)
		_, err := Load(t.Context(), []string{"."}, nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestPathsThatGiveNoProblemSayWhy(t *testing.T) {
	tree{"memo.json": memoText, "a.yaml": rule("A"), "stats.yaml": "version: 1", "none.yaml": "groups: [{rules: [{alert: A}]}]"}.enter(t)
	for paths, want := range map[string]string{
		"lost.yaml":            "lost.yaml: no such file or directory",
		"fixture:Z":            `no fixture "Z"`,
		"-":                    "there is no standard input",
		"stats.yaml":           "stats.yaml: no queries to plan",
		"none.yaml":            "no queries to plan\n  none.yaml:1: the rule has no expr",
		"memo.json a.yaml":     "memo.json: a memo or an e-graph is a whole problem",
		"stats.yaml memo.json": "memo.json: a memo or an e-graph is a whole problem",
	} {
		_, err := Load(t.Context(), strings.Fields(paths), nil)
		assert.ErrorContains(t, err, want)
	}
}

func TestAMemoAndAnEGraphAreKnownByTheirKeys(t *testing.T) {
	for text, isEGraph := range map[string]bool{memoText: false, egraphText: true} {
		in, err := loadText(t, "\ufeff"+text)
		require.NoError(t, err)
		assert.Nil(t, in.Workload)
		assert.Equal(t, 1, in.Memo.NumQueries())
		assert.Equal(t, isEGraph, in.EGraph != nil)
	}
}

func TestRepeatedNamesAreNumberedWhateverTheOrderOfPaths(t *testing.T) {
	tree{"a.yaml": rule("A"), "b.yaml": rule("A"), "c.yaml": rule("A#2")}.enter(t)
	want := []string{"a.yaml:1: A = up", "b.yaml:1: A#3 = up", "c.yaml:1: A#2 = up"}
	assert.ElementsMatch(t, want, listing(load(t, "a.yaml", "b.yaml", "c.yaml")))
	assert.ElementsMatch(t, want, listing(load(t, "c.yaml", "b.yaml", "a.yaml")))
}

func TestAFileReadsTheSameHoweverItWasSaved(t *testing.T) {
	utf16 := func(order unicode.Endianness) func(string) string {
		return func(text string) string {
			encoded, err := unicode.UTF16(order, unicode.UseBOM).NewEncoder().String(text)
			require.NoError(t, err)
			return encoded
		}
	}
	for _, name := range []string{"workload-v1.yaml", "rules.yaml", "dashboard.json"} {
		clean, err := loadText(t, sample(t, name))
		require.NoError(t, err)
		for how, save := range map[string]func(string) string{
			"CRLF":             func(text string) string { return strings.ReplaceAll(text, "\n", "\r\n") },
			"BOM":              func(text string) string { return "\ufeff" + text },
			"no final newline": strings.TrimSpace,
			"empty documents":  func(text string) string { return text + "---\n# end\n---\n" },
			"UTF-16LE":         utf16(unicode.LittleEndian),
			"UTF-16BE":         utf16(unicode.BigEndian),
			"gzip":             gzipped,
			"UTF-16 in gzip":   func(text string) string { return gzipped(utf16(unicode.BigEndian)(text)) },
		} {
			in, err := loadText(t, save(sample(t, name)))
			require.NoError(t, err, "%s with %s", name, how)
			assert.Equal(t, clean.Workload, in.Workload, "%s with %s", name, how)
		}
	}
}

func TestAFileCanBeStoredAgainAsItWasFound(t *testing.T) {
	utf16, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(rule("Ä"))
	require.NoError(t, err)
	for _, stored := range []string{rule("Ä"), "\ufeff" + rule("Ä"), utf16} {
		in, err := loadText(t, stored)
		require.NoError(t, err)
		again, err := in.RuleFiles[0].Encoding.Encode(in.RuleFiles[0].Text)
		require.NoError(t, err)
		assert.Equal(t, stored, string(again))
	}

	in, err := loadText(t, gzipped(utf16))
	require.NoError(t, err)
	again, err := in.RuleFiles[0].Encoding.Encode(in.RuleFiles[0].Text)
	require.NoError(t, err)
	unpacker, err := gzip.NewReader(strings.NewReader(string(again)))
	require.NoError(t, err)
	unpacked, err := io.ReadAll(unpacker)
	require.NoError(t, err)
	assert.Equal(t, utf16, string(unpacked))
}

func TestAFolderOpensAGzippedFileLikeTheFileInside(t *testing.T) {
	whole := gzipped(rule("C"))
	tree{"a.yaml.gz": gzipped(rule("A")), "b.json.gz": gzipped(rule("B")), "cut.yaml.gz": whole[:len(whole)-9], "d.tar.gz": whole}.enter(t)
	assert.Equal(t, []string{
		"a.yaml.gz:1: A = up",
		"skipped b.json.gz:1: the whole file is left out: not valid JSON: invalid character 'g' at start of value",
		"skipped cut.yaml.gz: the whole file is left out: cannot be unpacked: unexpected EOF",
		"note .: passed over by extension: d.tar.gz",
	}, listing(load(t, ".")))
}

func TestAMemoOrAnEGraphIsKnownWhateverTheOrderOfItsKeys(t *testing.T) {
	const groups, candidates = `"groups":[{"key":"g"}]`, `"candidates":[{"cost":1,"group":"g","op":"o"}]`
	for _, text := range []string{
		`{"queries":[{"root":"g"}],` + candidates + `,` + groups + `,"version":1}`,
		`{"class_data":{"c":{}},` + egraphText[1:],
		`{"root_eclasses":["c"],"nodes":{"n":{"op":"o","eclass":"c"}}}`,
	} {
		tree{"whole.json.gz": gzipped(text), "cluster.json": `{"nodes":{"a":{"ip":1}},"candidates":[{"name":"b"}]}`}.enter(t)
		assert.NotNil(t, load(t, ".").Memo, text)
	}
}

func TestOnlyAnEGraphTakesRoots(t *testing.T) {
	in, err := Load(t.Context(), []string{"-"}, strings.NewReader(`{"nodes":{"n":{"op":"o","eclass":"c"}}}`), "c")
	require.NoError(t, err)
	assert.NotNil(t, in.EGraph)
	for _, text := range []string{memoText, rule("A")} {
		_, err := Load(t.Context(), []string{"-"}, strings.NewReader(text), "c")
		assert.EqualError(t, err, "-: only an e-graph takes --root")
	}
}

func TestACancelledLoadStops(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	for _, path := range []string{"testdata", "testdata/rules.yaml"} {
		_, err := Load(ctx, []string{path}, nil)
		assert.ErrorIs(t, err, context.Canceled)
	}
}

func TestRuleFilesWithNoRulesComeWithTheError(t *testing.T) {
	tree{"a.yaml": "groups: []", "b.yaml": "groups:\n- {name: g, rules: []}", "users.yaml": "groups: [admin]"}.enter(t)
	_, err := Load(t.Context(), []string{"."}, nil)
	var empty *NoQueriesError
	require.ErrorAs(t, err, &empty)
	assert.Len(t, empty.Input.RuleFiles, 2)
	assert.Empty(t, empty.Input.Workload.Queries)
}
