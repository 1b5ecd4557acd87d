export function price(): number {
  throw new TypeError("no price"); // cfdb:match
}

export function total() {} // cfdb:no-match
