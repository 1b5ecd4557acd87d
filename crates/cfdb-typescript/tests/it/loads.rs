//! Modules that are loaded by a glob or a computed path, and tests among the source.

use cfdb_core::{EdgeLabel as E, Label as L};

use crate::support::{Workspace, check};

const FILES: &str = "
//- package.json
{}
//- src/plugins/tax.ts
export default 1;
//- src/plugins/old.js
export const old = 1;
//- src/plugins/tax.test.ts
//- src/plugins/deep/index.ts
//- src/(admin)/[id].ts
";

#[test]
fn a_loader_uses_the_top_level_of_each_file_that_fits() {
    let source = "
//- src/a.ts
const a = import.meta.glob('./plugins/*.js'); // => plugins/old.js
const b = import.meta.glob<T>(['/src/**/t*.{ts,js}', '!**/*.test.ts'], { eager: true }); // => plugins/tax.ts
const c = import.meta.glob('@/plugins/*/*.+(ts|js)'); // => plugins/deep/index.ts
const d = (x) => require(`./plugins/t${x}.js`); // => plugins/tax.ts
const e = (x) => import('./' + x + '/deep'); // => plugins/deep/index.ts
const f = (x) => require(path.join(__dirname, '..', 'src', '(admin)', x)); // => (admin)/[id].ts
const g = (x) => import(new URL(`plugins/o${x}`, import.meta.url).href); // => plugins/old.js
const h = require.context('./plugins/deep', true, /x/); // => plugins/deep/index.ts
const i = require.resolve('./plugins/old'); // => plugins/old.js
const j = (x) => [import(x), import(`dayjs/plugins/${x}`), import.meta.glob('./[')]; // =>
";
    check(&format!("{FILES}{source}"), L::ITEM, |graph, item| {
        let used = graph.targets(item, E::USES).into_iter().filter(|used| used.str("kind") == "TopLevel");
        let mut files: Vec<&str> = used.map(|used| used.str("file").trim_start_matches("src/")).collect();
        files.sort();
        files.join(" ")
    });
}

#[test]
fn a_glob_imports_its_files_and_sees_a_new_one_in_a_warm_cache() {
    let workspace = Workspace::new(&format!("{FILES}//- src/a.ts\nimport.meta.glob('./plugins/*.js');"));
    let cache = workspace.root.with_file_name("cache");
    let imports = || {
        let facts = workspace.extract(&cfdb_core::Layer::EXTRACTED, Some(&cache)).unwrap().facts;
        facts.edges_of(E::IMPORTED_FROM).count()
    };
    assert_eq!(imports(), 1);
    workspace.write("src/plugins/new.js", "");
    assert_eq!(imports(), 2);
}

#[test]
fn tests_may_stand_among_the_source() {
    let source = "
if (import.meta.vitest) {
  const { describe, it } = import.meta.vitest;
  describe('tax', () => it('adds', () => {})); // => tax > adds
  import.meta.vitest.test('rounds', () => {}); // => rounds
}
//- b.ts
const { it } = other;
it('is none', () => {}); // =>
";
    check(source, L::ITEM, |_, item| {
        if item.str("kind") == "Test" { item.str("name") } else { "" }.to_owned()
    });
}
