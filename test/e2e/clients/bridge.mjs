// Lends TypeScript SDK clients to the Go tests: one JSON request a line in, one answer a line out.
import { createInterface } from "node:readline";

const modules = {
  1: ["sdk/client/index.js", "sdk/client/streamableHttp.js", "sdk/client/stdio.js"],
  2: ["client", "client/stdio"],
};

async function connect(session, { sdk, version, endpoint }) {
  const { Client, StreamableHTTPClientTransport, StdioClientTransport } = Object.assign(
    {},
    ...(await Promise.all(modules[sdk].map((name) => import(`@modelcontextprotocol/${name}`)))),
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
  const client = (session.client = new Client({ name: "bridge", version: "1" }, options));
  // A client reports some protocol faults only here, and carries on.
  client.onerror = (error) => (session.complaint ??= error);
  await client.connect(transport);
  const agreed = client.getNegotiatedProtocolVersion?.() ?? transport.protocolVersion ?? version;
  if (agreed !== version) throw new Error(`agreed on ${agreed}, not ${version}`);
}

const methods = {
  connect,
  "tools/list": ({ client }) => client.listTools(),
  "tools/call": ({ client }, params) => client.callTool(params),
  "prompts/list": ({ client }) => client.listPrompts(),
  "prompts/get": ({ client }, params) => client.getPrompt(params),
  "resources/read": ({ client }, params) => client.readResource(params),
  close({ client }) {
    client.onerror = undefined; // It reports the requests that it aborts.
    return client.close();
  },
};

const sessions = {};
for await (const line of createInterface({ input: process.stdin })) {
  const { client, method, params } = JSON.parse(line);
  const session = (sessions[client] ??= {});
  const answer = await methods[method](session, params).then(
    (result) => ({ result }),
    (error) => ({ error: String(error) }),
  );
  console.log(JSON.stringify(session.complaint ? { error: `onerror: ${session.complaint}` } : answer));
  session.complaint = undefined;
}
