//! `--hir`: runs the `cfdb-hir` helper, and merges its facts into the default extractor's.

mod cache;
mod calls;
mod helper;
mod matching;
mod merge;
mod references;

use cfdb_core::extract::{Extraction, Request};
use cfdb_core::language::{HelperSettings, Job};
use cfdb_core::{Error, ErrorKind, Facts, Id, Label, Result, Sources, key};

use self::helper::{Answer, Helper};

/// Adds rust-analyzer's answers about the job's Cargo workspaces to their extraction.
pub(crate) fn add(job: &Job<'_>, settings: HelperSettings<'_>, extraction: &mut Extraction) -> Result<()> {
    let helper = Helper::find()?;
    let second_nodes = unsettle(&mut extraction.facts);
    for folder in job.roots {
        let answer = answer(job.request, settings, &helper, folder)?;
        merge::merge(&mut extraction.facts, &answer.facts);
        extraction.warnings.extend(answer.warnings);
    }
    extraction.facts.append(second_nodes);
    Ok(())
}

/// Leads all calls of an outside trait method to its first node, as the helper does not say which impls a call
/// can reach. Returns the second nodes with their own edges, which come back after the merge so that no id is lost.
fn unsettle(facts: &mut Facts) -> Facts {
    let externs = facts.nodes_of(Label::ITEM).filter(|item| item.get(key::IS_EXTERN));
    let plain = externs.map(|item| crate::names::extern_item_id(item.get(key::QNAME), item.get(key::KIND)));
    let plain = std::collections::BTreeMap::from_iter(plain.map(|id| (crate::names::settled_id(id), id)));
    let second_nodes = Facts {
        nodes: facts.nodes.iter().filter(|node| plain.contains_key(&node.id)).cloned().collect(),
        edges: facts.edges.iter().filter(|edge| plain.contains_key(&edge.src)).copied().collect(),
    };
    let ends = facts.edges.iter_mut().flat_map(|edge| [&mut edge.src, &mut edge.dst]);
    for id in ends.chain(facts.nodes.iter_mut().map(|node| &mut node.id)) {
        *id = plain.get(id).copied().unwrap_or(*id);
    }
    facts.canonicalize();
    second_nodes
}

/// The helper's answer for this source, from the cache if it has been given before.
fn answer(
    request: &Request<'_>,
    settings: HelperSettings<'_>,
    helper: &Helper,
    folder: &str,
) -> Result<Answer> {
    let (sources, features) = (request.sources, settings.features);
    let mut inputs = sources.inputs();
    inputs.retain(|path, _| [".rs", ".toml", ".lock"].iter().any(|ending| path.ends_with(ending)));
    let files: Vec<&str> = inputs.iter().flat_map(|(path, hash)| [path.as_str(), hash]).collect();
    let key = Id::of(&[&helper.identity(sources.root()), folder, features]).child(&files);

    let answers = settings.answers.join(Id::of(&[folder]).to_string());
    if let Some(answer) = cache::load(&answers, key, sources).and_then(|text| Answer::parse(&text).ok()) {
        return Ok(answer);
    }
    let run = helper::Run {
        root: sources.root(),
        folder,
        build_dir: &cache::build_dir(settings.builds, &sources.root().join(folder)),
        features,
        offline: request.offline,
    };
    let text = helper.run(&run, request.progress)?;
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
