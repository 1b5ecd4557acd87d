export const secret = process.env.SECRET; // cfdb:no-match
