package input

import (
	"os"
	"regexp"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/promql"
)

func TestTheManualsExamplesLoadAndItNamesEveryWorkloadKey(t *testing.T) {
	page, err := os.ReadFile("../../docs/files.md")
	require.NoError(t, err)
	manual := string(page)

	examples := regexp.MustCompile("(?s)```(?:yaml|json)\n(.*?)```").FindAllStringSubmatch(manual, -1)
	require.NotEmpty(t, examples)
	for _, example := range examples {
		_, err := loadText(t, example[1])
		assert.NoError(t, err)
	}

	ownNames := regexp.MustCompile(`checkout|basket|job|region`)
	for _, key := range regexp.MustCompile(`([\w-]+):\s`).FindAllStringSubmatch(sample(t, "workload-v1.yaml"), -1) {
		if !ownNames.MatchString(key[1]) {
			assert.Regexp(t, "[`.]"+key[1]+"[`.]", manual)
		}
	}
	for _, rule := range promql.Rules() {
		assert.Contains(t, manual, "`"+string(rule)+"`")
	}
}
