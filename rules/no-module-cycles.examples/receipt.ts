import type { Cart } from "./cart"; // cfdb:no-match

export const receipt = (cart: Cart) => `${cart.lines}`;
export const preview = () => import("./price"); // cfdb:no-match
