// An OpenID Connect provider. It prints its issuer, reads the redirect URL of its one client, and prints "ready".
// Any password is good. A login is the account's address, which is verified unless it starts with "unverified".
import { once } from "node:events";
import { createServer } from "node:http";
import { createInterface } from "node:readline";
import Provider from "oidc-provider";

const [clientId, clientSecret, addressIn] = process.argv.slice(2);
const server = createServer().listen(0, "127.0.0.1");
await once(server, "listening");
// To a browser, localhost is another site than the server's 127.0.0.1.
const issuer = `http://localhost:${server.address().port}`;
console.log(issuer);

const input = createInterface({ input: process.stdin }).on("close", () => process.exit());
const [redirect] = await once(input, "line");
const provider = new Provider(issuer, {
  clients: [{ client_id: clientId, client_secret: clientSecret, redirect_uris: [redirect] }],
  claims: { openid: ["sub"], email: ["email", "email_verified"] },
  conformIdTokenClaims: addressIn === "userinfo",
  pkce: { required: () => true },
  findAccount: (_, login) => ({
    accountId: login,
    claims: () => ({ sub: login, email: login, email_verified: !login.startsWith("unverified") }),
  }),
});
server.on("request", provider.callback());
console.log("ready");
