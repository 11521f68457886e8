// Runs a command many times in one process, because loading it takes far longer than a run.
// Each line in is a JSON list of arguments, and each line out has that run's status and output.
import { AsyncLocalStorage } from "node:async_hooks";
import { setMaxListeners } from "node:events";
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

// What a run prints after it has ended must not count as the next one's.
const outputs = new AsyncLocalStorage();
for (const name of ["stdout", "stderr"]) {
  process[name].write = (text, ...rest) => {
    const output = outputs.getStore();
    if (output) output[name] += text;
    rest.find((argument) => typeof argument === "function")?.();
    return true;
  };
}
setMaxListeners(0); // Each run adds some, and Node would print a warning.

async function run(args) {
  const output = { stdout: "", stderr: "" };
  process.argv.splice(2, Infinity, ...args);
  const status = await new Promise((resolve, reject) => {
    process.exit = resolve;
    outputs.run(output, command).catch(reject);
  });
  return { status, ...output };
}

const exit = process.exit;
for await (const line of createInterface({ input: process.stdin })) {
  answer(JSON.stringify(await run(JSON.parse(line))) + "\n");
}
exit(0); // The commands count on their exit to close what they opened.
