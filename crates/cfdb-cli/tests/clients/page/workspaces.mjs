// Two projects: `shop`, which has every kind of fact, and `town`, which has the shapes that drawings must get right.

import { execFileSync } from "node:child_process";
import { mkdirSync, readFileSync, writeFileSync } from "node:fs";
import { dirname } from "node:path";

/** @param {string} name @param {string[]} needs */
const manifest = (name, ...needs) => `[package]\nname = "${name}"\nversion = "0.1.0"\nedition = "2021"\n[dependencies]
${needs.map((need) => `${need} = { path = "../${need}" }\n`).join("")}`;
const streets = [0, 1, 2, 3, 4, 5].map((street) => {
  const houses = [0, 1, 2, 3, 4, 5].map((house) => `    pub fn house${street}${house}() { crate::log(); }\n`);
  return `pub mod street${street} {\n${houses.join("")}}\n`;
});

const FILES = {
  ".cfdb/projects.toml": "[[project]]\nname = 'shop'\npath = '.'\n[[project]]\nname = 'town'\npath = '../town'\n",
  ".cfdb/concepts/money.toml": "[[concept]]\nname = 'MoneyPath'\nitems = ['domain_shop::pay::charge']\n",
  "../town/.gitignore": "Cargo.lock\n",
  "../town/Cargo.toml": '[workspace]\nresolver = "2"\nmembers = ["app", "base", "net"]\n',
  "../town/.cfdb/config.toml": "",
  "../town/.cfdb/rules/no-clock.cypher": `// Nothing reads the clock.
// message: {caller} reads the clock
MATCH (f:Item)-[:INVOKES_AT]->(s:CallSite)-[:CALLS]->(:Item {qname: 'base::now'})
RETURN f.qname AS caller, s.file AS file, s.line AS line, s.col AS col`,
  "../town/base/Cargo.toml": manifest("base"),
  "../town/base/src/lib.rs": `pub fn log() {}\npub fn now() {}\npub struct Order;\n${streets.join("")}`,
  "../town/net/Cargo.toml": manifest("net", "base"),
  "../town/net/src/lib.rs": `/// <img src=x onerror="document.title = 'broken'">
pub fn add_line() -> u32 { 404 }
pub fn globs() { add_line(); }
pub fn types() { add_line(); }
pub fn from_args() { globs(); types(); }
pub fn stamp() { base::now(); }
pub fn expire() { base::now(); }
pub struct Order;
#[test]
fn adds() { globs(); }
`,
  "../town/app/Cargo.toml": manifest("app", "base", "net"),
  "../town/app/src/lib.rs": "pub mod billing;\npub mod orders;\npub mod report;\n",
  "../town/app/src/billing.rs": "pub fn charge() { crate::orders::total(); base::Order; }\n",
  "../town/app/src/report.rs": "pub fn print() { crate::orders::total(); }\n",
  "../town/app/src/orders.rs": `use crate::billing::charge;
pub struct Cart;
impl Cart {
    pub fn place(&self) { charge(); charge(); self.check(); net::stamp(); }
    fn check(&self) { total(); }
}
pub fn total() {}
`,
};

for (const [path, text] of Object.entries(FILES)) {
  mkdirSync(dirname(path), { recursive: true });
  writeFileSync(path, text);
}
for (const cwd of [".", "../town"]) {
  const author = ["-c", "user.name=Test", "-c", "user.email=test@example.com"];
  for (const args of [
    ["init", "-q"],
    ["add", "-A"],
    [...author, "commit", "-qm", "First"],
  ])
    execFileSync("git", args, { cwd });
}
for (const project of ["shop", "town"]) cfdb("extract", "--project", project, "--keyspace", `${project}-first`);

/** @param {string[]} args */
export function cfdb(...args) {
  return execFileSync(process.env.CFDB ?? "cfdb", args, { encoding: "utf8", stdio: "pipe" });
}

/**
 * Changes a file of `town`, and returns what changes it back.
 * @param {string} file
 * @param {(text: string) => string} change
 */
export function edit(file, change) {
  const [path, before] = [`../town/${file}`, readFileSync(`../town/${file}`, "utf8")];
  writeFileSync(path, change(before));
  return () => writeFileSync(path, before);
}
