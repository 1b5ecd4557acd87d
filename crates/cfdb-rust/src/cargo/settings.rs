//! The configuration that cargo is given: all of the user's, and of a checkout's only the settings
//! that say where packages come from. Many others name a program, or the environment of one.

use std::path::PathBuf;

use camino::{Utf8Path, Utf8PathBuf};
use cfdb_core::{Error, ErrorKind, Result};
use toml::{Table, Value};

use super::inputs::Watcher;

/// Lowest precedence first.
#[derive(Default)]
pub(super) struct Settings {
    /// Files in the folders above the checkout. Cargo finds the one in its home by itself.
    pub users: Vec<Utf8PathBuf>,
    /// What is allowed of each of the checkout's files.
    pub checkouts: Vec<Table>,
    /// Cargo's home if it lies in the checkout, as some CI systems have it.
    pub home_in_checkout: Option<Utf8PathBuf>,
}

/// What an allowed setting holds.
#[derive(Clone, Copy)]
enum Holds {
    Data,
    Paths,
    /// A URL, which after `file:` may be a relative path.
    Index,
    /// Credential providers, of which only those inside cargo are kept.
    Providers,
}

/// In a key, `*` stands for any one name, and `|` parts the names that may stand in one place.
const ALLOWED: &[(&str, Holds)] = &[
    ("paths", Holds::Paths),
    ("source.*.directory|local-registry", Holds::Paths),
    ("source.*.replace-with|registry|git|branch|tag|rev", Holds::Data),
    ("patch.*.*.path", Holds::Paths),
    ("patch.*.*.git|branch|tag|rev|version|package|registry", Holds::Data),
    ("registries.*.index", Holds::Index),
    ("registries.*.protocol|token", Holds::Data),
    ("registries.*.credential-provider", Holds::Providers),
    ("registry.credential-provider|global-credential-providers", Holds::Providers),
    ("resolver.incompatible-rust-versions", Holds::Data),
    ("net.offline|retry", Holds::Data),
    ("net.ssh.known-hosts", Holds::Data),
    ("http.cainfo|proxy-cainfo", Holds::Paths),
    ("http.proxy|timeout|low-speed-limit|multiplexing|check-revoke", Holds::Data),
    // These let a manifest use syntax that is not stable.
    ("unstable.bindeps|codegen-backend|profile-rustflags|public-dependency|trim-paths", Holds::Data),
];

/// Not `cargo:token-from-stdout`, which runs its arguments.
const BUILT_IN_PROVIDERS: [&str; 4] =
    ["cargo:token", "cargo:libsecret", "cargo:macos-keychain", "cargo:wincred"];

impl Settings {
    /// Those that cargo would find from `folder`, which is `root` or lies below it.
    pub fn read(root: &Utf8Path, folder: &Utf8Path, watcher: &mut Watcher<'_>) -> Result<Self> {
        let user = std::env::home_dir().and_then(|home| home.canonicalize().ok());
        let is_users = |cargo: &Utf8Path| user.as_ref().is_some_and(|user| user.join(".cargo") == cargo);
        // The outermost, since a submodule's parent is a checkout too.
        let top = root.ancestors().filter(|above| above.join(".git").exists()).last();
        let home = cargo_home();
        let is_in_checkout = |home: &Utf8PathBuf| {
            let real = home.canonicalize_utf8().unwrap_or_else(|_| home.clone());
            [home, &real].iter().any(|home| home.starts_with(top.unwrap_or(root)) && !is_users(home))
        };
        let mut settings = Self { home_in_checkout: home.clone().filter(is_in_checkout), ..Self::default() };

        let mut folders: Vec<Utf8PathBuf> = folder.ancestors().map(|above| above.join(".cargo")).collect();
        // Cargo starts in the file system's root, and finds what is there.
        folders.pop();
        folders.retain(|cargo| Some(cargo) != home.as_ref());
        let file_in = |cargo: &Utf8PathBuf| {
            ["config", "config.toml"].map(|name| cargo.join(name)).into_iter().find(|file| file.is_file())
        };
        if let Some(file) = settings.home_in_checkout.as_ref().and_then(file_in) {
            settings.add(&file, watcher, &mut Vec::new())?;
        }
        for (cargo, file) in folders.iter().rev().filter_map(|cargo| Some((cargo, file_in(cargo)?))) {
            // With no repository, nothing says where the checkout ends.
            if is_users(cargo) || top.is_some_and(|top| !cargo.starts_with(top)) {
                settings.users.push(file);
            } else {
                settings.add(&file, watcher, &mut Vec::new())?;
            }
        }
        Ok(settings)
    }

