import { total } from "./index"; // cfdb:no-match
import { sum } from "./index"; // cfdb:match
import { add } from "./price"; // cfdb:match
import { Button } from "./widgets"; // cfdb:no-match

export const all = [total, sum, add, Button];
