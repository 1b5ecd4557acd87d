import { readFileSync } from "node:fs";
import { readFile } from "node:fs/promises";

function settings() {
  return readFileSync("settings.json"); // cfdb:no-match
}

export async function serve() {
  settings(); // cfdb:match
  await readFile("page.html"); // cfdb:no-match
}

export function handlers() {
  settings(); // cfdb:no-match
  return [async () => readFileSync("page.html")]; // cfdb:match
}
