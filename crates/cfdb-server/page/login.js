// The bearer token, and the dialog that asks for it.

import { byId, typed } from "./dom.js";

const dialog = typed("login", HTMLDialogElement);
const field = typed("token", HTMLInputElement);

// Nothing works without the token, so Escape does not put the question away.
dialog.setAttribute("closedby", "none");
byId("login-form").addEventListener("submit", (event) => {
  event.preventDefault();
  // A header cannot carry anything else, and no token holds it.
  sessionStorage.setItem("token", field.value.replace(/[^!-~]/g, ""));
  dialog.close();
});

export function token() {
  return sessionStorage.getItem("token");
}

/** @returns {Promise<unknown>} Settles when the dialog closes. */
export function askForToken() {
  if (!dialog.open) {
    byId("login-fault").textContent = token() ? "The server refused that token." : "";
    dialog.showModal();
    field.select();
  }
  return new Promise((resolve) => dialog.addEventListener("close", resolve, { once: true }));
}
