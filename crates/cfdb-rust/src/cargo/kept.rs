//! Cargo's answer, kept between runs. A copy of the workspace elsewhere, such as a revision's, can use it too.

use std::hash::{DefaultHasher, Hasher};
use std::sync::Arc;

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use cfdb_core::extract::Request;
use cfdb_core::{Inputs, Sources};
use cfdb_extract::cache::Cache;
use serde::{Deserialize, Serialize};

use super::salvage::{self, NO_PACKAGE};
use super::{Workspace, vendored};
use crate::cache::{self, Version};

#[derive(Serialize, Deserialize)]
struct Record {
    folders: Vec<String>,
    inputs: Inputs,
    workspace: Workspace,
    /// For a workspace that lacks dependencies.
    attempt: Option<Attempt>,
}

/// What decides whether cargo would fail in the same way again.
#[derive(PartialEq, Serialize, Deserialize)]
struct Attempt {
    root: Utf8PathBuf,
    offline: bool,
    downloads: Vec<Utf8PathBuf>,
}

/// The workspace in the form of [`Workspace::portable`], or else where to store it.
pub(super) fn find(
    request: &Request<'_>,
    folders: &[String],
    cache: &Arc<Cache>,
) -> (Version, Option<Workspace>) {
    let holds = |record: &Record| {
        let packages = &record.workspace.packages;
        let mut seconds = packages.iter().filter(|it| it.is_vendored);
        record.folders == folders
            && seconds.all(|it| it.is_member == vendored::is_read(it, packages, request.sources))
            && request.sources.matches(&record.inputs)
            && record.attempt.as_ref().is_none_or(|attempt| *attempt == Attempt::now(request))
            && packages.iter().all(|it| request.sources.root().join(&it.manifest).exists())
    };
    let (version, record) = cache::find(cache, &format!("{}.packages", cache::WORKSPACE), holds);
    (version, record.map(|record| record.workspace))
}

/// A download that has failed may succeed at any time, so an answer that lacks one is not kept.
pub(super) fn store(
    version: &Version,
    request: &Request<'_>,
    folders: &[String],
    inputs: Inputs,
    workspace: &Workspace,
) {
    let members = workspace.packages.iter().filter(|package| package.is_member);
    let mut causes = members.flat_map(|it| &it.dependencies).filter_map(|it| it.package.as_ref().err());
    let attempt = workspace.lacks_dependencies().then(|| Attempt::now(request));
    // Cargo downloads nothing while a path dependency is missing.
    if attempt.is_none() || request.offline || causes.any(|cause| cause.starts_with(NO_PACKAGE)) {
        version.store(&Record { folders: folders.to_vec(), inputs, workspace: workspace.clone(), attempt });
    }
}

impl Attempt {
    fn now(request: &Request<'_>) -> Self {
        Self {
            root: request.sources.root().to_owned(),
            offline: request.offline,
            downloads: salvage::downloads(),
        }
    }
}

impl Workspace {
    /// Itself with its digest, and with the paths of local and vendored packages relative to the root.
    pub(super) fn portable(mut self, sources: &Sources) -> Self {
        for package in
            self.packages.iter_mut().filter(|it| it.is_local || it.manifest.starts_with(sources.root()))
        {
            package.manifest = sources.relative(&package.manifest).into();
            package.targets.iter_mut().for_each(|target| target.root = sources.relative(&target.root).into());
            if package.is_local {
                let suffix = if package.is_vendored { vendored::KEY_SUFFIX } else { "" };
                package.key = format!("{}{suffix}", package.manifest);
            }
        }
        let mut hasher = DefaultHasher::new();
        hasher.write(&postcard::to_stdvec(&self.packages).unwrap_or_default());
        Self { digest: hasher.finish(), ..self }
    }

    /// Itself with full paths.
    pub(super) fn located(mut self, sources: &Sources) -> Self {
        for package in self.packages.iter_mut().filter(|package| package.manifest.is_relative()) {
            package.manifest = below(sources.root(), &package.manifest);
            package.targets.iter_mut().for_each(|target| target.root = below(sources.root(), &target.root));
        }
        self
    }
}

fn below(root: &Utf8Path, relative: &Utf8Path) -> Utf8PathBuf {
    let mut path = root.to_owned();
    for component in relative.components() {
        match component {
            Utf8Component::ParentDir => _ = path.pop(),
            other => path.push(other),
        }
    }
    path
}
