package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/aws/aws-sdk-go-v2/service/s3"

	"foura-mcp/shared/auth"
	"foura-mcp/shared/ops/stack"
	"foura-mcp/test/fake/localaws"
	"foura-mcp/test/fake/mockapi"
	"foura-mcp/test/testenv"
)

// An operator stands in the checkout, with a local AWS and a recording stand-in for sam.
type operator struct {
	shell
	aws           *localaws.AWS
	stage, record string
	people        auth.People
}

func newOperator(t *testing.T) operator {
	sh, aws, stage := newAccount(t)
	record := t.TempDir()
	path := filepath.Join(testenv.Root(), "cmd", "foura-mcp", "testdata") + string(os.PathListSeparator) + os.Getenv("PATH")
	return operator{sh.in(testenv.Root()).with("PATH="+path, "STAND_IN="+record, "FOURA_MCP_SSM_PREFIX=/not/the/stacks"), aws, stage, record,
		auth.People{Store: aws.NewTable()}}
}

// calls returns what sam was asked since the last time, with STAGE for the test's stage.
func (o operator) calls() string {
	file := filepath.Join(o.record, "calls")
	text, _ := os.ReadFile(file) // It is missing if sam never ran.
	_ = os.Remove(file)
	return strings.ReplaceAll(string(text), o.stage, "STAGE")
}

func (o operator) wantCalls(lines ...string) {
	o.t.Helper()
	if got := strings.TrimSpace(o.calls()); got != strings.Join(lines, "\n") {
		o.t.Errorf("sam got\n%s\nwant\n%s", got, strings.Join(lines, "\n"))
	}
}

// secrets returns the key, then the name and hash of each token.
func (o operator) secrets() string {
	people, err := o.people.List(o.t.Context())
	if err != nil {
		o.t.Fatal(err)
	}
	all := []string{o.aws.Get("api-key"), o.aws.Get("client-tokens")}
	for _, person := range people {
		all = append(all, auth.Token{Name: person.Name, Hash: person.ID}.String())
	}
	return strings.Join(all, "")
}

const (
	samWhere   = "--stack-name foura-mcp-STAGE --region us-east-1"
	samDeploy  = "deploy --config-env default --s3-prefix foura-mcp-STAGE " + samWhere + " --parameter-overrides Stage=STAGE"
	samOutputs = "list stack-outputs --output json " + samWhere
	samDelete  = "delete --no-prompts --s3-prefix foura-mcp-STAGE " + samWhere
)

func TestDeployTwice(t *testing.T) {
	o := newOperator(t)
	o.piping(mockapi.Key+"\n").run("deploy", "--stage", o.stage, "passthrough=true", "AllowedHosts=a.test, b.test", "AlarmEmail=").
		passes("Stored the key", "Token: fmcp_", "claude mcp add", "doctor https://function.test/mcp", "token add NAME --stage "+o.stage+" --region us-east-1\n").omits(mockapi.Key)
	o.wantCalls("build", samDeploy+` Passthrough="true" AllowedHosts="a.test, b.test" AlarmEmail=""`, samOutputs)
	before := o.secrets()
	if !strings.HasPrefix(before, mockapi.Key+"first:sha256:") {
		t.Errorf("stored %q", before)
	}
	if input, err := os.ReadFile(filepath.Join(o.record, "input")); err != nil || len(input) > 0 {
		t.Errorf("sam read %q, %v", input, err)
	}

	o.piping("another-key").run("deploy", "--stage", o.stage).passes("tokens are unchanged").omits("fmcp_")
	o.wantCalls("build", samDeploy, samOutputs)
	if after := o.secrets(); after != before {
		t.Errorf("the secrets changed from %q to %q", before, after)
	}

	o.run("token", "revoke", "first", "--stage", o.stage).passes()
	o.run("deploy", "--stage", o.stage).passes().omits("fmcp_")
}

