//! An index and its source in a temporary folder, and their facts as lines.

use std::fs::{self, File};
use std::time::{Duration, SystemTime};

use camino::Utf8PathBuf;
use cfdb_core::language::Languages;
use cfdb_core::{EdgeLabel, Facts, Label, Node, Result, Sources, key};
use cfdb_scip::proto::{self, Message};
use cfdb_scip::{Index, Workspace};
use tempfile::TempDir;

pub struct Project {
    pub index: proto::Index,
    pub root: Utf8PathBuf,
    _folder: TempDir,
}

pub fn utf16(text: &str) -> usize {
    text.encode_utf16().count()
}

impl Project {
    pub fn new(marked: &str) -> Self {
        Self::counted(marked, utf16)
    }

    pub fn counted(marked: &str, width: fn(&str) -> usize) -> Self {
        let ((index, files), folder) =
            (cfdb_scip::sketch::sketch(marked, width), tempfile::tempdir().unwrap());
        let project =
            Self { index, root: folder.path().canonicalize().unwrap().try_into().unwrap(), _folder: folder };
        files.iter().for_each(|(path, text)| project.save(path, text, -60));
        project
    }

    /// Writes a file, as if some seconds from now.
    pub fn save(&self, path: &str, content: impl AsRef<[u8]>, seconds: i64) {
        let path = self.root.join(path);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, content).unwrap();
        let (now, shift) = (SystemTime::now(), Duration::from_secs(seconds.unsigned_abs()));
        File::open(path).unwrap().set_modified(if seconds < 0 { now - shift } else { now + shift }).unwrap();
    }

    pub fn read(&self, path: &str) -> String {
        fs::read_to_string(self.root.join(path)).unwrap()
    }

    pub fn extract(&self) -> Result<Facts> {
        self.extract_bytes(&self.index.encode_to_vec())
    }

    pub fn extract_bytes(&self, index: &[u8]) -> Result<Facts> {
        self.save("index.scip", index, 0);
        let language_of = |path: &str| {
            let known = [(".java", "java"), (".kt", "kotlin"), (".rb", "ruby"), (".swift", "swift")];
            known.into_iter().find(|(ending, _)| path.ends_with(ending)).map(|(_, language)| language)
        };
        let index = Index::read(&self.root.join("index.scip"), &self.root, &language_of, &|_| false)?;
        let sources = Sources::new(&self.root, Vec::new());
        let facts = cfdb_scip::extract(
            &[index],
            &Workspace { sources: &sources, languages: Languages(&[]), files: &[] },
        )?
        .facts;
        assert_eq!(facts.violations(), [""; 0]);
        Ok(facts)
    }
}

/// Each node of a label as `line user kind name`, then `?why` if it is unbound, and `> targets`.
pub fn uses(facts: &Facts, label: Label) -> Vec<String> {
    let nodes = facts.by_id();
    let line = |node: &Node| {
        let user =
            facts.edges.iter().find(|edge| edge.dst == node.id).map(|edge| nodes[&edge.src].get(key::NAME));
        let name = node.str(if label == Label::CALL_SITE { "callee_name" } else { "name" });
        let mut line = format!("{} {} {} {name}", node.get(key::LINE), user.unwrap(), node.get(key::KIND));
        line.extend(Some(node.get(key::UNBOUND)).filter(|why| !why.is_empty()).map(|why| format!(" ?{why}")));
        line.extend(Some(node.get(key::SOUGHT)).filter(|it| !it.is_empty()).map(|it| format!(" for {it}")));
        line.extend(node.get(key::IS_INDIRECT).then_some(" indirect"));
        let targets = facts.edges.iter().filter(|edge| edge.src == node.id);
        line.extend(targets.map(|edge| format!(" > {}", nodes[&edge.dst].get(key::QNAME))));
        line
    };
    facts.nodes_of(label).map(line).collect()
}

/// Each edge of a label as `qname > qname`, sorted.
pub fn edges(facts: &Facts, label: EdgeLabel) -> Vec<String> {
    let nodes = facts.by_id();
    let line = |edge: &cfdb_core::Edge| [edge.src, edge.dst].map(|id| nodes[&id].get(key::QNAME)).join(" > ");
    let mut lines = Vec::from_iter(facts.edges_of(label).map(line));
    lines.sort();
    lines
}
