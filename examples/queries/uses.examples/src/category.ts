export { summarize } from "./report"; // cfdb:match(reexport-chain, importers)
