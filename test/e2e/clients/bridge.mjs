// Lends a TypeScript SDK client to the Go tests: one JSON request a line in, one answer a line out.
import { createInterface } from "node:readline";

const { sdk, version, endpoint } = JSON.parse(process.argv[2]);

const modules = {
  1: ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"],
  2: ["client", "client/stdio"],
}[sdk];
const { Client, StreamableHTTPClientTransport, StdioClientTransport } = Object.assign(
  {},
  ...(await Promise.all(modules.map((name) => import(`@modelcontextprotocol/${name}`)))),
);

const transport = endpoint.url
  ? new StreamableHTTPClientTransport(new URL(endpoint.url), {
      requestInit: { headers: { Authorization: `Bearer ${endpoint.token}` } },
    })
  : new StdioClientTransport({
      command: endpoint.command,
      args: ["stdio"],
      env: Object.fromEntries(endpoint.env.map((variable) => variable.split(/=(.*)/, 2))),
    });

// Clients settle on the older era unless they are told otherwise.
const options = version >= "2026" ? { versionNegotiation: { mode: "auto" } } : {};
const client = new Client({ name: "bridge", version: "1" }, options);
// A client reports some protocol faults only here, and carries on.
let complaint;
client.onerror = (error) => (complaint ??= error);
await client.connect(transport);
const agreed = client.getNegotiatedProtocolVersion?.() ?? transport.protocolVersion ?? version;
if (agreed !== version) throw new Error(`agreed on ${agreed}, not ${version}`);

const methods = {
  "tools/list": () => client.listTools(),
  "tools/call": (params) => client.callTool(params),
  "prompts/list": () => client.listPrompts(),
  "prompts/get": (params) => client.getPrompt(params),
  "resources/read": (params) => client.readResource(params),
};

for await (const line of createInterface({ input: process.stdin })) {
  const { method, params } = JSON.parse(line);
  const answer = await methods[method](params).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(complaint ? { error: `onerror: ${complaint}` } : answer));
  complaint = undefined;
}
await client.close();
