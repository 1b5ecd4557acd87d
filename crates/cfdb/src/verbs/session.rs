//! `Cfdb`, of which every verb is a method.

use camino::Utf8Path;
use cfdb_core::{Inputs, Result};

use crate::snapshot::Context;
use crate::workspace::Options;
use crate::workspace::projects::{self, Project};

/// A workspace and its db. It keeps what it has loaded, so that later questions are quick, and it
/// looks at the source again for each one.
pub struct Cfdb {
    pub(super) context: Context,
}

impl Cfdb {
    /// Finds the workspace. It reads no source and writes nothing yet.
    pub fn open(options: Options) -> Result<Self> {
        Context::open(options).map(|context| Self { context })
    }

    /// The folder that paths in facts are relative to.
    pub fn workspace(&self) -> &Utf8Path {
        self.context.workspace()
    }

    /// The project that it answers for.
    pub fn project(&self) -> &Project {
        &self.context.project
    }

    /// The projects of `.cfdb/projects.toml`, as that is now.
    pub fn registry(&self) -> Result<Vec<Project>> {
        projects::registered(&self.context.home)
    }

    /// For a caller that numbers requests as they arrive: the next verb is request `number`, and `newest` is
    /// the last so far. If the source has been looked at since that request arrived, the verb does not
    /// look again, so a queue shares one extraction. It still sees every edit made before it arrived.
    pub fn take_turn(&self, number: u64, newest: u64) {
        self.context.with_members().for_each(|context| context.scans.take_turn(number, newest));
    }

    /// By project, the files and hashes of each working tree that a verb has looked at since the last call.
    pub fn take_scanned(&self) -> Vec<(String, Inputs)> {
        let taken = |context: &Context| Some((context.project.name.clone(), context.scans.take_scanned()?));
        self.context.with_members().filter_map(taken).collect()
    }
}