func TestDeployWithTheBrowser(t *testing.T) {
	o, programs := newOperator(t), t.TempDir()
	for _, name := range []string{"cat", "touch", "rm"} {
		if err := os.Symlink(testenv.Program(t, name), filepath.Join(programs, name)); err != nil {
			t.Fatal(err)
		}
	}
	o.shell = o.with("SAM_BACKEND=direct", "PATH="+filepath.Join(testenv.Root(), "cmd/foura-mcp/testdata")+":"+programs)
	deploy := func(args ...string) *process {
		o.calls()
		return o.run(append([]string{"deploy", "--stage", o.stage}, args...)...)
	}
	deploy().passes()
	deploy("Browser=true").fails("`docker` is not on PATH")
	if err := os.WriteFile(filepath.Join(programs, "docker"), nil, 0o700); err != nil {
		t.Fatal(err)
	}

	const where = "--s3-prefix foura-browser-STAGE --stack-name foura-browser-STAGE --region us-east-1"
	build := "build --template-file functions/browser/template.yaml --build-dir .aws-sam/browser " +
		"--parameter-overrides Stage=STAGE PackagesAsOf=" + time.Now().UTC().Format(time.DateOnly)
	push := "deploy --template-file .aws-sam/browser/template.yaml --config-file " +
		filepath.Join(testenv.Root(), "samconfig.toml") + " --config-env default --resolve-image-repos " +
		where + " --parameter-overrides Stage=STAGE"
	deploy("browser=True").passes()
	o.wantCalls("build", build, push, samDeploy+` Browser="true"`, samOutputs)
	deploy().passes()
	o.wantCalls("build", build, push, samDeploy, samOutputs)
	deploy("Browser=false").passes()
	o.wantCalls("build", samDeploy+` Browser="false"`, samOutputs, "delete --no-prompts "+where)
	deploy().passes()
	o.wantCalls("build", samDeploy, samOutputs)

	// The image is removed even if its stack was never completed.
	o.with("SAM_FAILS=deploy").run("deploy", "--stage", o.stage, "Browser=true").fails("`sam deploy` failed")
	o.calls()
	o.piping("foura-mcp-"+o.stage).run("destroy", "--stage", o.stage).passes()
	o.wantCalls(samOutputs, samDelete, "delete --no-prompts "+where)
}

func TestDeployWithoutAKey(t *testing.T) {
	o := newOperator(t)
	o.with("SAM_BACKEND=direct").piping("unasked").run("deploy", "--stage", o.stage).passes("Token: fmcp_").omits("key set")
	o.run("deploy", "--stage", o.stage).passes().find("No FourA key is stored.*key set --stage " + o.stage)
	o.piping("two words").run("deploy", "--stage", o.stage).fails("one word", "The stack is deployed")
	if key := o.aws.Get("api-key"); key != "" {
		t.Errorf("stored %q", key)
	}
}

func TestDeployUsesAStagesOwnSection(t *testing.T) {
	o := newOperator(t)
	config := filepath.Join(t.TempDir(), "config")
	if err := os.WriteFile(config, []byte("[profile work]\naws_access_key_id=x\naws_secret_access_key=x\n"), 0o600); err != nil {
		t.Fatal(err)
	}
	o.with("SAM_DECLINED=1", "AWS_CONFIG_FILE="+config).run("deploy", "--stage", "prod", "--profile", "work", "--region", "eu-west-1").fails("was not created")
	if calls := o.calls(); !strings.Contains(calls, "deploy --config-env prod ") || strings.Count(calls, "foura-mcp-prod --region eu-west-1 --profile work") != 2 {
		t.Errorf("sam got\n%s", calls)
	}
}

func TestDeployStopsEarly(t *testing.T) {
	o := newOperator(t)
	deploy := func(sh shell, args ...string) *process {
		return sh.piping(mockapi.Key).run(append([]string{"deploy", "--stage", o.stage}, args...)...)
	}
	deploy(o.with("PATH=", "AWS_REGION=")).fails("SAM CLI", "no AWS region")
	deploy(o.with("AWS_ACCESS_KEY_ID=")).fails("no AWS credentials")
	deploy(o.in(t.TempDir())).fails("in a checkout")
	deploy(o.shell, "Backed=direct").fails("Backed cannot be set", "Backend, Browser, Tools, AllowedHosts", "AlarmEmail")
	deploy(o.shell, "Stage=prod").fails("STAGE")
	deploy(o.shell, "AllowedOrigins=app.example.com").fails("AllowedOrigins", "scheme://host")
	deploy(o.shell, "--region", "eu-central-2").fails("eu-central-2 has no Lambda Function URLs")
	deploy(o.shell, "prod").fails("--stage")
	o.wantCalls()
	deploy(o.with("SAM_FAILS=build")).fails("`sam build` failed", "told to fail")
	o.wantCalls("build")
	deploy(o.with("SAM_FAILS=deploy")).fails("`sam deploy` failed")
	o.wantCalls("build", samDeploy)
	deploy(o.with("SAM_FAILS=list")).fails("stack-outputs", "told to fail")
	if stored := o.secrets(); stored != "" {
		t.Errorf("stored %q", stored)
	}
}

