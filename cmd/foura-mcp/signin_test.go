package main

import (
	"net/http"
	"strings"
	"testing"

	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

func TestInvite(t *testing.T) {
	sh := newShell(t).with("FOURA_MCP_STATE_DIR="+t.TempDir(), "FOURA_MCP_SIGN_IN=token")
	sh.run("token", "add", "ana").passes("# claude.ai", "# ChatGPT", "SignIn=token")
	url := sh.serve().url()
	for _, args := range [][]string{{"Ana"}, {"bo", "--budget", "50/day"}} {
		invited := sh.run(append([]string{"token", "invite", "--url", url}, args...)...).passes("# claude.ai", "# ChatGPT", url, "public https://").omits("Token:")
		if _, err := oauthclient.SignIn(url, invited.find(`(Invitation: \S+)\n`)); err != nil {
			t.Error(err)
		}
	}
	sh.run("token", "list").passes("ana", "bo", "50/day").omits("Ana")
	sh.run("token", "invite", "ana", "--budget", "1/day").fails("token set")
	sh.run("token", "invite", "ana").passes(`"ana", who is already`, "# Claude Code")
	sh.run("token", "revoke", "bo").passes()
	sh.run("token", "invite", "bo").passes(`Added "bo"`, "the server's defaults")
	sh.run("token", "invite", "a,b").fails("comma")
}

func TestIdentityProvider(t *testing.T) {
	sh, aws, _ := newAccount(t)
	sh.piping("hush\r\n").run("identity-provider", "set", "id.test/tenant/", "client").passes("Stored").omits("hush")
	sh.run("identity-provider", "set", "https://id.test", "client", "hush").fails("asks for the secret").omits("hush")
	sh.piping("hush").run("identity-provider", "set", "http://id.test", "client").fails("https://").omits("hush")
	if stored := aws.Get("oidc"); stored != "https://id.test/tenant/ client hush" {
		t.Errorf("stored %q", stored)
	}
	// The server reads the parameter, and so finds that this issuer has no metadata.
	issuer := harness.Serve(t, http.NotFoundHandler())
	sh.piping("hush").run("identity-provider", "set", issuer, "client").passes()
	server := sh.with("FOURA_MCP_SIGN_IN=oidc", "FOURA_MCP_SIGN_IN_ALLOWED=team.test").serve()
	app := oauthclient.New(server.url(), http.DefaultTransport)
	app.Get(app.Link()).Want(t, http.StatusServiceUnavailable, "Signing in at "+strings.TrimPrefix(issuer, "http://"))
	sh.run("identity-provider", "remove").passes("Deleted")
	sh.with("FOURA_MCP_SIGN_IN=oidc").serve().find("Sign-in: not ready: run foura-mcp identity-provider set")
}

func TestDeploySaysHowToSignIn(t *testing.T) {
	o := newOperator(t)
	deploy := func(mode string) *process {
		return o.with("SAM_BACKEND=direct", "SAM_SIGN_IN="+mode).run("deploy", "--stage", o.stage, "SignIn="+mode)
	}
	deploy("off").passes("deploy with SignIn=token").omits("# claude.ai")
	deploy("token").passes("token invite NAME --stage "+o.stage, "# claude.ai", "# ChatGPT", "Enter https://function.test/mcp")
	deploy("oidc").passes("https://function.test/oidc/callback", "identity-provider set", "# claude.ai", "# ChatGPT")
}

func TestDoctorFindsSignInFaults(t *testing.T) {
	for setting, finding := range map[string]string{
		"FOURA_MCP_SIGN_IN_ISSUER=https://other.test": "calls itself https://other.test/mcp",
		"FOURA_MCP_SIGN_IN=oidc":                      "identity-provider set",
	} {
		env := map[string]string{"FOURA_MCP_SIGN_IN": "token", "FOURA_MCP_STATE_DIR": t.TempDir()}
		name, value, _ := strings.Cut(setting, "=")
		env[name] = value
		newShell(t).with(hasToken).run("doctor", harness.Start(t, harness.Options{Env: env}).URL).fails("1 of ").find("FAIL  sign-in .*(" + finding + ")")
	}
}
