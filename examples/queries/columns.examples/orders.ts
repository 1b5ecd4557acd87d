import { createClient } from "@supabase/supabase-js";

type Database = {};
const client = createClient<Database>("url", "key");

export async function orders(id: number) {
  await client.from("orders").select("id, total"); // cfdb:match(column-reads)
  await client.from("orders").select("*"); // cfdb:match(column-reads)
  await client.from("users").select("name, orders(total)"); // cfdb:match(column-reads)
  await client.from("orders").select("id").match({ total: 0 }); // cfdb:match(column-reads)
  await client.from("orders").select("id").eq("id", id); // cfdb:no-match
  await client.from("invoices").select("total"); // cfdb:no-match

  const money = { total: 1 };
  await client.from("orders").insert({ id, ...money }); // cfdb:match(column-writes)
  await client.from("orders").update({ id }); // cfdb:no-match
  return Array.from("orders"); // cfdb:no-match
}
