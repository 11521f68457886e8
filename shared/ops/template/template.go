// Package template checks a deployment's parameters against template.yaml before anything is built.
//
// A new parameter needs no code here. Its value meets the template's own constraints, and then the
// server's parser for each environment variable and SSM parameter that the template fills with a !Ref to it.
package template

import (
	"errors"
	"fmt"
	"net/mail"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"go.yaml.in/yaml/v3"

	"foura-mcp/shared/config"
)

// otherChecks are for the parameters that reach only AWS, which would refuse them halfway through a deployment.
var otherChecks = map[string]func(value string) error{"AlarmEmail": checkEmail}

type document struct {
	// Parameters is left as a node, which keeps their order.
	Parameters yaml.Node           `yaml:"Parameters"`
	Resources  map[string]resource `yaml:"Resources"`
}

type parameter struct {
	Type           string   `yaml:"Type"`
	AllowedValues  []string `yaml:"AllowedValues"`
	AllowedPattern string   `yaml:"AllowedPattern"`
	MinValue       *int     `yaml:"MinValue"`
	MaxValue       *int     `yaml:"MaxValue"`
}

type resource struct {
	Type       string `yaml:"Type"`
	Properties struct {
		Name        yaml.Node `yaml:"Name"`
		Value       yaml.Node `yaml:"Value"`
		Environment struct {
			Variables map[string]yaml.Node `yaml:"Variables"`
		} `yaml:"Environment"`
	} `yaml:"Properties"`
}

// Overrides checks arguments of the form Parameter=value, and returns them as sam's --parameter-overrides.
// By itself, sam passes over an unknown name, and deploys a value that makes the server refuse every call.
func Overrides(template []byte, args []string) ([]string, error) {
	var doc document
	var parameters map[string]parameter
	err := yaml.Unmarshal(template, &doc)
	if err == nil {
		err = doc.Parameters.Decode(&parameters)
	}
	if err != nil {
		return nil, fmt.Errorf("template.yaml cannot be read: %w", err)
	}
	names := doc.settableNames()

	var overrides []string
	for _, arg := range args {
		name, value, hasValue := strings.Cut(arg, "=")
		i := indexFold(names, name)
		switch {
		case !hasValue:
			return nil, errors.New("an argument must be Parameter=value; give the stage with --stage")
		case i < 0:
			return nil, fmt.Errorf("%s cannot be set here. The parameters are %s. With make, STAGE, AWS_PROFILE and AWS_REGION say where to deploy",
				name, strings.Join(names, ", "))
		}
		name = names[i]
		value, err := parameters[name].read(config.Trim(value))
		if err == nil {
			err = doc.checkUses(name, value)
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w. Nothing was deployed", name, err)
		}
		// Unquoted, sam would cut a value at its first space and refuse an empty one.
		overrides = append(overrides, fmt.Sprintf("%s=%q", name, value))
	}
	return overrides, nil
}

func (d *document) settableNames() []string {
	var names []string
	for pair := range slices.Chunk(d.Parameters.Content, 2) {
		if pair[0].Value != "Stage" {
			names = append(names, pair[0].Value)
		}
	}
	return names
}

func indexFold(list []string, word string) int {
	return slices.IndexFunc(list, func(item string) bool { return strings.EqualFold(item, word) })
}

// read applies the template's constraints, and returns the value as CloudFormation wants it spelled.
func (p parameter) read(value string) (string, error) {
	// sam would hand the server our escapes for these, and not the characters.
	if strings.ContainsFunc(value, func(r rune) bool { return r == '\\' || !strconv.IsPrint(r) }) {
		return "", errors.New("the value must be one line, with no backslash or invisible character")
	}
	if len(p.AllowedValues) > 0 {
		i := indexFold(p.AllowedValues, value)
		if i < 0 {
			return "", fmt.Errorf("the value must be one of %s", strings.Join(p.AllowedValues, ", "))
		}
		return p.AllowedValues[i], nil
	}
	if p.Type == "Number" {
		return p.readNumber(value)
	}
	// CloudFormation's patterns are Java's. One that Go cannot compile is left to CloudFormation.
	pattern, err := regexp.Compile("^(?:" + p.AllowedPattern + ")$")
	if p.AllowedPattern != "" && err == nil && !pattern.MatchString(value) {
		return "", fmt.Errorf("the value must match %s", p.AllowedPattern)
	}
	return value, nil
}

func (p parameter) readNumber(value string) (string, error) {
	number, err := strconv.Atoi(value)
	switch {
	case err != nil:
		return "", errors.New("the value must be a whole number")
	case p.MinValue != nil && number < *p.MinValue:
		return "", fmt.Errorf("the value must be at least %d", *p.MinValue)
	case p.MaxValue != nil && number > *p.MaxValue:
		return "", fmt.Errorf("the value must be at most %d", *p.MaxValue)
	}
	// Conditions compare text, so "00" would not count as "0".
	return strconv.Itoa(number), nil
}

// checkUses runs the parser of each place where the parameter's value ends up.
func (d *document) checkUses(name, value string) error {
	var problems []error
	for _, resource := range d.Resources {
		properties := resource.Properties
		for variable, node := range properties.Environment.Variables {
			if refersTo(&node, name) {
				problems = append(problems, config.CheckVariable(variable, value))
			}
		}
		for _, setting := range config.AllSettings {
			holdsSetting := resource.Type == "AWS::SSM::Parameter" && path.Base(properties.Name.Value) == setting.Parameter
			if holdsSetting && refersTo(&properties.Value, name) {
				problems = append(problems, setting.Check(value))
			}
		}
	}
	if check := otherChecks[name]; check != nil {
		problems = append(problems, check(value))
	}
	return errors.Join(problems...)
}

func refersTo(node *yaml.Node, name string) bool {
	return node.Tag == "!Ref" && node.Value == name ||
		slices.ContainsFunc(node.Content, func(child *yaml.Node) bool { return refersTo(child, name) })
}

func checkEmail(value string) error {
	parsed, err := mail.ParseAddress(value)
	if value != "" && (err != nil || parsed.Address != value) {
		return errors.New("the value must be one email address, such as ops@example.com")
	}
	return nil
}
