//! Vue, Svelte and Astro files: their scripts, and the code and the components in their markup.

use cfdb_core::{EdgeLabel as E, Label as L, Node};

use crate::accounting::left_over;
use crate::support::{Graph, Workspace, check, check_calls};

const SHOP: &str = r#"
    //- db.ts
    export class Cart { items: Item[]; clear() {} }
    export class Item { price() { return 1 } }
    export function load(): Cart { return new Cart() }
    export function log(...all) {}
    //- Row.vue
    <template><li /></template>
    //- Row.svelte
    <li />
    //- Row.astro
    <li />
"#;

const VUE: &str = r#"
    //- App.vue
    <template>
      <ul v-if="load().items.length &amp;&amp; cart" :class="{ wide: log() }"> // => db.ts:load, db.ts:log
        <li v-for="(item, at) in cart.items" :key="at" @click="item.price(); log($event)"> // => db.ts:Item.price, db.ts:log
          {{ item.price() < 2 ? '<b>' : first.price() }} // => db.ts:Item.price, db.ts:Item.price
          <Row v-slot="{ cell }" @pick.stop="reset"> {{ log(cell) }} </Row> // => Row.vue:Row, App.vue:App.reset, db.ts:log
          <table-row v-model="note" v-bind="log()" :item /> <br> <app /> // => Row.vue:Row, db.ts:log, App.vue:App
        </li>
        <template #[slot]="{ item }">{{ item.price() }}</template> // => ?
        <component :is="Row" /> <Transition /> {{ $emit('a') }} // => Row.vue:Row, vue:Transition, vue:$emit
        <pre v-pre>{{ load() }} <Row /></pre> <!-- {{ load() }} --> // =>
      </ul>
    </template>
    <script lang="ts">
    export const shared = log() // => db.ts:log
    </script>
    <script setup lang="ts" generic="T extends Item">
    import { ref } from "vue"
    import { load, log, type Item } from "./db"
    import Row from "./Row.vue"
    import TableRow from "./Row.vue"
    export interface Props { first: T }
    withDefaults(defineProps<{ first: T }>(), {}) // => vue:withDefaults, vue:defineProps
    const cart = ref(load()), note = ref(<string>""), slot = "a"
    function reset() { cart.value.clear() } // => db.ts:Cart.clear
    </script>
    <style>
    a { color: v-bind('log()') } // => db.ts:log
    </style>
    <i18n>{ "a": "{{ load() }}" }</i18n>
    //- Old.vue
    <template>
      <line-item @click="save" :a="cart.clear()" :b="title" /> // => Row.vue:Row, Old.vue:Old.methods.save, db.ts:Cart.clear
    </template>
    <script>
    import { load } from "./db"
    import LineItem from "./Row.vue"
    export default {
      components: { LineItem },
      props: ["title"],
      data() { return { cart: load() } },
      mounted() { this.save(); this.cart.clear() }, // => Old.vue:Old.methods.save, db.ts:Cart.clear
      methods: { save() {} },
    }
    </script>
"#;

