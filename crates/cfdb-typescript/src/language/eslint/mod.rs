//! ESLint's restricted imports, globals and properties, where they are plain data.

mod comments;
mod data;

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{Ban, Banned, Bans, ReadText, literal_pattern};
use globset::GlobBuilder;
use serde_json::Value;

pub(super) use self::comments::allowances;
use crate::{StandardName, canonical_qname, standard_name};

/// In the order in which ESLint looks for them.
#[rustfmt::skip]
const SETTINGS: [&str; 13] = [
    "eslint.config.js", "eslint.config.mjs", "eslint.config.cjs", "eslint.config.ts", "eslint.config.mts",
    "eslint.config.cts", ".eslintrc.js", ".eslintrc.cjs", ".eslintrc.yaml", ".eslintrc.yml", ".eslintrc.json",
    ".eslintrc", "package.json",
];
const RULES: [&str; 4] = [
    "no-restricted-imports",
    "@typescript-eslint/no-restricted-imports",
    "no-restricted-globals",
    "no-restricted-properties",
];

pub(super) fn bans(files: &[String], read: ReadText<'_>) -> Bans {
    let marks =
        files.iter().map(Utf8Path::new).filter(|path| SETTINGS.iter().any(|name| path.ends_with(name)));
    let folders = BTreeSet::from_iter(marks.filter_map(Utf8Path::parent).chain([Utf8Path::new("")]));
    let settings_in = |folder: &Utf8Path| {
        let mut texts = SETTINGS.iter().filter_map(|name| Some((*name, read(folder.join(name).as_str())?)));
        texts.find(|(name, text)| *name != "package.json" || text.contains("\"eslintConfig\""))
    };
    let all = Vec::from_iter(folders.into_iter().filter_map(|folder| Some((folder, settings_in(folder)?))));
    let mut bans = Bans::default();
    for (folder, (name, text)) in all.iter().filter(|(_, (_, text))| RULES.iter().any(|it| text.contains(it)))
    {
        let (source, is_flat) = (folder.join(name), name.starts_with("eslint.config"));
        let is_json = name.ends_with(".json") || *name == ".eslintrc";
        let Some(blocks) = data::blocks(text, is_json).filter(|_| !name.ends_with("ml")) else {
            bans.skipped.push(format!("{source} is neither JSON nor JavaScript that cfdb can parse"));
            continue;
        };
        let nested = all.iter().map(|it| it.0).filter(|it| is_flat && it != folder && it.starts_with(folder));
        let ignored = nested.map(|it| format!("{}/.*", literal_pattern(it.as_str()))).collect();
        Settings { folder, source: source.as_str(), is_flat, ignored, bans: &mut bans }.read(&blocks);
    }
    bans
}

struct Settings<'a> {
    folder: &'a Utf8Path,
    source: &'a str,
    is_flat: bool,
    /// Regexes for the files that no block covers.
    ignored: Vec<String>,
    bans: &'a mut Bans,
}

