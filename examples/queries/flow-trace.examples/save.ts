import { writeFileSync } from "node:fs";

export function save(other: string) {
  const user = load(); // cfdb:match
  const { name } = user; // cfdb:match
  keep(other); // cfdb:no-match
  keep(name); // cfdb:match
}

function keep(text: string) { // cfdb:match
  writeFileSync("name.txt", text); // cfdb:match
}

declare function load(): { name: string };
