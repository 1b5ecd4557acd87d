module adapters-mail // cfdb:no-match