const SVELTE: &str = r#"
    //- App.svelte
    <script module lang="ts">
      export const shared = log() // => db.ts:log
    </script>
    <script lang="ts">
      import { writable } from "svelte/store"
      import { load, log, type Item } from "./db"
      import Row from "./Row.svelte"
      let { first, children }: { first: Item, children: any } = $props() // => svelte:$props
      export let title = ""
      const store = writable(load()), cart = $state(load()), later = async () => load()
      $: total = $store.clear() // => db.ts:Cart.clear
      $effect(() => first.price()) // => svelte:$effect, db.ts:Item.price
    </script>
    {#each cart.items as item, at (item.price())} // => db.ts:Item.price
      {@const same = item}
      <Row {item} {...log()} let:cell on:pick={log}>{same.price()} {cell}</Row> // => Row.svelte:Row, db.ts:log, db.ts:log, db.ts:Item.price
    {:else}
      <p class="a {log('}')} b" class:total use:log={at} bind:this={title}>it's {`${log()}`} // => db.ts:log, db.ts:log, db.ts:log
    {/each}
    {#each log(), turn (log(turn))}{turn}{/each} // => db.ts:log, db.ts:log
    <svelte:head><script async src={log()}></script></svelte:head> // => db.ts:log
    {#if total > 1}<svelte:self />{:else if log(/}/)}{@html $store.clear()}{/if} // => App.svelte:App, db.ts:log, db.ts:Cart.clear
    {#await later()}…{:then found}{found.clear()}{:catch error}{error}{/await} // => App.svelte:App.later, db.ts:Cart.clear
    {#snippet line(item: Item)}{item.price()}{/snippet} // => db.ts:Item.price
    {#key total}{@render line(first)}{/key} // => App.svelte:App.line
    <style>a { color: red }</style>
    //- count.svelte.ts
    export const count = $state.raw(0) // => svelte:$state.raw
"#;

const ASTRO: &str = r#"
    //- index.astro
    ---
    import { load, log, type Item } from "./db"
    import Row from "./Row.astro"
    interface Props { first: Item }
    export function getStaticPaths() { return log("---") } // => db.ts:log
    const { first } = Astro.props, cart = load()
    if (!first) return Astro.redirect("/") // => astro:Astro.redirect
    ---
    <!doctype html>
    <Row title={first.price()} {cart} {...log()} client:load> it's <br> </Row> // => Row.astro:Row, db.ts:Item.price, db.ts:log
    <ul>{cart.items.map((item) => // => globalThis:Array.map
      <li a=`${log()}`>don't {item.price() < 2 && <><Row /></>}</li> // => db.ts:log, db.ts:Item.price, Row.astro:Row
    )}</ul> {/* load() */}
    <script>
      import { log as note } from "./db"
      note() // => db.ts:log
    </script>
    <script type="application/json">{ load() }</script> // =>
"#;

#[test]
fn calls_in_scripts_and_markup_are_bound() {
    for text in [VUE, SVELTE, ASTRO] {
        check_calls(&[SHOP, text].concat());
    }
}

#[test]
fn no_name_in_a_component_is_left_over() {
    for text in [VUE, SVELTE, &ASTRO.replace("a=`${log()}`", "")] {
        let workspace = Workspace::new(&[SHOP, text].concat());
        assert_eq!(left_over(&workspace, |_| true), [""; 0]);
        let without_calls = left_over(&workspace, |label| label != L::CALL_SITE);
        assert!(
            without_calls.iter().filter(|left| left.ends_with(" price")).count() > 1,
            "{without_calls:?}"
        );
    }
}

#[test]
fn each_use_stands_at_its_name_however_the_file_is_saved() {
    for (text, path) in [(VUE, "App.vue"), (SVELTE, "App.svelte"), (ASTRO, "index.astro")] {
        let workspace = Workspace::new(&[SHOP, text].concat());
        let source = std::fs::read_to_string(workspace.root.join(path)).unwrap().replace("<ul", "é <ul");
        workspace.write(path, format!("\u{feff}{}", source.trim_end().replace('\n', "\r\n")));
        let graph = workspace.graph();
        assert_eq!(graph.facts.nodes_of(L::GAP).count(), 0);
        let uses = graph.facts.nodes_of(L::CALL_SITE).chain(graph.facts.nodes_of(L::REFERENCE));
        for node in uses.filter(|node| node.str("file") == path && node.str("context") != "key") {
            let line = source.lines().nth(node.int("line") as usize - 1).unwrap();
            let rest: String = line.chars().skip(node.int("col") as usize - 1).collect();
            let name = [node.str("name"), node.str("callee_name")].concat();
            assert!(rest.starts_with(&name) || rest.starts_with("svelte:self"), "{name} is not at {rest}");
        }
    }
}

#[test]
fn a_component_is_a_function_that_its_file_exports() {
    let text = r#"
        //- ui/user-card/index.vue
        <script setup lang="ts">
        defineProps<Props>(); const local = () => 1
        export interface Props { fullName: string }
        </script>
        //- a.ts
        import Card from "./ui/user-card/index.vue"
        //- B.vue
        <script setup>import Card from "./ui/user-card/index.vue"</script>
        <template><Card full-name="a" /></template>
    "#;
    let graph = Workspace::new(text).graph();
    let item = |name: &str| graph.facts.nodes_of(L::ITEM).find(|item| item.str("name") == name).unwrap();
    let card = item("UserCard");
    assert_eq!((card.str("kind"), card.flag("is_exported"), card.int("end_line")), ("Fn", true, 5));
    assert_eq!(card.list("paths"), ["ui/user-card/index.vue:default"]);
    assert_eq!(graph.sources(card, E::REFERS_TO).iter().filter(|it| it.label == L::IMPORT).count(), 2);
    assert_eq!(item("local").str("qname"), "ui/user-card/index.vue:UserCard.local");
    assert!(item("Props").flag("is_exported") && !item("local").flag("is_exported"));
    let prop = graph.facts.nodes_of(L::REFERENCE).find(|it| it.str("context") == "key").unwrap();
    assert_eq!(graph.names(prop, E::REFERS_TO), "ui/user-card/index.vue:Props.fullName");

    let edited = Workspace::new(
        &text.replace("</script>\n        //- a.ts", "</script><style>a {}</style>\n//- a.ts"),
    );
    let hash = |graph: &Graph| {
        graph
            .facts
            .nodes_of(L::ITEM)
            .find(|it| it.str("name") == "UserCard")
            .unwrap()
            .str("body_hash")
            .to_owned()
    };
    assert_ne!(hash(&graph), hash(&edited.graph()));
}

#[test]
fn a_store_and_a_binding_are_uses_of_their_names() {
    let text = r#"
        //- state.ts
        export const count = 1, form = { name: "" }
        //- A.svelte
        <script>import { count, form } from "./state"</script>
        {$count} <input bind:value={form.name}> // => read count, read form, write name
        //- B.vue
        <script setup>import { form } from "./state"</script>
        <template><input v-model.trim="form.name" :title="status"></template> // => read form, write name, read status?
    "#;
    check(text, L::REFERENCE, |_, node| {
        format!(
            "{} {}{}",
            node.str("kind"),
            node.str("name"),
            if node.str("unbound").is_empty() { "" } else { "?" }
        )
    });
}

#[test]
fn a_call_in_markup_is_within_its_loop_and_its_handler() {
    let text = r#"
        //- A.vue
        <template>
          <li :a="f()" v-for="a in f()" @click="f()"> // => [loop], [], [closure loop]
            <b v-if="f()">{{ f() }}</b> // => [loop], [branch loop]
          </li> {{ f() }} // => []
        </template>
        <script setup>
        f(() => f()) // => [], [closure]
        </script>
    "#;
    check(text, L::CALL_SITE, |_, site| format!("[{}]", site.list("within").join(" ")));
}

#[test]
fn a_comment_in_markup_can_suppress_the_next_line() {
    let graph =
        Workspace::new("//- A.vue\n<template>\n<!-- cfdb:allow(ban) old -->\n<p>{{ f() }}</p>\n</template>")
            .graph();
    let comment = graph.facts.nodes_of(L::COMMENT).next().unwrap();
    assert_eq!(
        (comment.str("text"), comment.int("line"), comment.int("target_line")),
        ("cfdb:allow(ban) old", 2, 3)
    );
}

#[test]
fn what_is_not_read_of_a_component_is_a_gap() {
    let spells = |gap: &Node| gap.list("names").iter().any(|name| name == "wipe");
    for (path, text, kind) in [
        ("A.vue", "<template lang=\"pug\">\np {{ wipe() }}\n</template>", "skipped_file"),
        ("A.vue", "<script lang=\"coffee\">\nwipe 1\n</script>", "skipped_file"),
        ("A.vue", "<template>\n<p :a=\"wipe(\" /></template>", "parse_error"),
        ("A.vue", "<template>\n<p :a=\"wipe()></template>", "parse_error"),
        ("A.svelte", "<p>\n{wipe()</p>", "parse_error"),
        ("A.astro", "<p>\n{wipe(<b>}</p>", "parse_error"),
    ] {
        let facts = Workspace::new(&format!("//- {path}\n{text}")).graph().facts;
        assert!(facts.nodes_of(L::GAP).any(|gap| gap.str("kind") == kind && spells(gap)), "{text}");
    }
}

#[test]
fn no_markup_is_too_broken_or_too_deep_to_read() {
    let pieces: Vec<&str> = "<a|<B|</a>|</B>|>|/>| |\n|=|\"|'|`|{|}|{{|}}|é|x| :| @| #| v-for=\"| in | as |(|)|,|/|\\|${|\
        {#each |{#await |{:else|{:then |{/each}|{@const |<!--|-->|<script>|</script>|<template>|</template>|---|[|]|.| let:| use:"
        .split('|')
        .collect();
    let (mut random, workspace) = (fastrand::Rng::with_seed(1), Workspace::new("1"));
    for at in 0..300 {
        let text: String = (0..random.usize(..24)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        workspace.write(&format!("A{at}.vue"), format!("<template>{text}"));
        workspace.write(&format!("A{at}.{}", ["svelte", "astro"][at % 2]), text);
    }
    workspace.write("Deep.astro", "{<a>\n".repeat(1000));
    workspace.write("Deep.svelte", "{#if a}\n".repeat(1500));
    assert_eq!(workspace.graph().facts.nodes_of(L::FILE).count(), 603);
}
