//! How scripts, npm and their test runners carry a change to a test.

use std::collections::BTreeSet;

use camino::Utf8Path;
use cfdb_core::language::{Impact, Launch};
use cfdb_core::schema::CallKind;
use cfdb_core::{Node, key};
use serde_json::{Map, Value};

use super::{SPEC, TypeScript, runners};

/// The starts of the names of files that say how everything below their folder is built or tested.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-", "yarn.lock", "bun.lock", "tsconfig",
    "jsconfig", ".npmrc", ".nvmrc", ".babelrc", ".swcrc", ".mocharc", "babel.config.", "jest.config.",
    "vite.config.", "vitest.config.", "vitest.workspace.", "playwright.config.", "cypress.config.", "karma.conf.",
    "svelte.config.", "nuxt.config.", "astro.config.",
];

/// The keys of a `package.json` that only a registry, a linter or a hook reads.
#[rustfmt::skip]
const INERT_KEYS: &[&str] = &[
    "keywords", "files", "publishConfig", "funding", "contributors", "prettier", "eslintConfig", "lint-staged", "husky",
    "simple-git-hooks", "commitlint",
];

/// The words in the names of the scripts that may run before the tests, or run them.
const TEST_SCRIPTS: &[&str] = &["test", "e2e", "spec", "build", "install", "prepare", "generate"];

/// The starts of the keys under which a runner's settings list scripts.
const SETUP_KEYS: &[&str] = &["setupFiles", "globalSetup", "globalTeardown"];

/// The keys under which they name a package, or one script by a relative path.
const SCRIPT_KEYS: &[&str] =
    &["testEnvironment", "environment", "snapshotSerializers", "resolver", "require"];

const RUNTIME_METHODS: &[&str] = &["constructor", "toString", "toJSON", "valueOf", "then", "next"];

#[rustfmt::skip]
const LAUNCHERS: &[&str] = &[
    "exec", "execSync", "execFile", "execFileSync", "spawn", "spawnSync", "fork", "execa", "execaSync", "execaNode",
];

impl Impact for TypeScript {
    fn is_called_by_runtime(&self, method: &Node) -> bool {
        let name = method.get(key::NAME);
        let is_accessor = method.get(key::SIGNATURE).split(' ').any(|word| matches!(word, "get" | "set"));
        RUNTIME_METHODS.contains(&name) || name.starts_with('[') || is_accessor
    }

    fn runs_only_what_it_loads(&self) -> bool {
        true
    }

    /// The extractor has followed a relative path, and one that starts with a name is a package's.
    fn may_load_any(&self, import: &Node) -> bool {
        let text = import.get(key::PATH).strip_prefix(['"', '\'', '`']);
        text.is_none_or(|text| text.starts_with(['$', '/', '@', '~', '#']) || text.starts_with("file:"))
    }

    fn runner_of_package(&self, specifier: &str) -> Option<&'static str> {
        let is_playwright = matches!(specifier, "@playwright/test" | "playwright/test")
            || specifier.starts_with("@playwright/experimental-ct-");
        is_playwright.then_some(runners::PLAYWRIGHT)
    }

    fn is_test_file(&self, path: &str) -> bool {
        let stem = Utf8Path::new(path).with_extension("");
        SPEC.language_of(path).is_some() && matches!(stem.extension(), Some("test" | "spec"))
    }

    fn is_mock(&self, path: &Utf8Path) -> bool {
        path.iter().any(|folder| folder == "__mocks__")
    }

    fn may_launch(&self, callee: &str) -> bool {
        LAUNCHERS.contains(&callee)
    }

    fn launch<'a>(
        &self,
        site: &Node,
        callees: &[&Node],
        _: &dyn Fn(i64, i64) -> Option<&'a str>,
    ) -> Option<Launch> {
        let name = site.get(key::CALLEE_NAME);
        let is_of_regex = name == "exec"
            && site.get(key::KIND) == CallKind::Method
            && !callees.iter().any(|callee| callee.get(key::QNAME).contains("child_process"));
        let is_outside = callees.iter().all(|callee| callee.get(key::IS_EXTERN));
        let is_launch = site.get(key::IS_TEST) && self.may_launch(name) && !is_of_regex && is_outside;
        is_launch.then_some(Launch::Script)
    }

    fn settings_folder<'a>(&self, file: &'a Utf8Path) -> Option<&'a Utf8Path> {
        let name = file.file_name()?;
        file.parent().filter(|_| SETTINGS.iter().any(|start| name.starts_with(start)))
    }

    fn repinned(&self, file: &Utf8Path, before: &str, after: &str, _: &[&str]) -> Option<BTreeSet<String>> {
        (file.ends_with("package.json") && for_tests(before)? == for_tests(after)?).then(BTreeSet::new)
    }

    fn setup_files<'a>(&self, settings: &'a str) -> Vec<&'a str> {
        let keys = SETUP_KEYS.iter().flat_map(|key| settings.match_indices(key));
        let values = keys.filter_map(|(at, _)| settings[at..].split([']', '}']).next());
        let quoted = values.flat_map(|value| value.split(['"', '\'']).skip(1).step_by(2));
        let keys = SCRIPT_KEYS.iter().flat_map(|key| settings.match_indices(key));
        let values = keys.filter_map(|(at, _)| settings[at..].lines().next()?.split_once(':'));
        let relative = (values.filter_map(|(_, value)| value.split(['"', '\'']).nth(1)))
            .filter(|path| path.starts_with(['.', '<']));
        quoted
            .chain(relative)
            .map(|path| {
                path.trim_start_matches("<rootDir>/").trim_start_matches("./").trim_start_matches("../")
            })
            .collect()
    }
}

/// What a `package.json` says that can matter to a test.
fn for_tests(manifest: &str) -> Option<Map<String, Value>> {
    let mut manifest: Map<String, Value> =
        serde_json::from_str(manifest.trim_start_matches('\u{feff}')).ok()?;
    manifest.retain(|key, _| !INERT_KEYS.contains(&key.as_str()));
    let Some(Value::Object(mut scripts)) = manifest.remove("scripts") else { return Some(manifest) };
    let is_for_tests = |name: &str| TEST_SCRIPTS.iter().any(|word| name.contains(word));
    let commands: String =
        scripts.iter().filter(|(name, _)| is_for_tests(name)).map(|(_, it)| it.to_string()).collect();
    scripts.retain(|name, _| is_for_tests(name) || commands.contains(name.as_str()));
    manifest.extend((!scripts.is_empty()).then(|| ("scripts".to_owned(), scripts.into())));
    Some(manifest)
}
