//! What a request may name when it comes from someone other than the user who runs cfdb.

use camino::{Utf8Component, Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};

use crate::snapshot::Context;

impl Context {
    /// Refuses `URL@SHA`.
    pub(crate) fn admit_revision(&self, spec: &str) -> Result<()> {
        if self.options.confined && (spec.contains("://") || spec.starts_with("git@")) {
            return Err(Error::new(ErrorKind::Forbidden, "a request cannot name a URL").with_hint(
                "store that revision with `cfdb extract --rev URL@SHA`, and name its keyspace instead",
            ));
        }
        Ok(())
    }

    /// The path that a request means. A confined one starts from the project's folder and stays in
    /// it, and is refused in the same words whether or not anything is there.
    pub(crate) fn admit_path(&self, path: &Utf8Path) -> Result<Utf8PathBuf> {
        if !self.options.confined {
            return Ok(path.to_owned());
        }
        let root = self.workspace();
        let full = root.join(path);
        let climbs = full.components().any(|component| component == Utf8Component::ParentDir);
        let real = full.ancestors().find_map(|above| above.canonicalize_utf8().ok());
        if climbs || !full.starts_with(root) || !real.is_some_and(|real| real.starts_with(root)) {
            return Err(Error::new(ErrorKind::Forbidden, format!("{path} is outside the project"))
                .with_hint("give a path below the project's folder, without `..`"));
        }
        Ok(full)
    }

    /// As [`Context::admit_path`], for a file to parse. An error may quote it, so it must be of its kind.
    pub(crate) fn admit_file(&self, path: &Utf8Path, extension: &str) -> Result<Utf8PathBuf> {
        let full = self.admit_path(path)?;
        let is_of_kind = |real: Utf8PathBuf| real.is_file() && real.extension() == Some(extension);
        if self.options.confined && !full.canonicalize_utf8().is_ok_and(is_of_kind) {
            return Err(Error::new(
                ErrorKind::Forbidden,
                format!("{path} is no .{extension} file in the project"),
            ));
        }
        Ok(full)
    }
}
