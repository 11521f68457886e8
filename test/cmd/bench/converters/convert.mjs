// Converts pages to Markdown with the npm package that the argument names.
// It reads a page a line, in JSON, and answers each with a line. Both packages get linkedom, which is faster than jsdom.
import { createInterface } from "node:readline";
import { Readability } from "@mozilla/readability";
import { Defuddle } from "defuddle/node";
import { parseHTML } from "linkedom";
import Turndown from "turndown";

const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced" });

const converters = {
  async defuddle(document, url) {
    // With useAsync, it would ask other sites about an empty page.
    const result = await Defuddle(document, url, { separateMarkdown: true, useAsync: false });
    return { html: result.content, markdown: result.contentMarkdown };
  },
  async readability(document) {
    const html = new Readability(document).parse()?.content ?? "";
    return { html, markdown: turndown.turndown(html) };
  },
};

const convert = converters[process.argv[2]];
console.log = console.error; // Only answers may go to the standard output.
for await (const line of createInterface({ input: process.stdin })) {
  const page = JSON.parse(line);
  const start = process.cpuUsage();
  let result;
  try {
    result = await convert(parseHTML(page.html).document, page.url);
  } catch (error) {
    result = { error: String(error) };
  }
  const { user, system } = process.cpuUsage(start);
  process.stdout.write(JSON.stringify({ ...result, nanoseconds: (user + system) * 1000 }) + "\n");
}
