function save(id: string) {
  return fetch(`/orders/${id}`, { method: "POST" }); // cfdb:match(reaches-server)
}

export function OrderForm() {
  return () => save("7");
}

export function PriceList() {
  fetch("/prices"); // cfdb:no-match
  fetch("/prices", { method: "DELETE" }); // cfdb:match(unmatched-requests)
  fetch("/locales/de.json"); // cfdb:no-match
  fetch("https://example.invalid/rates"); // cfdb:no-match
}
