export interface Order { // cfdb:match(type-evolution) cfdb:no-match(references)
  total: number;
  note: string;
}

export const STATES = [
  "open", // cfdb:match(enum-member-uses)
  "paid", // cfdb:match(enum-member-uses)
] as const;

export const first = STATES[0]; // cfdb:match(enum-member-uses)
export const word = "paid"; // cfdb:no-match(enum-member-uses)
