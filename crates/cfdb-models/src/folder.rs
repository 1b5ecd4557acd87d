//! Finds the folder that holds an embedding model.

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};
use serde_json::Value;

use crate::{Progress, hub, variable};

/// What a model consists of. None of it is code.
pub(crate) const FILES: [&str; 3] = ["config.json", "tokenizer.json", "model.safetensors"];

/// `name` is a folder, which may start at the workspace or at `~`, or else a model of the hub.
pub(crate) fn find(
    name: &str,
    workspace: &Utf8Path,
    offline: bool,
    progress: Progress,
) -> Result<Utf8PathBuf> {
    let folder = match name.strip_prefix("~/").zip(variable("HOME")) {
        Some((rest, home)) => Utf8Path::new(&home).join(rest),
        None => workspace.join(name),
    };
    if !folder.is_dir() && hub::is_name(name) {
        return hub::fetch(name, offline, progress);
    }
    if !folder.is_dir() {
        return Err(Error::new(
            ErrorKind::Config,
            format!("the model `{name}` is neither a folder nor a model's name"),
        )
        .with_hint(
            "write a path from the workspace, or a name such as sentence-transformers/all-MiniLM-L6-v2",
        ));
    }
    if let Some(missing) = FILES.iter().find(|file| !folder.join(file).is_file()) {
        return Err(Error::new(ErrorKind::Config, format!("the model's folder {folder} has no {missing}"))
            .with_hint(format!("it must hold {}", FILES.join(", "))));
    }
    let path = folder.join(FILES[0]);
    require_bert(name, &std::fs::read(&path).map_err(|error| Error::io("read", &path, error))?)?;
    Ok(folder)
}

/// Refuses a model that the helper cannot run, by its `config.json`.
pub(crate) fn require_bert(name: &str, config: &[u8]) -> Result<()> {
    let config: Value = serde_json::from_slice(config).unwrap_or_default();
    let fault = match config["model_type"].as_str() {
        Some("bert") => return Ok(()),
        Some(other) => format!("the model `{name}` is of type `{other}`"),
        None => format!("the config.json of the model `{name}` gives no `model_type`"),
    };
    Err(Error::new(ErrorKind::Config, format!("{fault}, and cfdb runs only those of type `bert`"))
        .with_hint("sentence-transformers/all-MiniLM-L6-v2 is one"))
}
