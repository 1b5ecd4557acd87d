import { Pool } from "pg";

const pool = new Pool();

function order(id: number) {
  return pool.query("SELECT total FROM orders WHERE id = $1", [id]); // cfdb:no-match
}

export async function totals(ids: number[]) {
  await Promise.all(ids.map(async (id) => order(id))); // cfdb:match
  for (const id of ids) {
    await pool.query("DELETE FROM orders WHERE id = $1", [id]); // cfdb:match
  }
  for (let at = 0; at < ids.length; at += 100) {
    await pool.query("DELETE FROM orders WHERE id = ANY($1)", [ids.slice(at, at + 100)]); // cfdb:no-match
  }
  return order(ids[0]); // cfdb:no-match
}
