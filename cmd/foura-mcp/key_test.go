package main

import (
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/aws/aws-sdk-go-v2/service/ssm"
	"github.com/aws/aws-sdk-go-v2/service/ssm/types"

	"foura-mcp/test/fake/mockapi"
)

func TestKeySet(t *testing.T) {
	sh, aws, _ := newAccount(t)
	for _, input := range []string{"KEY", "KEY\n", "\uFEFF KEY\r\n", `export FOURA_API_KEY="KEY"`, "'KEY'\n", "Bearer KEY", "authorization: bearer KEY", "“KEY”"} {
		aws.Set("api-key", "earlier")
		sh.piping(input).run("key", "set").passes(aws.Prefix+"/api-key in us-east-1", "within a minute").omits("KEY")
		if got := aws.Get("api-key"); got != "KEY" {
			t.Errorf("%q was stored as %q", input, got)
		}
	}
}

func TestSecretsAreSecureStrings(t *testing.T) {
	sh, aws, _ := newStage(t)
	sh.piping(mockapi.Key).run("key", "set").passes()
	// A revocation writes the rest of the list back.
	aws.Set("client-tokens", "ci:one,laptop:two")
	sh.run("token", "revoke", "ci").passes()
	client, _ := aws.Clients().SSM()
	for _, name := range []string{"/api-key", "/client-tokens"} {
		out, err := client.GetParameter(t.Context(), &ssm.GetParameterInput{Name: new(aws.Prefix + name)})
		if err != nil || out.Parameter.Type != types.ParameterTypeSecureString {
			t.Errorf("%s: %+v, %v", name, out, err)
		}
	}
}

func TestKeySetRefusesWithoutEchoing(t *testing.T) {
	sh, aws, _ := newAccount(t)
	sh.run("key", "set", "s3cret").fails("never an argument").omits("s3cret")
	for _, args := range [][]string{{"key", "s3cret"}, {"key", "set", "--key=s3cret"}, {"key", "set", "-ks3cret"}, {"key", "set", "--", "s3cret"}} {
		sh.run(args...).fails().omits("s3cret")
	}
	sh.piping("s3cret\nmore").run("key", "set").fails("one word").omits("s3cret")
	sh.piping(strings.Repeat("s3cret", 1000)).run("key", "set").fails("too long").omits("s3cret")
	sh.piping("\n").run("key", "set").fails("no key was given")
	if got := aws.Get("api-key"); got != "" {
		t.Errorf("stored %q", got)
	}
}

func TestFlagsChooseThePrefix(t *testing.T) {
	sh, aws, stage := newAccount(t)
	table := aws.NewTable()
	sh.run("token", "list").passes().find("no tokens in the table " + table.Name)
	sh.with("FOURA_MCP_SSM_PREFIX=").run("token", "list").fails("the table foura-mcp-dev ")
	aws.Set("client-tokens", "ci:secret")
	elsewhere := sh.with("FOURA_MCP_SSM_PREFIX=/elsewhere")
	elsewhere.run("token", "list", "--stage", stage).passes("ci")
	elsewhere.run("token", "--prefix", aws.Prefix[1:]+"/", "list").passes("ci")
	sh.run("token", "list", "--stage", "a", "--prefix", "/b").fails("not both")
	sh.run("token", "list", "--stage", "Prod").fails("lower-case")
	sh.run("token", "list", "--stage", "").fails("lower-case")
	sh.run("token", "list", "--prefix", "").fails("empty")
}

func TestAWSConventions(t *testing.T) {
	sh, aws, _ := newAccount(t)
	file := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(file, []byte("[profile work]\nregion=eu-west-1\naws_access_key_id=WORK\naws_secret_access_key=x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	sh = sh.with("AWS_CONFIG_FILE="+file, "AWS_REGION=")
	bare := sh.with("AWS_ACCESS_KEY_ID=", "AWS_SECRET_ACCESS_KEY=")
	sh.run("token", "list").fails("no AWS region is set")
	bare.run("token", "list", "--region", "eu-west-1").fails("no AWS credentials were found")
	sh.run("token", "list", "--profile", "play").fails("AWS configuration cannot be used", "play")

	// The refusal shows who signed the request, and for which region.
	aws.Fail(func(w http.ResponseWriter, r *http.Request) {
		mockapi.Reply(http.StatusBadRequest, `{"__type":"AccessDeniedException","message":"`+r.Header.Get("Authorization")+`"}`)(w, r)
	})
	sh.run("token", "list", "--profile", "work").fails("AccessDenied", "Credential=WORK/", "/eu-west-1/dynamodb/")
	bare.with("AWS_PROFILE=work").run("token", "list", "--region", "eu-north-1").fails("Credential=WORK/", "/eu-north-1/dynamodb/")
	sh.with("AWS_DEFAULT_REGION=ap-south-1").run("token", "list").fails("Credential=test/", "/ap-south-1/dynamodb/")
}
