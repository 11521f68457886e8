package main

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"foura-mcp/test/e2e/signin/oauthclient"
	"foura-mcp/test/harness"
)

func TestInvite(t *testing.T) {
	sh := newShell(t).with("FOURA_MCP_STATE_DIR="+t.TempDir(), "FOURA_MCP_SIGN_IN=token")
	sh.with("FOURA_MCP_SIGN_IN=").run("token", "add", "ana").passes("# claude.ai", "# ChatGPT", "SignIn=token")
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

func TestInviteKnowsWhereServeIs(t *testing.T) {
	sh := newShell(t)
	invite := func(args ...string) *process {
		return sh.run(append([]string{"token", "invite", "--local"}, args...)...)
	}
	serve := func(env ...string) *process { return sh.with("FOURA_MCP_SIGN_IN=token").with(env...).serve() }
	server := serve()
	url := server.url()
	server.find("Sign-in: at " + url + ", .*`foura-mcp token invite NAME --local`")
	oneRun := oauthclient.New(url, http.DefaultTransport)
	oneRun.Ping(server.token()).Want(t, http.StatusOK)
	oneRun.SignIn(server.token()).Want(t, http.StatusForbidden, "ends when the server stops")
	invite("ana").passes("URL:        "+url).omits("guess", "needs sign-in")

	for variable, public := range map[string]string{
		"FOURA_MCP_SIGN_IN_ISSUER=https://proxy.test:8443": "https://proxy.test:8443/mcp",
		"FOURA_MCP_ALLOWED_HOSTS=localhost,mcp.test":       "https://mcp.test/mcp",
	} {
		server := serve(variable)
		server.find("Sign-in: at " + public)
		server.find("`foura-mcp token add NAME --local` or")
		invite("ana").passes("URL:        " + public)
	}
	invite("ana", "--url", "other.test").passes("URL:        https://other.test/mcp")
	newShell(t).run("token", "invite", "ana", "--local").passes("127.0.0.1:3076", "is a guess", "--url", "needs sign-in")

	end := time.Now().Add(time.Hour).UTC()
	invite("bo", "--expires", end.Format(time.RFC3339)).passes("works until " + end.Format(minuteLayout))
}

func TestSignOut(t *testing.T) {
	sh := newShell(t).with("FOURA_MCP_STATE_DIR="+t.TempDir(), "FOURA_MCP_SIGN_IN=token")
	app := oauthclient.New(sh.serve().url(), http.DefaultTransport)
	invite := func(args ...string) string {
		return sh.run(append([]string{"token", "invite"}, args...)...).find(`Invitation: (\S+)`)
	}
	lost := app.SignIn(invite("ana", "--budget", "50/day", "--read-only", "--expires", "90d")).WantTokens(t)
	other, stray := app.SignIn(invite("bo")).WantTokens(t), invite("ana")
	code, before := app.Approve(app.Link(), stray).Sent("code"), sh.run("token", "list", "--json").output()

	sh.run("token", "sign-out", " Ana ").passes(`Signed out "ana"`, "Sign-ins ended: 1. Invitations withdrawn: 1.")
	app.Refresh(lost.RefreshToken).WantInvalidGrant(t)
	app.Exchange(code).WantInvalidGrant(t)
	app.SignIn(stray).Want(t, http.StatusForbidden, "withdrawn")
	app.Refresh(other.RefreshToken).WantTokens(t)
	sh.run("token", "list", "--json").passes(before)
	app.SignIn(invite("ana")).WantTokens(t)

	sh.run("token", "sign-out", "--all").passes("Sign-ins ended: 2.")
	app.Refresh(other.RefreshToken).WantInvalidGrant(t)
	sh.run("token", "sign-out", "cy").fails("no token of that name")
	sh.run("token", "sign-out", "bo", "--all").fails("not both")
	sh.run("token", "sign-out").fails("--all")
}

func TestTheCommandsRefuseWhatTheModeCannotUse(t *testing.T) {
	account, aws, _ := newStage(t)
	aws.Set("allowed-hosts", harness.FunctionHost)
	local := newShell(t).with("FOURA_MCP_STATE_DIR=" + t.TempDir())
	for _, server := range []struct {
		shell
		setMode func(string)
	}{
		{account, func(mode string) { aws.Set("sign-in", mode+",https://proxy.test") }},
		{local, func(mode string) {
			local.with("FOURA_MCP_SIGN_IN="+mode, "FOURA_MCP_SIGN_IN_ISSUER=https://proxy.test").serve().url()
		}},
	} {
		server.setMode("token")
		server.run("token", "set", "intern@team.test", "--read-only").fails("no token of that name", "SignIn=oidc")
		server.setMode("oidc")
		server.run("token", "invite", "intern@team.test", "--read-only").fails("https://proxy.test/mcp", "token set ADDRESS")
		for _, name := range []string{"intern", "@team.test", "*@team.test"} {
			server.run("token", "set", name, "--read-only").fails("no token of that name")
		}
		server.run("token", "set", "Intern@team.test", "--read-only").passes(`Nobody has signed in as "intern@team.test"`)
		server.run("token", "set", "intern@team.test", "--rate", "5").passes("rate 5/minute; read-only")
		server.run("token", "list").passes("awaited").omits(" token ")
	}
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
