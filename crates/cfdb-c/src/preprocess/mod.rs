//! A preprocessor that reads every `#if` branch, with the workspace's own headers.
//!
//! Each file is expanded by itself, header or not. Of the files that it includes only the directives count, unless
//! one is included inside a declaration or as a list for a macro: that one is pasted in. The first variant is what
//! a compiler would read. The plan then seeks configurations for the branches, and for the other definitions of
//! macros, that no variant has had yet.
//!
//! ```text
//! lexer, scan, directives, macros, conditions   one file's text
//! view, prelude, includes                       the macros that a file can see
//! plan, configuration                           which variants to make
//! run, environment, expander, token             one variant's tokens
//! tidy, decorations, novelty, records, output   what the parser gets
//! ```

mod conditions;
mod configuration;
mod decorations;
mod directives;
mod environment;
mod expander;
mod includes;
mod lexer;
mod macros;
mod novelty;
mod output;
mod plan;
mod prelude;
mod records;
mod run;
mod scan;
#[cfg(test)]
mod tests;
mod tidy;
mod token;
mod view;
mod words;

use bumpalo::Bump;
use cfdb_core::Id;
use cfdb_extract::driver::{Answers, FileId};
use rustc_hash::FxHashMap;

use self::configuration::Configuration;
pub use self::directives::Directives;
use self::expander::Expander;
pub use self::includes::{IncludeName, IncludeNames};
pub use self::lexer::TokenKind;
use self::macros::Definition;
use self::novelty::Seen;
pub use self::output::{Expanded, MacroDefinition, MacroUse, Origin, Unexpanded, Variant};
use self::plan::Plan;
use self::records::{Loss, Records};
use self::run::Run;
use self::view::View;
pub use self::words::is_keyword;
use crate::project::Project;

/// In how many configurations one file is read.
const MAX_VARIANTS: usize = 64;
/// How many tokens macros may read and write in one of them, besides some for each byte of the file.
const MAX_TOKENS_OF_VARIANT: usize = 4_000_000;
/// No further configuration is tried after this many tokens in all.
const MAX_TOKENS_OF_FILE: usize = 40_000_000;

pub struct Preprocessor<'p> {
    project: &'p Project<'p>,
    /// By the name of any macro: its definitions in the workspace, and the files that declare a function so named.
    index: FxHashMap<&'p str, (Vec<Definition<'p>>, Vec<FileId>)>,
    /// By file: a hash of all that it means to the expansion of other files.
    digests: Vec<Id>,
    /// By file: the sections of the prelude that its includes switch on.
    sections: Vec<u64>,
}

impl<'p> Preprocessor<'p> {
    pub fn new(project: &'p Project<'p>) -> Self {
        let mut index = FxHashMap::<_, (Vec<_>, Vec<_>)>::default();
        index.extend(prelude::names().map(|name| (name, Default::default())));
        let flags = project.all_flags().flat_map(|flags| prelude::definitions(&flags.macros));
        index.extend(flags.map(|(name, _)| (name, Default::default())));
        for (id, file) in project.file_ids().zip(&project.files) {
            for (directive, it, of) in file.directives.macros() {
                let definition = Definition { of, file: Some(id), directive, branch: it.branch };
                index.entry(&*of.name).or_default().0.push(definition);
            }
        }
        let (mut digests, mut sections) = (Vec::new(), Vec::new());
        for (id, file) in project.file_ids().zip(&project.files) {
            let mut hidden = Vec::new();
            for name in &file.directives.functions {
                if let Some((_, declarers)) = index.get_mut(&**name) {
                    declarers.push(id);
                    hidden.push(name);
                }
            }
            let includes = file.includes.iter().map(|include| {
                let included = include.file.map(|it| project.file(it));
                (&include.name, included.map(|it| (&it.path, include.is_pasted.then_some(it.hash))))
            });
            let guards = Vec::from_iter(file.directives.branches.iter().map(|branch| branch.is_guard));
            let inputs = (&file.path, file.directives.digest, guards, hidden, Vec::from_iter(includes));
            digests.push(Answers::digest_of(inputs));
            sections.push(file.includes.iter().fold(0, |bits, it| bits | prelude::sections_of(&it.name)));
        }
        Self { project, index, digests, sections }
    }

    /// A hash of all that [`Self::expand`] depends on. An edit of a header's code changes that of no other file.
    pub fn key(&self, file: FileId) -> Id {
        View::new(self, file).key()
    }

    pub fn expand(&self, file: FileId) -> Expanded {
        let (arena, source) = (Bump::new(), self.project.file(file));
        let view = View::new(self, file);
        let (mut plan, mut records, mut seen) =
            (Plan::default(), Records::new(&view, &arena), Seen::default());
        let (mut expanded, mut spent) = (Expanded::new(&source.directives), 0);
        let mut next = (!source.is_fragment).then(Configuration::default);
        for round in 1..=MAX_VARIANTS {
            let Some(configuration) = next.take() else { break };
            let fuel = MAX_TOKENS_OF_VARIANT + 4 * source.text.len();
            let (mut expander, mut tokens) = (Expander::new(&arena, fuel), Vec::new());
            let mut run = Run::new(&view, &configuration, &mut plan, &mut records);
            let lost = expander.expand_all(&mut run, &mut tokens);
            run.finish();
            records.lose(Loss::Runaway, &lost);
            spent += fuel - expander.fuel + tokens.len();

            let dialect = configuration.dialect(source.dialect);
            let mut tokens = tidy::tidy(&tokens, dialect, &mut records);
            records.account_for(&tokens);
            if round < MAX_VARIANTS && spent < MAX_TOKENS_OF_FILE && expander.fuel > 0 {
                next = plan.next(&view);
            }
            if round > 1 {
                tokens = seen.keep_new(&tokens, dialect);
            } else if next.is_some() {
                seen.add(&tokens);
            }
            if round == 1 || !tokens.is_empty() {
                expanded.variants.push(Variant::new(dialect, &tokens));
            }
        }
        plan.unmet().for_each(|(branches, name)| records.lose_goal(&view, &branches, name));
        records.finish(&view, &mut expanded);
        expanded
    }
}
