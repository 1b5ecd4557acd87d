//! Edits to a corpus. Each is new, so that no earlier snapshot or answer fits.

use std::fs;
use std::path::PathBuf;
use std::sync::atomic::AtomicUsize;
use std::sync::atomic::Ordering::SeqCst;

use anyhow::{Result, ensure};

use super::Checkout;
use super::http::Server;

/// A file to edit, in a library that other crates of its corpus depend on.
pub struct Site {
    pub corpus: &'static str,
    file: &'static str,
    module: &'static str,
    /// A function with callers in several crates, and none in the file.
    pub symbol: &'static str,
}

pub const RIPGREP: Site = Site {
    corpus: "ripgrep",
    file: "grep-cli/src/human.rs",
    module: "grep_cli::human",
    symbol: "grep_matcher::Match::new",
};

pub const RA_AP_IDE: Site = Site {
    corpus: "ra_ap_ide",
    file: "ra_ap_ide_db/src/helpers.rs",
    module: "ra_ap_ide_db::helpers",
    symbol: "ra_ap_hir_expand::name::Name::as_str",
};

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Body,
    /// Also adds a function, so that any file's names may bind differently.
    Function,
}

/// Each edit, as a job's name describes it.
pub const EDITS: [(Edit, &str); 2] = [(Edit::Body, "editing a body"), (Edit::Function, "adding a function")];

/// A function at the end of a file. Each edit puts one more statement before its last call.
pub struct Probe {
    pub path: PathBuf,
    callee: String,
    original: String,
    added_functions: AtomicUsize,
    begun: AtomicUsize,
    saved: AtomicUsize,
}

impl Probe {
    pub fn new(site: &Site, checkout: &Checkout) -> Result<Self> {
        let (path, callee) = (checkout.workspace.join(site.file), format!("{}::probed", site.module));
        let original = fs::read_to_string(&path)?;
        let probe =
            Self { path, callee, original, added_functions: 0.into(), begun: 0.into(), saved: 0.into() };
        probe.edit(Edit::Body)?;
        Ok(probe)
    }

    pub fn edit(&self, kind: Edit) -> Result<()> {
        let (edit, draft) = (self.begun.fetch_add(1, SeqCst) + 1, self.path.with_extension("draft"));
        self.added_functions.fetch_add(usize::from(kind == Edit::Function), SeqCst);
        let statements = "    text.get(1..).unwrap();\n".repeat(edit);
        let added: String =
            (0..self.added_functions.load(SeqCst)).map(|at| format!("fn added_{at}() {{}}\n")).collect();
        let probe =
            format!("fn caller(text: &str) {{\n{statements}    probed()\n}}\nfn probed() {{}}\n{added}");
        fs::write(&draft, self.original.clone() + &probe)?;
        fs::rename(draft, &self.path)?;
        self.saved.store(edit, SeqCst);
        Ok(())
    }

    /// The answer must be that of a version that the file had while the request was under way.
    pub fn ask(&self, server: &Server) -> Result<()> {
        let oldest = self.saved.load(SeqCst);
        let rows = server.callers(&self.callee)?;
        let mut versions = oldest..=self.begun.load(SeqCst);
        let first_statement = self.original.matches('\n').count() + 2;
        let is_right = versions.any(|edit| rows[0]["line"] == first_statement + edit);
        ensure!(is_right && rows[1].is_null(), "after edit {oldest}, the answer is {rows}");
        Ok(())
    }
}
