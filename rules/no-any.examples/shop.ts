export type Loose = Record<string, any>; // cfdb:match

export interface Order {
  notes: any[]; // cfdb:match
  company: string; // cfdb:no-match
}

export function parse(text: unknown): any { // cfdb:match
  const held: any = text; // cfdb:match
  const seen = new Map<string, any>(); // cfdb:match
  const any = text as string; // cfdb:no-match
  return [held, seen, any, text as any]; // cfdb:match
}

export function send(
  order: any, // cfdb:match
  options: Loose, // cfdb:no-match
) {}