impl Settings<'_> {
    fn read(mut self, blocks: &[Value]) {
        for block in blocks {
            let is_global = block.get("rules").is_none() && block.get("files").is_none();
            let ignored = [is_global.then(|| block.get("ignores")).flatten(), block.get("ignorePatterns")];
            let ignored = Vec::from_iter(ignored.into_iter().flat_map(|list| self.patterns(list)));
            self.ignored.extend(ignored);
        }
        for rule in RULES {
            let settings =
                Vec::from_iter(blocks.iter().filter_map(|it| Some((it, it.get("rules")?.get(rule)?))));
            for (at, &(block, setting)) in settings.iter().enumerate() {
                let (level, options) = parts(setting);
                // A later block replaces the options for its own files, unless it gives only a level.
                let later = settings[at + 1..]
                    .iter()
                    .filter(|(_, it)| is_off(parts(it).0) || !parts(it).1.is_empty());
                let later = Vec::from_iter(later.map(|(other, _)| self.patterns(other.get("files"))));
                if is_off(level) || later.iter().any(Vec::is_empty) {
                    continue;
                }
                let files = self.patterns(block.get("files"));
                if setting.is_null() || files.is_empty() && block.get("files").is_some() {
                    self.skip(rule, "its setting or its `files` are not plain data");
                    continue;
                }
                let own = ["ignores", "excludedFiles"].map(|key| self.patterns(block.get(key)));
                let except = [self.ignored.clone(), own.concat(), later.concat()].concat().join("|");
                let is_everywhere = files.is_empty() && !self.folder.as_str().is_empty();
                let files = if is_everywhere { self.in_folder(".*") } else { files.join("|") };
                for (target, reason) in
                    Vec::from_iter(options.iter().flat_map(|option| self.targets(rule, option)))
                {
                    self.bans.found.push(Ban {
                        id: format!("eslint-{}", rule.rsplit("no-").next().unwrap_or(rule)),
                        source: self.source.to_owned(),
                        target,
                        reason,
                        is_warning: level == "warn" || level == 1,
                        lints: vec![rule.to_owned()],
                        files: files.clone(),
                        except: except.clone(),
                    });
                }
            }
        }
    }

    /// What one option of a rule bans, each with its message.
    fn targets(&mut self, rule: &str, option: &Value) -> Vec<(Banned, String)> {
        let list = |key: &str| option.get(key).and_then(Value::as_array).into_iter().flatten();
        let mut entries = Vec::from_iter(list("paths").chain(list("globals")).map(|it| (it.clone(), false)));
        let (groups, objects): (Vec<_>, Vec<_>) = list("patterns").cloned().partition(Value::is_string);
        let group = (!groups.is_empty()).then(|| serde_json::json!({ "group": groups }));
        entries.extend(objects.into_iter().chain(group).map(|it| (it, true)));
        if entries.is_empty() || ["paths", "patterns"].iter().any(|key| option.get(key) == Some(&Value::Null))
        {
            entries.push((option.clone(), false));
        }
        let mut found = Vec::new();
        for (entry, is_pattern) in entries {
            let name = entry.as_str().or(entry["name"].as_str());
            let target = match rule {
                "no-restricted-globals" => {
                    name.map(|name| Banned::Global(canonical_qname(&format!("globalThis:{name}"))))
                }
                "no-restricted-properties" => property(&entry),
                _ => import(&entry, name.filter(|_| !is_pattern)),
            };
            match target {
                Some(Banned::Spelt(ref path)) => {
                    self.skip(rule, &format!("of `{path}`, only calls are covered"))
                }
                None => self.skip(rule, "an entry is not plain data, or has an option that cfdb lacks"),
                Some(_) => {}
            }
            found.extend(target.map(|it| (it, entry["message"].as_str().unwrap_or_default().to_owned())));
        }
        found
    }

    /// A regex for each of the globs in a list. Those of the older format are as in `.gitignore`.
    fn patterns(&self, globs: Option<&Value>) -> Vec<String> {
        let globs = globs.map(strings).unwrap_or_default().into_iter().filter(|glob| !glob.starts_with('!'));
        globs.filter_map(|glob| Some(self.in_folder(&glob_pattern(&glob, !self.is_flat)?))).collect()
    }

    fn in_folder(&self, pattern: &str) -> String {
        let slash = if self.folder.as_str().is_empty() { "" } else { "/" };
        format!("{}{slash}{pattern}", literal_pattern(self.folder.as_str()))
    }

    fn skip(&mut self, rule: &str, why: &str) {
        let sentence = format!("{}: in `{rule}`, {why}", self.source);
        if !self.bans.skipped.contains(&sentence) {
            self.bans.skipped.push(sentence);
        }
    }
}

/// A rule's level and its options.
fn parts(setting: &Value) -> (&Value, &[Value]) {
    setting.as_array().and_then(|list| list.split_first()).unwrap_or((setting, &[]))
}

fn is_off(level: &Value) -> bool {
    level == "off" || level == 0
}

fn strings(value: &Value) -> Vec<String> {
    let list = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
    list.iter().filter_map(Value::as_str).map(str::to_owned).collect()
}

fn import(entry: &Value, name: Option<&str>) -> Option<Banned> {
    let lacking = ["allowImportNames", "importNamePattern", "allowImportNamePattern"];
    let is_data = |key: &&str| {
        entry.get(key).is_none_or(|it| {
            it.is_string() || it.as_array().is_some_and(|it| it.iter().all(Value::is_string))
        })
    };
    if lacking.iter().any(|key| entry.get(key).is_some()) || !["group", "importNames"].iter().all(is_data) {
        return None;
    }
    let (mut banned, mut except) = (Vec::from_iter(name.map(literal_pattern)), Vec::new());
    for glob in strings(&entry["group"]) {
        let list = if glob.starts_with('!') { &mut except } else { &mut banned };
        list.push(glob_pattern(glob.trim_start_matches('!'), true)?);
    }
    // The engine's regexes have no look-around.
    let regex =
        entry["regex"].as_str().filter(|it| !["(?=", "(?!", "(?<"].iter().any(|look| it.contains(look)));
    banned.extend(regex.map(|regex| format!(".*(?:{regex}).*")));
    let flags = if name.is_some() || entry["caseSensitive"] == true { "" } else { "(?i)" };
    (!banned.is_empty()).then(|| Banned::SomeImports {
        path: format!("{flags}{}", banned.join("|")),
        except: except.join("|"),
        names: strings(&entry["importNames"]),
        allows_types: entry["allowTypeImports"] == true,
    })
}

