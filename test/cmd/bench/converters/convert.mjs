// Converts pages to Markdown with the npm package that the argument names.
// It reads a page a line, in JSON, and answers each with a line.
import { createInterface } from "node:readline";
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { marked } from "marked";
import { htmlToMarkdown } from "mdream";
import Turndown from "turndown";

const turndown = new Turndown({ headingStyle: "atx", codeBlockStyle: "fenced" });

// Each gives the Markdown, and a way to get the HTML whose words are scored, which is not timed.
const converters = {
  mdream(page) {
    const markdown = htmlToMarkdown(page.html, { origin: page.url, minimal: true });
    return { markdown, kept: () => marked.parse(markdown.replace(/^---\n.*?\n---\n/s, "")) };
  },
  readability(page) {
    // linkedom is faster than jsdom.
    const html = new Readability(parseHTML(page.html).document).parse()?.content ?? "";
    return { markdown: turndown.turndown(html), kept: () => html };
  },
};

const convert = converters[process.argv[2]];
console.log = console.error; // Only answers may go to the standard output.
for await (const line of createInterface({ input: process.stdin })) {
  const page = JSON.parse(line);
  const start = process.cpuUsage();
  let result;
  try {
    result = convert(page);
  } catch (error) {
    result = { error: String(error) };
  }
  const { user, system } = process.cpuUsage(start);
  const html = page.isScored ? result.kept?.() : "";
  process.stdout.write(JSON.stringify({ ...result, html, nanoseconds: (user + system) * 1000 }) + "\n");
}
