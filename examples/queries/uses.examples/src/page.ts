import { summarize } from "./index"; // cfdb:match(reexport-chain, importers)

type Order = { own: true }; // cfdb:no-match(references)

export function page(project_id: Order, find: (key: string) => never) { // cfdb:no-match(string-literal-uses)
  // project_id is looked up first. cfdb:no-match(string-literal-uses)
  const order = find("project_id"); // cfdb:match(string-literal-uses) cfdb:no-match(fixture-uses)
  find("project_ids"); // cfdb:no-match(string-literal-uses)
  find("digest"); // cfdb:match(rename-sweep)
  find("digestion"); // cfdb:no-match(rename-sweep)
  return summarize(order, order);
}
