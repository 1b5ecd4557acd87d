import { save } from "./storage"; // cfdb:no-match

export const render = (): void => save();
