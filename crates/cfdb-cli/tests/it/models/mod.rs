//! The passes that rest on a model. Only `real` runs one; the others use a stand-in and servers on loopback.

mod embeddings;
mod hub;
mod labels;
mod mock;
mod real;

use crate::support::{Run, Workspace};

/// Stands in for `cfdb-embed`: a vector counts a text's words, with "sum" as "total". It logs each text.
const HELPER: &str = r#"#!/bin/sh
echo cfdb-embed VERSION
tee -a "$(dirname "$0")/embedded" | sed 's/sum/total/g' | awk '{
  for (at = 0; at < 251; at++) part[at] = 0
  count = split(tolower($0), words, /[^a-z]+/)
  for (word = 1; word <= count; word++) {
    hash = 0
    for (at = 1; at <= length(words[word]); at++)
      hash = (hash * 31 + index("abcdefghijklmnopqrstuvwxyz", substr(words[word], at, 1))) % 251
    if (words[word] != "") part[hash]++
  }
  for (at = 0; at < 251; at++) printf "%s%s", part[at], at < 250 ? " " : "\n"
}'
"#;

/// Two functions with the same words in other shapes, two of one shape, and one that is like none.
const SOURCES: &str = "\
//- package.json
{\"name\": \"shop\"}
//- src/cart.ts
export function orderTotal(prices: number[], taxRate: number) {
  let amount = 0;
  for (const price of prices) { amount += price; }
  return amount + amount * taxRate;
}
export function shout(text: string) {
  return text.trim().toUpperCase().split(' ').join('! ').concat('!').padEnd(80, '!');
}
//- src/till.ts
/** Adds up what is owed. */
export function orderSum(prices: number[], taxRate: number) {
  const amount = prices.length > 0 ? prices[0] + prices[1] + prices[2] : 0;
  const price = amount * (1 + taxRate);
  return price;
}
export function yell(line: string) {
  return line.trim().toUpperCase().split(' ').join('? ').concat('?').padEnd(40, '?');
}
//- src/clock.ts
export function isWeekend(day: Date) { return day.getDay() === 0 || day.getDay() === 6; }
//- model/config.json
{\"model_type\": \"bert\"}
//- model/tokenizer.json
//- model/model.safetensors
";

/// A workspace with these lines under `[models]`, a model in the folder `model`, and the stand-in beside it.
fn shop(models: &str) -> Workspace {
    let shop = Workspace::new(SOURCES);
    configure(&shop, models);
    install_helper(&shop, &HELPER.replace("VERSION", env!("CARGO_PKG_VERSION")));
    shop
}

fn configure(shop: &Workspace, models: &str) {
    shop.write(".cfdb/config.toml", format!("[models]\n{models}\n"));
}

/// Another process makes the file, since one that this process has had open may still count as busy.
fn install_helper(shop: &Workspace, script: &str) {
    shop.write("../helper.txt", script);
    shop.shell("install -m 755 ../helper.txt ../helper").exits(0);
}

/// Runs cfdb with the stand-in and these variables, and with none of the user's that could lead off loopback.
fn cfdb(shop: &Workspace, variables: &[(&str, &str)], args: &[&str]) -> Run {
    let mut command = shop.command(args);
    for (name, _) in std::env::vars_os() {
        let upper = name.to_string_lossy().to_uppercase();
        if upper.starts_with("HF_") || upper.starts_with("CFDB_CHAT_") || upper.ends_with("_PROXY") {
            command.env_remove(name);
        }
    }
    command.env("CFDB_EMBED", "../helper").env("HF_HOME", shop.root.with_file_name("hf"));
    Run::of(command.envs(variables.iter().copied()))
}

/// How many texts the stand-in has been given since this was last asked.
fn embedded(shop: &Workspace) -> usize {
    let count = std::fs::read_to_string(shop.root.join("../embedded")).unwrap_or_default().lines().count();
    shop.write("../embedded", "");
    count
}
