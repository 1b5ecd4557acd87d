export * from "./category"; // cfdb:match(reexport-chain) cfdb:no-match(importers)
