//! `--hir`: runs the `cfdb-hir` helper, and merges its facts into the default extractor's.

mod cache;
mod calls;
mod helper;
mod matching;
mod merge;
mod references;

use cfdb_core::extract::Extraction;
use cfdb_core::{Error, ErrorKind, Id, Result, Sources};

use self::helper::{Answer, Helper};
use crate::snapshot::Context;
use crate::workspace::tree::Tree;

/// Adds rust-analyzer's answers about the Cargo workspaces in `folders` to their extraction.
pub(crate) fn add(
    context: &Context,
    tree: &Tree,
    folders: &[String],
    extraction: &mut Extraction,
) -> Result<()> {
    let helper = Helper::find()?;
    for folder in folders {
        let answer = answer(context, tree, &helper, folder)?;
        merge::merge(&mut extraction.facts, &answer.facts);
        extraction.warnings.extend(answer.warnings);
    }
    Ok(())
}

/// The helper's answer for this source, from the cache if it has been given before.
fn answer(context: &Context, tree: &Tree, helper: &Helper, folder: &str) -> Result<Answer> {
    let sources = &tree.sources;
    let features = &tree.config.settings.hir.features();
    let mut inputs = sources.inputs();
    inputs.retain(|path, _| [".rs", ".toml", ".lock"].iter().any(|ending| path.ends_with(ending)));
    let files: Vec<&str> = inputs.iter().flat_map(|(path, hash)| [path.as_str(), hash]).collect();
    let key = Id::of(&[&helper.identity(sources.root()), folder, features]).child(&files);

    let answers = context.db.cache("hir").join(&context.project.name).join(Id::of(&[folder]).to_string());
    if let Some(answer) = cache::load(&answers, key, sources).and_then(|text| Answer::parse(&text).ok()) {
        return Ok(answer);
    }
    let request = helper::Request {
        root: sources.root(),
        folder,
        build_dir: &cache::build_dir(&sources.root().join(folder)),
        features,
        offline: context.options.offline,
    };
    let text = helper.run(&request, &|step| context.progress(step))?;
    let answer = Answer::parse(&text).map_err(|cause| helper.failed(&cause))?;

    // The helper reads the disk by itself, so its places may be those of a later edit.
    if !Sources::new(sources.root(), Vec::new()).matches(&inputs) {
        let message = "the source changed while rust-analyzer was reading it";
        return Err(Error::new(ErrorKind::Workspace, message)
            .with_hint("run the command again; a build script must not write to the source"));
    }
    cache::store(&answers, key, sources, &answer.inputs, &text);
    Ok(answer)
}
