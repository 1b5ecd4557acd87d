import type { Order } from "./order"; // cfdb:match(references, type-evolution) cfdb:no-match(importers)

export function summarize( // cfdb:match(reexport-chain) cfdb:no-match(dead-exports)
  order: Order, // cfdb:match(references, type-evolution)
  other: { total: number },
) {
  console.log(order.note, other.total); // cfdb:no-match(type-evolution)
  return order.total; // cfdb:match(type-evolution)
}

export function forTests() {} // cfdb:match(dead-exports)

export function forgotten() {} // cfdb:match(dead-exports) cfdb:no-match(reexport-chain)
