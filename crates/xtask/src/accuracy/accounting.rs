//! Lists the files and names of a workspace that its facts do not account for.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::{Context, Result, anyhow, ensure};
use cfdb_core::jsonl;
use cfdb_extract::accounting::{Leftover, Syntax, leftovers};

use super::sources;
use crate::product::Product;
use crate::shell;

#[derive(clap::Args)]
pub struct Options {
    /// The workspace, which is left unchanged.
    dir: PathBuf,
    /// Check this cfdb, instead of a release build of the checkout.
    #[arg(long, value_name = "PATH")]
    binary: Option<PathBuf>,
    /// How many leftovers of each kind to show.
    #[arg(long, value_name = "N", default_value_t = 5)]
    show: usize,
    /// Keep the db and the cache here for the next run, instead of in a temporary folder.
    #[arg(long, value_name = "DIR")]
    state: Option<PathBuf>,
}

pub fn run(options: Options) -> Result<()> {
    let root =
        options.dir.canonicalize().with_context(|| format!("cannot open {}", options.dir.display()))?;
    let (product, scratch) = (Product::new(options.binary)?, tempfile::tempdir()?);
    let state = std::path::absolute(options.state.as_deref().unwrap_or(scratch.path()))?;
    let dump = shell::output(&mut product.command(&["dump"], &root, &state))?;
    let facts = jsonl::read(&dump).map_err(|(line, fault)| anyhow!("line {line} of the dump: {fault}"))?;
    let files = sources::read(&root)?;
    ensure!(!files.is_empty(), "{} holds no source file", root.display());
    let left = leftovers(&facts, files.iter().map(|(path, text)| (path.as_str(), text.as_str())));

    let mut kinds = BTreeMap::<_, Vec<&Leftover>>::new();
    for leftover in &left {
        let language = Syntax::of(&leftover.place.file).map_or("", Syntax::family);
        kinds.entry((language, leftover.kind)).or_default().push(leftover);
    }
    for ((language, kind), all) in kinds {
        println!("{language}: {} × {}", all.len(), kind.name());
        let samples = all.iter().step_by((all.len() / options.show.max(1)).max(1)).take(options.show);
        for Leftover { name, place, .. } in samples {
            let near: String = place.text.chars().skip(place.col.saturating_sub(60)).take(120).collect();
            println!("{}", format!("    {place}  {name}  {}", near.trim()).trim_end());
        }
    }
    println!("{} source files, {} left over", files.len(), left.len());
    ensure!(left.is_empty(), "the facts do not account for everything");
    Ok(())
}