fn property(entry: &Value) -> Option<Banned> {
    if ["allowObjects", "allowProperties"].iter().any(|key| entry.get(key).is_some()) {
        return None;
    }
    let global = |object: &str| {
        Some(canonical_qname(&format!("globalThis:{object}")))
            .filter(|it| matches!(standard_name(it), StandardName::Known))
    };
    match (entry["object"].as_str(), entry["property"].as_str()) {
        (Some(object), Some(property)) => Some(match global(object) {
            Some(_) => Banned::Symbol(canonical_qname(&format!("globalThis:{object}.{property}"))),
            None => Banned::Spelt(format!("{object}.{property}")),
        }),
        (Some(object), None) => global(object).map(Banned::Global),
        (None, property) => {
            property.filter(|_| entry.get("object").is_none()).map(|it| Banned::Member(it.to_owned()))
        }
    }
}

/// A regex for what a glob matches, and all below that. If it `floats`, a glob without a slash matches at any depth.
fn glob_pattern(glob: &str, floats: bool) -> Option<String> {
    let bare = glob.trim_end_matches('/');
    let depth = if floats && !bare.contains('/') { "**/" } else { "" };
    let bare = if floats { bare.trim_start_matches('/') } else { bare.trim_start_matches("./") };
    let glob = GlobBuilder::new(&format!("{depth}{bare}")).literal_separator(true).build().ok()?;
    Some(format!("{}(?:/.*)?", glob.regex().strip_prefix("(?-u)^")?.strip_suffix('$')?))
}

#[cfg(test)]
mod tests {
    use super::*;

    fn found_in(name: &str, text: &str) -> Bans {
        bans(&["web/package.json".to_owned()], &|path| (path == name).then(|| text.to_owned()))
    }

    #[test]
    fn plain_data_is_read_through_constants_and_the_rest_is_named() {
        let text = "const old = ['moment'] as const;
            export default [
              { ignores: ['dist/'] },
              { files: ['src/**'], rules: {
                  'no-restricted-imports': ['warn', { paths: [...old, { name: 'fs', importNames: ['rm'], message: 'no' }] }],
                  'no-restricted-globals': [2, 'event', ...computed()],
                  'no-restricted-properties': ['error', { object: 'Math', property: 'pow' }, { property: 'x' }] } },
              { files: ['src/old/*'], rules: { 'no-restricted-globals': 'off' } }];";
        let Bans { found, skipped } = found_in("web/eslint.config.mjs", text);
        let import = |path: &str, names: &[&str]| Banned::SomeImports {
            path: path.to_owned(),
            except: String::new(),
            names: names.iter().map(ToString::to_string).collect(),
            allows_types: false,
        };
        assert_eq!(
            Vec::from_iter(found.iter().map(|it| (it.target.clone(), it.is_warning))),
            [
                (import("moment", &[]), true),
                (import("fs", &["rm"]), true),
                (Banned::Global("globalThis:event".to_owned()), false),
                (Banned::Symbol("globalThis:Math.pow".to_owned()), false),
                (Banned::Member("x".to_owned()), false),
            ]
        );
        assert_eq!(found[2].files, "web/src/.*(?:/.*)?");
        assert_eq!(found[2].except, "web/dist(?:/.*)?|web/src/old/[^/]*(?:/.*)?");
        assert!(
            skipped.len() == 1 && skipped[0].contains("`no-restricted-globals`, an entry is not plain data")
        );
    }

    #[test]
    fn the_older_format_is_json_with_comments() {
        let text = "{ // why\n \"rules\": { \"no-restricted-imports\": [2, { \"patterns\": [\"a/*\", \"!a/b\"] }] } }";
        let Bans { found, .. } = found_in(".eslintrc", text);
        assert!(
            matches!(&found[..], [Ban { target: Banned::SomeImports { except, .. }, .. }] if except == "a/b(?:/.*)?")
        );
        assert_eq!(found_in(".eslintrc.yml", "rules:\n  no-restricted-globals: [2, event]").skipped.len(), 1);
    }
}