func TestTemplateAgreesWithTheCommands(t *testing.T) {
	template, err := os.ReadFile(filepath.Join(testenv.Root(), "template.yaml"))
	if err != nil {
		t.Fatal(err)
	}
	_, outputs, _ := strings.Cut(string(template), "\nOutputs:")
	for _, name := range []string{"Endpoint", "Backend", "Browser", "PayloadsBucket"} {
		if !strings.Contains(outputs, "\n  "+name+":") {
			t.Errorf("the template has no output %s", name)
		}
	}
	for _, text := range []string{stack.StagePattern, "/foura-mcp/${Stage}/allowed-hosts",
		"/foura-mcp/${Stage}/sign-in\n      Type: String\n      Value: !Sub ${SignIn},${SignInIssuer}\n",
		"TableName: !Sub foura-mcp-${Stage}\n", "FOURA_MCP_SSM_PREFIX: !Sub /foura-mcp/${Stage}\n"} {
		if !strings.Contains(string(template), text) {
			t.Errorf("the template lacks %q", text)
		}
	}
}

func TestDestroy(t *testing.T) {
	o, other := newOperator(t), localaws.Start(t)
	other.Set("api-key", "kept")
	bucket := o.aws.NewBucket()
	o.shell = o.with("SAM_BUCKET=" + bucket)
	client, _ := o.aws.Clients().S3()
	for i := range 1001 { // One more than a request deletes.
		if _, err := client.PutObject(t.Context(), &s3.PutObjectInput{Bucket: &bucket, Key: new(fmt.Sprint("pages/", i)), Body: strings.NewReader("x")}); err != nil {
			t.Fatal(err)
		}
	}
	isEmpty := func() bool {
		page, err := client.ListObjectsV2(t.Context(), &s3.ListObjectsV2Input{Bucket: &bucket})
		return err == nil && len(page.Contents) == 0
	}
	o.piping(mockapi.Key).run("deploy", "--stage", o.stage).passes()
	o.aws.Set("proxies", "http://proxy.test")
	o.aws.Set("client-tokens", "old:s3cret")
	before, name := o.secrets(), "foura-mcp-"+o.stage+"\n"
	o.calls()

	for _, answer := range []string{"", "y\n", "foura-mcp-dev\n"} {
		o.piping(answer).run("destroy", "--stage", o.stage).fails("its table foura-mcp-"+o.stage, "nothing was deleted")
		o.wantCalls(samOutputs)
	}
	o.with("SAM_FAILS=list").piping(name).run("destroy", "--stage", o.stage).fails("told to fail")
	if isEmpty() {
		t.Error("the bucket was emptied without leave")
	}
	o.with("SAM_FAILS=delete").piping(name).run("destroy", "--stage", o.stage).fails("secrets are still there")
	if !isEmpty() || o.secrets() != before {
		t.Errorf("when sam delete ran: bucket empty %v, secrets %q", isEmpty(), o.secrets())
	}
	o.calls()

	o.piping(name).run("destroy", "--stage", o.stage).passes("Deleted " + o.aws.Prefix + "/api-key")
	o.wantCalls(samOutputs, samDelete)
	if left := o.aws.Get("api-key") + o.aws.Get("client-tokens") + o.aws.Get("proxies"); left != "" || other.Get("api-key") != "kept" {
		t.Errorf("left %q here, and %q in another stage", left, other.Get("api-key"))
	}

	// Secrets outlive a stack that was deleted by hand.
	o.aws.Set("api-key", "orphan")
	o.piping(name).run("destroy", "--stage", o.stage).passes("Deleted " + o.aws.Prefix + "/api-key")
}
