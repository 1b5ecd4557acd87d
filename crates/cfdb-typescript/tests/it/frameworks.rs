//! What frameworks and bundlers make of names: aliases, auto-imports, platforms, augmentations and injection.

use cfdb_core::{EdgeLabel, Label, Layer};

use crate::support::{Workspace, check_calls};

#[test]
fn an_alias_of_a_bundler_or_a_test_runner_is_followed() {
    for (settings, text, specifier) in [
        (
            "vite.config.js",
            "export default { resolve: { alias: { '@': fileURLToPath(new URL('./src', import.meta.url)) } } }",
            "@/db",
        ),
        (
            "vite.config.ts",
            "export default defineConfig(() => ({ resolve: { alias: [{ find: /^~(.*)/, replacement: '/src/$1' }] } }))",
            "~db",
        ),
        (
            "vitest.config.mts",
            "const at = (...p) => path.resolve(__dirname, ...p), alias = { lib: at('src') }; export default { test: { alias } }",
            "lib/db",
        ),
        (
            "config/webpack.dev.js",
            "const root = path.join(__dirname, '..'); module.exports = { resolve: { alias: { data$: `${root}/src/db` } } }",
            "data",
        ),
        (
            "next.config.js",
            "module.exports = { webpack(c) { c.resolve.alias['@data'] = path.resolve('src'); return c } }",
            "@data/db",
        ),
        (
            "babel.config.js",
            "module.exports = { plugins: [['module-resolver', { alias: { '#': './src' } }]] }",
            "#/db",
        ),
        (
            "jest.config.js",
            "module.exports = { moduleNameMapper: { '^@lib/(.*)$': ['<rootDir>/gone/$1', '<rootDir>/src/$1'] } }",
            "@lib/db",
        ),
        (
            "package.json",
            r#"{ "jest": { "rootDir": "src", "moduleNameMapper": { "^own/(.*)": "<rootDir>/$1" } } }"#,
            "own/db",
        ),
        ("svelte.config.js", "export default { kit: { alias: { '$data/*': 'src/*' } } }", "$data/db"),
        (
            "svelte.config.js",
            "const config = { kit: { files: { lib: 'src' } } }; export default config",
            "$lib/db",
        ),
    ] {
        check_calls(&format!(
            "import {{ f }} from '{specifier}'; f() // => src/db.ts:f\n//- package.json\n{{}}\n\
             //- src/db.ts\nexport function f() {{}}\n//- {settings}\n{text}"
        ));
    }
}

#[test]
fn sveltekit_needs_no_settings_and_generates_the_types_of_routes() {
    let graph = Workspace::new(
        r#"
        //- package.json
        { "devDependencies": { "@sveltejs/kit": "2" } }
        //- src/lib/Card.svelte
        <p />
        //- src/routes/test/+page.svelte
        <script lang="ts">
        import type { PageData } from "./$types"
        import { goto } from "$app/navigation"
        import Card from "$lib/Card.svelte"
        let card: Card
        </script>
        "#,
    )
    .graph();
    // A route's generated types hold no code, and SvelteKit's own modules are there.
    assert_eq!(graph.facts.nodes_of(Label::GAP).count(), 0);
    let unbound = graph.facts.nodes_of(Label::IMPORT).filter(|it| !it.str("unbound").is_empty());
    assert_eq!(Vec::from_iter(unbound.map(|it| it.str("path"))), ["./$types"]);
    let mention = graph.facts.nodes_of(Label::REFERENCE).find(|it| it.str("kind") == "type").unwrap();
    assert_eq!(graph.names(mention, EdgeLabel::REFERS_TO), "src/lib/Card.svelte:Card");
    assert!(!mention.flag("is_test"));
}

const NUXT: &str = r##"
    //- nuxt.config.ts
    export default defineNuxtConfig({
        extends: ["./base"], modules: ["@pinia/nuxt"],
        imports: { dirs: ["composables/deep/**"], imports: [{ name: "own", as: "useRoute", from: "~/lib/own" }] },
    })
    //- base/nuxt.config.ts
    export default { components: [{ path: "~/ui", prefix: "X", pathPrefix: false }] }
    //- base/ui/forms/Field.vue
    <template>{{ format() }}</template> // => app/utils/format.ts:format
    //- base/utils/format.ts
    export const format = () => 2, fromBase = () => 1
    //- layers/admin/nuxt.config.ts
    export default {}
    //- layers/admin/app/composables/use-admin.ts
    export default function () {}
    //- app/lib/own.ts
    export function own() {}
    //- app/utils/format.ts
    export const format = () => 1
    //- app/composables/deep/a/b.ts
    export function useDeep() {}
    //- app/composables/other/hidden.ts
    export function useHidden() {}
    //- app/stores/cart.ts
    export const useCart = defineStore("cart") // => pinia:defineStore
    //- app/components/base/form/BaseFormInput.vue
    <template><p /></template>
    //- app/components/user/Avatar.client.vue
    <template><p /></template>
    //- app/components/user/list/index.vue
    <template><p /></template>
    //- shared/utils/both.ts
    export function both() {}
    //- server/utils/db/query.ts
    export function query() {}
    //- server/api/a.get.ts
    export default defineEventHandler(() => { query(); both(); format() }) // => h3:defineEventHandler, server/utils/db/query.ts:query, shared/utils/both.ts:both, globalThis:format
    //- app/pages/index.vue
    <script setup>
    import { format as f } from "#imports"; import { useFetch as g } from "#app"; import { both as h } from "#shared/utils/both"
    import { own } from "~~/app/lib/own"; own() // => app/lib/own.ts:own
    f(); g(); h() // => app/utils/format.ts:format, nuxt/app:useFetch, shared/utils/both.ts:both
    fromBase(); useAdmin(); useDeep() // => base/utils/format.ts:fromBase, layers/admin/app/composables/use-admin.ts:default, app/composables/deep/a/b.ts:useDeep
    useHidden(); query(); ref(); useRoute(); useCart() // => globalThis:useHidden, globalThis:query, vue:ref, app/lib/own.ts:own, app/stores/cart.ts:useCart
    </script>
    <template>
      <BaseFormInput /> <lazy-user-avatar /> // => app/components/base/form/BaseFormInput.vue:BaseFormInput, app/components/user/Avatar.client.vue:Avatar
      <UserList /> <XField /> <NuxtLink /> // => app/components/user/list/index.vue:List, base/ui/forms/Field.vue:Field, nuxt:NuxtLink
    </template>
