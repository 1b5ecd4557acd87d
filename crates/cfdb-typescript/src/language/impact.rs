//! How scripts, npm and their test runners carry a change to a test.

use camino::Utf8Path;
use cfdb_core::language::{Impact, Launch};
use cfdb_core::schema::CallKind;
use cfdb_core::{Node, key};

use super::{SPEC, TypeScript};

/// The starts of the names of files that say how everything below their folder is built or tested.
#[rustfmt::skip]
const SETTINGS: &[&str] = &[
    "package.json", "package-lock.json", "npm-shrinkwrap.json", "pnpm-", "yarn.lock", "bun.lock", "tsconfig",
    "jsconfig", ".npmrc", ".nvmrc", ".babelrc", ".swcrc", ".mocharc", "babel.config.", "jest.config.",
    "vite.config.", "vitest.config.", "vitest.workspace.", "playwright.config.",
];

/// The starts of the keys under which a runner's settings list scripts.
const SETUP_KEYS: &[&str] = &["setupFiles", "globalSetup", "globalTeardown"];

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

    fn setup_files<'a>(&self, settings: &'a str) -> Vec<&'a str> {
        let keys = SETUP_KEYS.iter().flat_map(|key| settings.match_indices(key));
        let values = keys.filter_map(|(at, _)| settings[at..].split([']', '}']).next());
        let quoted = values.flat_map(|value| value.split(['"', '\'']).skip(1).step_by(2));
        quoted.map(|path| path.trim_start_matches("<rootDir>/").trim_start_matches("./")).collect()
    }
}
