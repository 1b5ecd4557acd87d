// The server under test. It needs a token, and cuts replies short.

import { spawn } from "node:child_process";
import { once } from "node:events";
import { createInterface } from "node:readline";
import "./workspaces.mjs";

export const [TOKEN, MOST_ROWS] = ["open-sesame", 40];

/** @type {import("node:child_process").ChildProcess | undefined} */
let child;

export const server = {
  url: "",

  /** A second time, it takes the same port. */
  async start() {
    const args = ["serve", "--port", server.url ? new URL(server.url).port : "0", "--limit", `${MOST_ROWS}`];
    const env = { ...process.env, CFDB_TOKEN: TOKEN, RUST_LOG: "error" };
    // A debug build on a busy machine may need more than the usual time for a query.
    const started = spawn(process.env.CFDB ?? "cfdb", [...args, "--timeout", "120"], {
      env,
      stdio: ["ignore", "pipe", "inherit"],
    });
    child = started;
    for await (const line of createInterface(started.stdout)) {
      server.url = `${line.split(" ").at(-1)}/`;
      return;
    }
    throw new Error("the server did not start");
  },

  async stop() {
    if (child?.kill()) await once(child, "exit");
    child = undefined;
  },
};

await server.start();
process.on("exit", () => child?.kill());
