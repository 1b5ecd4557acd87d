//! The `cfdb` binary: flags in, rendered replies out. The work is the `cfdb` library's.

mod args;
mod commands;
mod console;
mod render;

use clap::Parser;

use crate::args::Args;
use crate::console::Console;

fn main() {
    let args = Args::try_parse().unwrap_or_else(|error| console::refuse_usage(&error));
    let mut console = Console::new(args.format());
    let outcome = commands::run(args, &mut console);
    std::process::exit(console.finish(outcome).into());
}
