function price(item: string, count = 1): number {
  return item.length * count;
}

function log(first: string, ...rest: string[]): void {}

export function shop(pair: [string, number]): void {
  price(); // cfdb:match
  price("tea"); // cfdb:no-match
  price("tea", 1, 2); // cfdb:match
  log("a", "b", "c"); // cfdb:no-match
  price(...pair); // cfdb:no-match
  price.call(null, "tea", 1); // cfdb:no-match
}
