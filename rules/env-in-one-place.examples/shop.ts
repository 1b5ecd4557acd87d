export const port = process.env.PORT; // cfdb:match
export const { HOST } = process.env; // cfdb:match
export const folder = process.cwd(); // cfdb:no-match
