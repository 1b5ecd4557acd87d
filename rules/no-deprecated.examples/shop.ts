/** @deprecated Use `total`. */
export function sum() {}

export function total() {}

export function pay() {
  sum(); // cfdb:match
  total(); // cfdb:no-match
}
