//! The real helper, with the real model, which the first run fetches.

use serde_json::json;

use crate::support::{Workspace, column};

#[test]
#[ignore = "needs cfdb-embed, and fetches a model"]
fn planted_rewordings_are_found_and_search_knows_synonyms() {
    let sample = Workspace::copy_of("fixtures/rewordings");
    let pairs = |query: &str| {
        let rows = sample.cfdb(&["run", query]).exits(0).json()["rows"].clone();
        let pair = |row: &serde_json::Value| {
            let mut names =
                ["item", "similar_to"].map(|it| row[it].as_str().unwrap().rsplit([':', '.']).next().unwrap());
            names.sort();
            names.join(" ")
        };
        std::collections::BTreeSet::from_iter(rows.as_array().unwrap().iter().map(pair))
    };
    let planted = [
        "DeliveryLocation ShippingAddress",
        "WaitBeforeNextTry retry_delay",
        "checkMailAddress is_valid_email",
        "format_file_size human_readable_bytes",
        "make_url_slug slugify",
        "order_total purchase_sum",
    ];
    assert_eq!(Vec::from_iter(pairs("hsb-semantic")), planted);
    assert!(pairs("hsb-similar").is_empty());

    let search = || {
        let args = ["run", "search", "--param=text=dark mode palette", "--param=top=1", "--offline"];
        column(&sample.cfdb(&args).exits(0).json()["rows"], "item")
    };
    assert_eq!(search(), json!(["web/forms.ts:ColourTheme"]));
    sample.write(".cfdb/config.toml", sample.read(".cfdb/config.toml").replace("embeddings =", "#"));
    assert_eq!(search(), json!([]));
}
