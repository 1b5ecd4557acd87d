//! Fetching a model by its name.

use super::mock::{Mock, Request, SILENCE, reply};
use super::{cfdb, configure, shop};
use crate::support::files_below;

const COMMIT: &str = "0123456789abcdef0123456789abcdef01234567";
const ENRICH: [&str; 2] = ["enrich", "embeddings"];

fn serve(request: &Request, model_type: &str) -> String {
    if request.head.contains("model.safetensors") {
        return reply(302, "location: /weights\r\n", "");
    }
    if request.head.starts_with("head ") {
        return reply(200, &format!("x-repo-commit: {COMMIT}\r\n"), "");
    }
    reply(200, "", &format!("{{\"model_type\": \"{model_type}\"}}"))
}

#[test]
fn a_model_is_fetched_once_and_never_while_offline() {
    let (shop, hub) = (shop("embeddings = 'acme/tiny'"), Mock::start(|request, _| serve(request, "bert")));
    let at_hub = [("HF_ENDPOINT", hub.url.as_str()), ("HF_TOKEN", "secret")];
    cfdb(&shop, &at_hub, &["run", "hsb-semantic", "--offline"]).exits(2).says("--offline forbids fetching");
    cfdb(&shop, &[at_hub[0], ("HF_HUB_OFFLINE", "1")], &ENRICH).exits(2).says("HF_HUB_OFFLINE forbids");
    cfdb(&shop, &at_hub, &["run", "search", "--param=text=order", "--offline"])
        .exits(0)
        .says("words_only")
        .says("orderSum");
    for unrelated in
        [&["run", "hsb-similar"][..], &["enrich"], &["query", "MATCH (n) WHERE n.score > 0 RETURN n"]]
    {
        cfdb(&shop, &at_hub, unrelated).exits(0).omits("rests_on_model");
    }
    assert!(hub.requests().is_empty());

    cfdb(&shop, &at_hub, &ENRICH).exits(0);
    let requests = hub.requests();
    assert!(requests[0].head.starts_with("head /acme/tiny/resolve/main/config.json"), "{requests:?}");
    assert!(requests[0].head.contains("authorization: bearer secret"));
    assert!(
        shop.read(&format!("../hf/hub/models--acme--tiny/snapshots/{COMMIT}/model.safetensors"))
            .contains("bert")
    );
    assert_eq!(shop.read("../hf/hub/models--acme--tiny/refs/main"), COMMIT);

    shop.shell("rm -r .cfdb/db && mv ../hf/hub ../elsewhere").exits(0);
    for flags in [&[][..], &["--offline"]] {
        let args = [&["run", "hsb-semantic"], flags].concat();
        cfdb(&shop, &[at_hub[0], ("HF_HUB_CACHE", "../elsewhere")], &args).exits(0).says("orderSum");
    }
    assert!(hub.requests().is_empty());
}

#[test]
fn a_download_that_fails_says_why_and_leaves_no_part_of_a_file() {
    let cut = "HTTP/1.1 200 X\r\ncontent-length: 999\r\n\r\nhalf".to_owned();
    let shop = shop("embeddings = 'acme/tiny'");
    for (weights, cause) in
        [(cut, "try again"), (SILENCE.to_owned(), "timeout"), (reply(404, "", ""), "check the name")]
    {
        let hub = Mock::start(
            move |it, _| if it.head.contains("/weights") { weights.clone() } else { serve(it, "bert") },
        );
        let variables = [("HF_ENDPOINT", hub.url.as_str()), ("HF_HUB_DOWNLOAD_TIMEOUT", "2")];
        cfdb(&shop, &variables, &ENRICH)
            .exits(2)
            .says("model.safetensors of the model `acme/tiny`")
            .says(cause);
        assert_eq!(files_below(&shop.root.join("../hf")).len(), 2);
    }

    let hub = Mock::start(|request, _| serve(request, "llama"));
    let at_hub = [("HF_ENDPOINT", hub.url.as_str())];
    cfdb(&shop, &at_hub, &ENRICH).exits(2).says("config.toml:2").says("of type `llama`");
    assert_eq!(hub.requests().len(), 2);
    for (name, fault) in [
        ("./absent", "neither a folder"),
        ("a/../b", "neither a folder"),
        ("src", "has no config.json"),
        (" ", "is empty"),
    ] {
        configure(&shop, &format!("embeddings = '{name}'"));
        cfdb(&shop, &at_hub, &ENRICH).exits(2).says("config.toml:2").says(fault);
    }
    assert!(hub.requests().is_empty());
}
