import { price } from "./price"; // cfdb:match
import { receipt } from "./receipt"; // cfdb:no-match

export interface Cart {
  lines: number;
}

export const total = (cart: Cart): string => receipt(cart) + price();
