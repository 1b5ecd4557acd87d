import { total } from "./cart";

export const price = (): string => total({ lines: 0 });
