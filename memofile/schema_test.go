package memofile

import (
	"encoding/json"
	"flag"
	"os"
	"reflect"
	"strings"
	"testing"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/planselect/planselect/memo"
)

var update = flag.Bool("update", false, "rewrite the JSON Schema")

const schemaPath = "../docs/memo.schema.json"

func TestTheSchemaFollowsFromTheFormat(t *testing.T) {
	oneOf := func(names []string) *jsonschema.Schema {
		return &jsonschema.Schema{Type: "string", Enum: each(names, func(name string) any { return name })}
	}
	schema, err := jsonschema.For[file](&jsonschema.ForOptions{TypeSchemas: map[reflect.Type]*jsonschema.Schema{
		reflect.TypeFor[amount]():          {Type: "number", Minimum: new(0.0), Maximum: new(memo.MaxAmount)},
		reflect.TypeFor[text]():            {Type: "string"},
		reflect.TypeFor[factor]():          {Type: "number", Minimum: new(1.0), Maximum: new(memo.MaxFactor)},
		reflect.TypeFor[weight]():          {Type: "number", ExclusiveMinimum: new(0.0), Maximum: new(memo.MaxFactor)},
		reflect.TypeFor[duration]():        {Type: "string", Pattern: `^(0|([0-9.]+(ns|us|µs|ms|s|m|h|d|w|y))+)$`},
		reflect.TypeFor[memo.QueryID]():    {Type: "integer", Minimum: new(0.0)},
		reflect.TypeFor[timing]():          oneOf(timingNames),
		reflect.TypeFor[materialization](): oneOf(materializationNames),
		reflect.TypeFor[metric]():          oneOf(metricNames),
	}})
	require.NoError(t, err)
	schema.Schema = "https://json-schema.org/draft/2020-12/schema"
	schema.Title = "planselect memo"
	schema.Properties["version"].Const = new(any(Version))
	want, err := json.MarshalIndent(schema, "", "  ")
	require.NoError(t, err)
	want = append(want, '\n')
	if *update {
		require.NoError(t, os.WriteFile(schemaPath, want, 0o644))
	}
	got, err := os.ReadFile(schemaPath)
	require.NoError(t, err)
	assert.Equal(t, string(want), string(got), "run go test ./memofile -update")
}

func TestTheSchemaAcceptsTheSampleAndRefusesFaults(t *testing.T) {
	text, err := os.ReadFile(schemaPath)
	require.NoError(t, err)
	var schema jsonschema.Schema
	require.NoError(t, json.Unmarshal(text, &schema))
	resolved, err := schema.Resolve(nil)
	require.NoError(t, err)
	validate := func(old, replacement string) error {
		var value any
		require.NoError(t, json.Unmarshal([]byte(strings.Replace(string(sample(t)), old, replacement, 1)), &value))
		return resolved.Validate(value)
	}
	assert.NoError(t, validate("", ""))
	assert.Error(t, validate(`"version": 1`, `"version": 2`))
	assert.Error(t, validate(`"cost":14`, `"cost":-14`))
	assert.Error(t, validate(`"cost":14`, `"cost":14,"price":1`))
	assert.Error(t, validate(`"shared"`, `"cached"`))
	assert.Error(t, validate(`"10s"`, `"ten seconds"`))
}

func TestEveryConstantOfTheMemoHasItsName(t *testing.T) {
	unknown := func(names []string) uint8 { return uint8(len(names)) }
	assert.Contains(t, memo.Timing(unknown(timingNames)).String(), "unknown")
	assert.Contains(t, memo.Materialization(unknown(materializationNames)).String(), "unknown")
	assert.Contains(t, memo.ErrorMetric(unknown(metricNames)).String(), "unknown")
}