    /// Adds a file of the checkout, after those that it includes.
    fn add(&mut self, file: &Utf8Path, watcher: &mut Watcher<'_>, seen: &mut Vec<Utf8PathBuf>) -> Result<()> {
        let text = watcher.file(file);
        let Some(real) = file.canonicalize_utf8().ok().filter(|real| !seen.contains(real)) else {
            return Ok(());
        };
        seen.push(real);
        let table: Table = text.parse().map_err(|cause: toml::de::Error| {
            Error::new(ErrorKind::Workspace, format!("cargo cannot read {file}: {}", cause.message()))
                .with_hint("fix the file; `cargo metadata --no-deps` shows the same error")
        })?;
        let folder = file.parent().unwrap_or(file);
        for include in table.get("include").and_then(Value::as_array).into_iter().flatten() {
            let path = include.get("path").unwrap_or(include).as_str();
            if let Some(path) = path.filter(|path| path.ends_with(".toml")) {
                self.add(&folder.join(path), watcher, seen)?;
            }
        }
        self.checkouts.push(allowed(&table, &[], folder.parent().unwrap_or(folder)));
        Ok(())
    }
}

pub(super) fn cargo_home() -> Option<Utf8PathBuf> {
    let named = std::env::var_os("CARGO_HOME").filter(|home| !home.is_empty());
    let home = named.map(PathBuf::from).or_else(|| Some(std::env::home_dir()?.join(".cargo")))?;
    std::path::absolute(home).ok()?.try_into().ok()
}

/// What is allowed of the table at the key `above`, with its paths joined to `base`.
fn allowed(table: &Table, above: &[&str], base: &Utf8Path) -> Table {
    let entries = table.iter().filter_map(|(name, value)| {
        let key = [above, &[name.as_str()]].concat();
        let kept = match value {
            Value::Table(inner) => Some(allowed(inner, &key, base)).filter(|kept| !kept.is_empty())?.into(),
            _ => ALLOWED.iter().find(|(pattern, _)| fits(pattern, &key))?.1.keep(value, base)?,
        };
        Some((name.clone(), kept))
    });
    entries.collect()
}

fn fits(pattern: &str, key: &[&str]) -> bool {
    let fits_name = |(names, name): (&str, &&str)| names == "*" || names.split('|').any(|one| one == *name);
    pattern.split('.').count() == key.len() && pattern.split('.').zip(key).all(fits_name)
}

impl Holds {
    fn keep(self, value: &Value, base: &Utf8Path) -> Option<Value> {
        match (self, value) {
            (Self::Data, _) => Some(value.clone()),
            (_, Value::Array(items)) => {
                let kept: Vec<Value> = items.iter().filter_map(|item| self.keep(item, base)).collect();
                (!kept.is_empty()).then(|| kept.into())
            }
            (Self::Paths, _) => Some(base.join(value.as_str()?).as_str().into()),
            (Self::Index, _) => match value.as_str()?.strip_prefix("file:") {
                Some(path) if !path.starts_with('/') => Some(format!("file://{}", base.join(path)).into()),
                _ => Some(value.clone()),
            },
            (Self::Providers, _) => BUILT_IN_PROVIDERS.contains(&value.as_str()?).then(|| value.clone()),
        }
    }
}
