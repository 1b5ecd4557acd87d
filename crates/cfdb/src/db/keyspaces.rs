//! Named snapshots, which stay until they are dropped.

use std::fs::{self, File};

use camino::Utf8PathBuf;
use cfdb_core::{Error, ErrorKind, Result, schema, suggest};

use super::{Db, FORMAT, Manifest, WriteLock};

/// The keyspace name that stands for the working tree as it is now.
pub const WORKING_TREE: &str = "worktree";

impl Db {
    pub fn keyspaces(&self) -> Vec<String> {
        let files = super::newest_first(&self.folder.join("keyspaces"));
        let mut names: Vec<String> = files
            .iter()
            .filter_map(|path| path.file_name()?.strip_suffix(".json"))
            .map(str::to_owned)
            .collect();
        names.sort();
        names
    }

    pub fn has_keyspace(&self, name: &str) -> bool {
        self.keyspace_path(name).is_ok()
    }

    pub fn read_keyspace(&self, name: &str) -> Result<Manifest> {
        let path = self.keyspace_path(name)?;
        // The version is read by itself, as a newer manifest may differ in any other way.
        let text = fs::read_to_string(&path).unwrap_or_default();
        let head: serde_json::Value =
            serde_json::from_str(text.lines().next().unwrap_or_default()).unwrap_or_default();
        let newer = |what: &str, theirs: u64, ours: u32| {
            let message = format!(
                "the keyspace `{name}` has {what} version {theirs}, newer than the {ours} that this cfdb reads"
            );
            if theirs > u64::from(ours) {
                Err(Error::new(ErrorKind::Snapshot, message).with_hint("upgrade cfdb"))
            } else {
                Ok(())
            }
        };
        newer("format", head["format"].as_u64().unwrap_or(0), FORMAT)?;
        newer("schema", head["schema"][0].as_u64().unwrap_or(0), schema::VERSION.0)?;
        super::read_sealed(&path).ok_or_else(|| {
            Error::new(
                ErrorKind::Snapshot,
                format!("the keyspace `{name}` is damaged: {path} does not match its hash"),
            )
            .with_hint(format!("write it again with `cfdb extract --keyspace {name}`, or `cfdb drop {name}`"))
        })
    }

    /// Points a keyspace at a snapshot, once all of that has reached the disk.
    pub fn write_keyspace(&self, lock: &WriteLock, name: &str, manifest: &Manifest) -> Result<()> {
        check_name(name)?;
        for hash in manifest.objects() {
            self.verify(hash)?;
            let path = self.object_path(hash);
            File::open(&path)
                .and_then(|file| file.sync_all())
                .map_err(|error| Error::io("write", &path, error))?;
        }
        let objects = self.folder.join("objects");
        if objects.exists() {
            File::open(&objects)
                .and_then(|folder| folder.sync_all())
                .map_err(|error| Error::io("write", &objects, error))?;
        }
        // A keyspace of an older format may have gained compressed objects.
        let manifest = Manifest { format: FORMAT, replaced_shards: Vec::new(), ..manifest.clone() };
        super::write_sealed(&self.folder.join("keyspaces").join(format!("{name}.json")), &manifest, true)?;
        self.collect(lock);
        Ok(())
    }

    pub fn drop_keyspace(&self, name: &str) -> Result<()> {
        self.keyspace_path(name)?;
        let lock = self.lock()?;
        let path = self.keyspace_path(name)?;
        fs::remove_file(&path).map_err(|error| Error::io("delete", &path, error))?;
        self.collect(&lock);
        Ok(())
    }

    fn keyspace_path(&self, name: &str) -> Result<Utf8PathBuf> {
        check_name(name)?;
        let path = self.folder.join("keyspaces").join(format!("{name}.json"));
        if path.exists() {
            return Ok(path);
        }
        let names = self.keyspaces();
        let near = suggest::did_you_mean(name, names.iter().map(String::as_str));
        let hint =
            format!("{near} `cfdb snapshots` lists them, and `cfdb extract --keyspace {name}` writes one");
        Err(Error::new(ErrorKind::NotFound, format!("there is no keyspace `{name}` in {}", self.folder))
            .with_hint(hint.trim()))
    }
}

pub(crate) fn check_name(name: &str) -> Result<()> {
    let is_plain = name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte));
    if name == WORKING_TREE {
        return Err(Error::new(
            ErrorKind::Usage,
            format!("`{name}` stands for the working tree, and cannot name a stored keyspace"),
        ));
    }
    if !is_plain || !(1..=200).contains(&name.len()) || name.starts_with(['.', '-']) {
        return Err(Error::new(ErrorKind::Usage, format!("{name:?} cannot name a keyspace"))
            .with_hint("use up to 200 letters, digits, `-`, `_` and `.`, starting with a letter or digit"));
    }
    Ok(())
}
