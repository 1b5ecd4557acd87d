//! The layer that `--since` adds to a query.

use std::collections::BTreeSet;
use std::thread::{self, JoinHandle};

use camino::Utf8Path;
use cfdb_core::store::Needs;
use cfdb_core::{Id, Layer, Result, Warning, jsonl};
use cfdb_enrich::change::{self, Version};

use crate::ask::change::{reviews, selects_tests};
use crate::db::{self, build_id};
use crate::snapshot::{Origin, Snapshot, Wants};
use crate::workspace::git;
use crate::workspace::languages;

/// The files that differ from a commit's, which git is still listing.
pub(crate) type Listing = JoinHandle<Result<git::Changes>>;

/// Has git compare the working tree while that is being extracted, if the query will need it.
pub(crate) fn start_listing(now: &Snapshot<'_>, then: &Snapshot<'_>, query: &Needs) -> Option<Listing> {
    let (Origin::WorkingTree(_), Origin::Revision(revision, _)) = (&now.origin, &then.origin) else {
        return None;
    };
    let (root, commit) = (now.context.workspace().to_owned(), revision.commit.clone());
    (selects_tests(query) && revision.remote_name.is_none())
        .then(|| thread::spawn(move || git::Changes::between(&root, &commit, None)))
}

/// Gives `now` the change layer, for these queries only.
pub(crate) fn add<'a>(
    now: &mut Snapshot<'_>,
    then: &mut Snapshot<'_>,
    queries: impl IntoIterator<Item = &'a Needs>,
    listing: Option<Listing>,
) -> Result<()> {
    let (compared, queries) = (change::compared(), Vec::from_iter(queries));
    let is_review = queries.iter().copied().any(reviews);
    let reviewed = is_review.then(|| change::reviewed().layers());
    then.ensure_or_empty(&Wants::layers(
        compared.layers().into_iter().chain(reviewed.into_iter().flatten()),
    ))?;
    let mut warnings = Vec::new();
    let (files, needs) = if queries.into_iter().any(selects_tests) {
        (Some(changed_files(now, then, listing, &mut warnings)?), change::followed(true))
    } else {
        (None, compared.clone())
    };
    // The last result is kept, as one change is often asked about twice: for rows, then for a runner.
    let facts_read = [now.manifest.fingerprint(&needs), then.manifest.fingerprint(&compared)];
    let mut key = Id::of(&[build_id(), &then.manifest.rev, &format!("{facts_read:?} {files:?}")]);
    for file in files.iter().flatten() {
        key = key.child(&[&read(now, file).unwrap_or_default()]);
    }
    let path = now.context.db.cache("change.json");
    let kept = db::read_sealed::<(String, String)>(&path).filter(|(was, _)| *was == key.to_string());
    let mut facts = match kept.and_then(|(_, lines)| jsonl::read(&lines).ok()) {
        Some(facts) => facts,
        None => {
            let (new, old) = now.differing(then, &compared)?;
            let facts = change::between(
                &Version { source: now, differing: &new, read: &|file| read(now, file) },
                &Version { source: then, differing: &old, read: &|file| read(then, file) },
                &then.manifest.rev,
                files.as_deref(),
                languages::ALL,
            )?;
            let mut lines = Vec::new();
            // A db that cannot be written costs the cache, not the answer.
            if jsonl::write(&facts, &mut lines).is_ok() {
                let _ = db::write_sealed(&path, &(key.to_string(), String::from_utf8_lossy(&lines)), false);
            }
            facts
        }
    };
    if is_review {
        facts.nodes.extend(change::differences(now, then)?);
    }
    let mut layer = now.context.db.pack_layer(facts, false)?;
    layer.warnings = warnings;
    now.manifest.layers.insert(Layer::Change, layer);
    Ok(())
}

/// Every file that differs: those that the facts were made from, and any other that git knows of.
fn changed_files(
    now: &Snapshot<'_>,
    then: &Snapshot<'_>,
    listing: Option<Listing>,
    warnings: &mut Vec<Warning>,
) -> Result<Vec<String>> {
    let (new, old) = (&now.manifest, &then.manifest);
    let root = now.context.workspace();
    let is_worktree = matches!(now.origin, Origin::WorkingTree(..));
    let is_commit =
        |side: &Snapshot<'_>| !side.manifest.dirty && git::resolve(root, &side.manifest.rev).is_ok();
    let is_known = matches!(&then.origin, Origin::Revision(revision, _) if revision.remote_name.is_none());

    // A folder's listing changes with the files in it, and those are listed themselves.
    let inputs = new.inputs.iter().filter(|(path, _)| !path.ends_with('/'));
    let mut files: BTreeSet<String> = inputs
        .filter(|(path, hash)| old.inputs.get(*path).is_some_and(|was| was != *hash && !was.is_empty()))
        .map(|(path, _)| path.clone())
        .collect();
    if (is_known || is_commit(then)) && (is_worktree || is_commit(now)) {
        let changes = match listing {
            Some(listing) => listing.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?,
            None => git::Changes::between(root, &old.rev, (!is_worktree).then_some(&new.rev))?,
        };
        files.extend(changes.tracked);
        files.extend(changes.untracked.into_iter().filter(|path| !is_generated(root, Utf8Path::new(path))));
    } else {
        let message = "one side is not a commit of this repository, so only source files and manifests are compared, not data files";
        warnings.push(Warning::new("files_not_compared", message));
    }
    files.extend(now.patch().into_iter().flat_map(|patch| patch.files.keys().cloned()));
    files.retain(|path| !path.starts_with(".cfdb/") && !root.join(path).starts_with(&now.context.db.folder));
    Ok(files.into_iter().collect())
}

/// Whether an untracked file is one that a build writes.
fn is_generated(root: &Utf8Path, path: &Utf8Path) -> bool {
    languages::specs().any(|spec| {
        spec.lock_files.iter().any(|name| path.ends_with(name))
            || path.ancestors().any(|folder| spec.is_output(root.join(folder).as_std_path()))
    })
}

/// Unlike [`Snapshot::source`], this also gives the files that no fact was made from.
fn read(side: &Snapshot<'_>, file: &str) -> Option<String> {
    if let Some(patched) = side.patch().and_then(|patch| patch.files.get(file)) {
        return String::from_utf8(patched.as_deref()?.to_vec()).ok();
    }
    side.source(file).or_else(|| match &side.origin {
        Origin::Revision(revision, _) => revision.read(file),
        Origin::WorkingTree(..) => {
            let path = Some(side.context.workspace().join(file)).filter(|path| path.is_file())?;
            std::fs::read_to_string(path).ok()
        }
        _ => None,
    })
}
