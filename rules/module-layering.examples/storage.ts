import { render } from "./web"; // cfdb:match

export const save = (): void => render();
