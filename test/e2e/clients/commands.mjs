// Runs a command many times in one process, because loading it takes far longer than a run.
// Each line in is a JSON list of arguments, and each line out has that run's status and output.
import { createInterface } from "node:readline";

const packages = new URL("node_modules/@modelcontextprotocol/", import.meta.url);
let runs = 0;

// Each ends by calling process.exit.
const command = {
  // This is what `mcp-inspector --cli` does.
  async inspector() {
    const { runCli, handleError } = await import(new URL("inspector/clients/cli/build/index.js", packages));
    await runCli(process.argv).then(() => process.exit(0), handleError);
  },
  // It runs as it is imported. A new query has Node evaluate it again, but not the modules that it imports.
  conformance: () => import(new URL(`conformance/dist/index.js?run=${++runs}`, packages)),
}[process.argv[2]];

const answer = process.stdout.write.bind(process.stdout);

async function run(args) {
  const output = { stdout: "", stderr: "" };
  for (const name of Object.keys(output)) {
    process[name].write = (text, ...rest) => {
      output[name] += text;
      rest.find((argument) => typeof argument === "function")?.();
      return true;
    };
  }
  process.argv.splice(2, Infinity, ...args);
  const status = await new Promise((resolve, reject) => {
    process.exit = resolve;
    command().catch(reject);
  });
  return { status, ...output };
}

const exit = process.exit;
for await (const line of createInterface({ input: process.stdin })) {
  answer(JSON.stringify(await run(JSON.parse(line))) + "\n");
}
exit(0); // The commands count on their exit to close what they opened.
