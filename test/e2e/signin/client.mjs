// Signs in with a TypeScript SDK that is given only the URL. It prints the link to visit, and reads where that led.
// Then it stores a page, loses its access token, and prints the page as it reads it back.
import { createInterface } from "node:readline";

const [sdk, url, storing] = process.argv.slice(2);
const modules = { 1: ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/auth.js"], 2: ["client"] }[sdk];
const { Client, StreamableHTTPClientTransport, UnauthorizedError } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

const saved = {};
let visits = 0;
const redirectUrl = "http://localhost:1/callback";
const authProvider = {
  redirectUrl,
  clientMetadata: { client_name: `TypeScript SDK ${sdk}`, redirect_uris: [redirectUrl] },
  redirectToAuthorization(link) {
    if (++visits > 1) throw new Error("it was asked to sign in again");
    console.log(String(link));
  },
};
for (const name of ["ClientInformation", "Tokens", "CodeVerifier", "DiscoveryState"]) {
  authProvider[`save${name}`] = (value) => void (saved[name] = value);
  authProvider[name[0].toLowerCase() + name.slice(1)] = () => saved[name];
}
const newTransport = () => new StreamableHTTPClientTransport(new URL(url), { authProvider });
const newClient = () => new Client({ name: "test", version: "1" });

const first = newTransport();
await newClient()
  .connect(first)
  .catch((error) => {
    if (!(error instanceof UnauthorizedError)) throw error;
  });
for await (const line of createInterface({ input: process.stdin })) {
  const answer = new URL(line).searchParams;
  await first.finishAuth(sdk === "1" ? answer.get("code") : answer);
  break;
}

const client = newClient();
await client.connect(newTransport());
const stored = await client.callTool({ name: "foura_single", arguments: JSON.parse(storing) });
const before = saved.Tokens;
saved.Tokens = { ...before, access_token: `${before.access_token}-spoilt` };
const page = await client.readResource({ uri: stored.structuredContent.offloaded_resource_uri });
if (saved.Tokens.refresh_token === before.refresh_token) throw new Error("it did not refresh");
console.log(page.contents[0].text.slice(0, 200));
await client.close();
