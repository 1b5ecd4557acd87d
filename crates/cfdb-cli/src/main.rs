//! The `cfdb` binary: flags in, rendered replies out. The work is the `cfdb` library's.

mod allocator;
mod args;
mod commands;
mod console;
mod hook;
mod render;
mod server;

use clap::Parser;

use crate::args::{Args, Command, Format};
use crate::console::Console;

fn main() {
    allocator::tune();
    // A server's worker takes no flags, and stays out of the help and the completions.
    if std::env::args_os().skip(1).eq([cfdb_server::WORKER_COMMAND]) {
        allocator::use_huge_pages();
        std::process::exit(Console::new(Format::Text).finish(cfdb_server::work().map(|()| 0)).into());
    }
    let args = Args::try_parse().unwrap_or_else(|error| console::refuse_usage(&error));
    // A whole extraction is bounded by its memory rather than by its page faults.
    if !matches!(args.command, Command::Extract { .. } | Command::Dump { .. }) {
        allocator::use_huge_pages();
    }
    let mut console = Console::new(args.format());
    let outcome = commands::run(args, &mut console);
    std::process::exit(console.finish(outcome).into());
}
