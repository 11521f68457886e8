package main

import (
	"os"
	"strings"
	"testing"

	"go.yaml.in/yaml/v3"
)

type template struct {
	Resources map[string]struct {
		Type       string               `yaml:"Type"`
		Properties map[string]yaml.Node `yaml:"Properties"`
	} `yaml:"Resources"`
}

// flatten lists a node's tags and values in order.
func flatten(node *yaml.Node) string {
	words := []string{node.Value}
	if !strings.HasPrefix(node.Tag, "!!") {
		words = []string{node.Tag, node.Value}
	}
	for _, child := range node.Content {
		words = append(words, flatten(child))
	}
	return strings.Join(strings.Fields(strings.Join(words, " ")), " ")
}

func readTemplate(t *testing.T, path string) (parsed template) {
	text, err := os.ReadFile(path)
	if err == nil {
		err = yaml.Unmarshal(text, &parsed)
	}
	if err != nil {
		t.Fatal(err)
	}
	return parsed
}

// Anything else here would go to a page that breaks out of Chromium: a URL, an event, a variable, a network or a policy.
func TestTheFunctionCanWriteItsLogAndNothingElse(t *testing.T) {
	want := map[string]string{
		"BrowserFunction.FunctionName":  "!Sub foura-browser-${Stage}",
		"BrowserFunction.PackageType":   "Image",
		"BrowserFunction.Architectures": "x86_64",
		"BrowserFunction.MemorySize":    "2048",
		"BrowserFunction.Timeout":       "200",
		"BrowserFunction.Role":          "!GetAtt BrowserRole.Arn",
		"BrowserFunction.LoggingConfig": "LogGroup !Sub /aws/lambda/foura-browser-${Stage}",
		"BrowserRole.AssumeRolePolicyDocument": "Version 2012-10-17 Statement " +
			"Effect Allow Principal Service lambda.amazonaws.com Action sts:AssumeRole",
		"BrowserRole.Policies": "PolicyName own-log PolicyDocument Version 2012-10-17 Statement " +
			"Effect Allow Action logs:CreateLogStream logs:PutLogEvents Resource !Sub " +
			"arn:${AWS::Partition}:logs:${AWS::Region}:${AWS::AccountId}:log-group:/aws/lambda/foura-browser-${Stage}:*",
	}
	for name, resource := range readTemplate(t, "template.yaml").Resources {
		for property, node := range resource.Properties {
			key := name + "." + property
			if got := flatten(&node); got != want[key] {
				t.Errorf("%s is %q, want %q", key, got, want[key])
			}
			delete(want, key)
		}
	}
	if len(want) > 0 {
		t.Errorf("the template lacks %v", want)
	}
}

func TestTheMainFunctionMayInvokeOnlyThisOne(t *testing.T) {
	policies := readTemplate(t, "../../template.yaml").Resources["McpRole"].Properties["Policies"]
	const want = "!If HasBrowser Effect Allow Action lambda:InvokeFunction Resource !Sub " +
		"arn:${AWS::Partition}:lambda:${AWS::Region}:${AWS::AccountId}:function:foura-browser-${Stage} !Ref AWS::NoValue"
	if before, after, found := strings.Cut(flatten(&policies), want); !found || strings.Contains(before+after, "lambda:") {
		t.Errorf("its policies are %s", flatten(&policies))
	}
}
