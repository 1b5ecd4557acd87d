//! A ban on Lua and on LevelDB beside clang-tidy, and on code that runs into each limit of the preprocessor.

use std::fs;
use std::process::Command;

use anyhow::{Result, ensure};

use super::ban::Ban;
use super::{Bench, Checkout, Verdict};
use crate::{clang, shell};

const BANNED: &str = "getegid";

pub fn run(bench: &mut Bench) -> Result<()> {
    shell::require(clang::TIDY)?;
    beside_clang_tidy(bench, "lua", 1.0)?;
    let leveldb = beside_clang_tidy(bench, "leveldb", 10.0)?;
    let anchor = "Status DBImpl::NewDB() {\n";
    let edited = leveldb.after_edit(bench, "db/db_impl.cc", anchor, "  CompactMemTable();\n")?;
    bench.report("leveldb: the same after editing a body", edited, None);
    limits(bench)
}

/// clang-tidy reads only the library, with its own check for banned functions. cfdb reads the tests too.
fn beside_clang_tidy(bench: &mut Bench, corpus: &str, factor: f64) -> Result<Ban> {
    let ban = Ban::new(corpus, BANNED)?;
    let (flags, mut units) = clang::build_of(corpus, &ban.checkout.workspace)?;
    units.retain(|path| !["test", "bench", "leveldbutil"].iter().any(|part| path.contains(part)));
    let tidy = bench.time_slow(|| {
        let mut command = Command::new(clang::TIDY);
        command
            .args(["--quiet", "--checks=-*,bugprone-unsafe-functions"])
            .args(&units)
            .arg("--")
            .args(&flags);
        command.current_dir(&ban.checkout.workspace);
        Ok(command)
    })?;
    let cold = ban.cold(bench)?;
    bench.report(&format!("{corpus}: clang-tidy with one check, on {} files", units.len()), tidy, None);
    let job = format!("{corpus}: cold `check` of one ban, against clang-tidy");
    bench.report(&job, cold, Verdict::faster(cold, tidy, factor));
    Ok(ban)
}

fn limits(bench: &mut Bench) -> Result<()> {
    let numbered = |count: usize, line: fn(usize) -> String| String::from_iter((0..count).map(line));
    let doubling = numbered(60, |n| format!("#define m{} m{n} + m{n}\n", n + 1));
    let chain = numbered(5000, |n| format!("#elif A == {n}\nint a{n};\n"));
    let files = [
        ("chain.c", format!("#if B\n{chain}#endif\n")),
        ("cycle.c", "int a;\n#include \"cycle.c\"\n".to_owned()),
        ("nest.c", numbered(5000, |n| format!("#if A{n}\nint b{n};\n"))),
        ("runaway.c", format!("#define m0 f()\n{doubling}int c = m60;\n")),
    ];
    let checkout = Checkout::empty("limits")?;
    fs::create_dir(&checkout.workspace)?;
    files.iter().try_for_each(|(name, text)| fs::write(checkout.workspace.join(name), text))?;
    let query = ["query", "MATCH (g:Gap {kind: 'limit'}) RETURN g.file AS file"];
    let cold = bench.time(|| checkout.make_cold().map(|()| bench.cfdb(&query, &checkout)))?;
    let gaps = shell::output(&mut bench.cfdb(&query, &checkout))?;
    for (name, _) in files {
        ensure!(gaps.contains(name), "{name} has no gap");
    }
    bench.report(
        "C: a cycle, a runaway macro and 10,000 `#if`s end in gaps",
        cold,
        Verdict::within(cold, 5.0),
    );
    Ok(())
}
