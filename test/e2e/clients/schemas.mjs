// Prints the specification's JSON schemas by version. No package publishes them as files,
// but the conformance suite has them as object literals, in a table from version to variable.
import { readFileSync } from "node:fs";
import { runInNewContext } from "node:vm";

const bundle = readFileSync("node_modules/@modelcontextprotocol/conformance/dist/index.js", "utf8");
const table = bundle.match(/;const \w+=\{"2025-03-26":(\w+),"2025-06-18":(\w+),"2025-11-25":(\w+),\[\w+\]:(\w+)\}/);
const start = bundle.lastIndexOf(`,${table[1]}={$schema:`, table.index) + 1;
const variables = {};
runInNewContext(bundle.slice(start, table.index), variables);

const versions = ["2025-03-26", "2025-06-18", "2025-11-25", "2026-07-28"];
console.log(JSON.stringify(Object.fromEntries(versions.map((version, i) => [version, variables[table[i + 1]]]))));