"##;

#[test]
fn nuxt_imports_names_and_components_before_it_has_generated_anything() {
    check_calls(NUXT);
    check_calls(
        r#"
        //- nuxt.config.js
        export default { srcDir: "src/" }
        //- src/composables/index.ts
        export * from "~/lib/a"
        //- src/lib/a.ts
        export function useA() {}
        //- src/server/utils/b.ts
        export function b() {}
        //- src/server/api/c.ts
        b() // => src/server/utils/b.ts:b
        //- src/app.vue
        <template>{{ useA() }}</template> // => src/lib/a.ts:useA
        "#,
    );
}

#[test]
fn a_new_auto_import_or_twin_binds_its_users_again() {
    let native = "//- package.json\n{ \"dependencies\": { \"expo\": \"*\" } }\n//- m.ts\nexport function f() {}\n\
        //- n.ts\nimport { f } from './m'; f()\n";
    let (workspace, cache) = (Workspace::new(&[native, NUXT].concat()), tempfile::tempdir().unwrap());
    let facts = |cache: Option<&std::path::Path>| {
        let cache = cache.and_then(camino::Utf8Path::from_path);
        let mut facts = workspace.extract(&Layer::EXTRACTED, cache).unwrap().facts;
        facts.canonicalize();
        facts
    };
    facts(Some(cache.path()));
    workspace.write("app/utils/new.ts", "export function useHidden() {}");
    workspace.write("app/components/NuxtLink.vue", "");
    workspace.write("m.web.ts", "export function f() {}");
    assert!(facts(Some(cache.path())) == facts(None));
}

#[test]
fn an_import_stands_for_its_file_on_every_platform() {
    let files = r#"
        //- menu.ts
        export function open() {}
        //- menu.ios.ts
        export function open() {}
    "#;
    check_calls(&format!(
        r#"import {{ open }} from "./menu"; open() // => menu.ios.ts:open + menu.ts:open
        import {{ open as ios }} from "./menu.ios"; ios() // => menu.ios.ts:open
        import * as bar from "./bar"; bar.show() // => bar/index.android.tsx:show + bar/index.ios.tsx:show
        //- package.json
        {{ "dependencies": {{ "react-native": "*" }} }}
        //- bar/index.ios.tsx
        export function show() {{}}
        //- bar/index.android.tsx
        export function show() {{}}{files}"#
    ));
    check_calls(&format!("import {{ open }} from './menu'; open() // => menu.ts:open{files}"));
}

#[test]
fn what_a_workspace_adds_to_outside_types_is_bound() {
    check_calls(
        r#"
        import type { FastifyRequest } from "fastify"
        import type { Request } from "express"
        export class Db { wipe() {} }
        export function run(a: FastifyRequest, b: Request, all: Db[]) {
            a.db.wipe(); b.db.wipe(); all.last().wipe() // => Db.wipe, Db.wipe, more.d.ts:Array.last, Db.wipe
        }
        //- more.d.ts
        import type { Db } from "./a"
        declare module "fastify" { interface FastifyRequest { db: Db } }
        declare module "vue" {
            interface GlobalComponents { AppIcon: typeof import("./Icon.vue")["default"] }
            interface ComponentCustomProperties { $db: Db }
        }
        declare global {
            namespace Express { interface Request { db: Db } }
            interface Array<T> { last(): T }
        }
        //- Icon.vue
        <template>{{ $db.wipe() }}</template> // => Db.wipe
        //- Page.vue
        <template><app-icon /></template> // => Icon.vue:Icon + more.d.ts:GlobalComponents.AppIcon
        "#,
    );
}

#[test]
fn what_is_injected_or_kept_in_a_store_has_its_type() {
    check_calls(
        r#"
        import { inject, InjectionToken } from "@angular/core"
        import { ModuleRef } from "@nestjs/core"
        import { create } from "zustand"
        class Store { wipe() {} }
        const TOKEN = new InjectionToken<Store>("store"), useStore = create<Store>()(() => new Store())
        class Page {
            own = inject(Store)
            other = inject(TOKEN)
            constructor(private modules: ModuleRef, private readonly given: Store) {}
            run() {
                this.own.wipe(); this.other.wipe(); this.given.wipe() // => Store.wipe, Store.wipe, Store.wipe
                this.modules.get(Store).wipe() // => @nestjs/core:ModuleRef.get, Store.wipe
                useStore.getState().wipe() // => zustand:StoreApi.getState, Store.wipe
                useStore((state) => state).wipe() // => useStore, Store.wipe
            }
        }
        "#,
    );
}
