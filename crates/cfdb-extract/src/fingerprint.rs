//! Hashes of code that do not depend on its spacing or its comments.

/// Collects tokens for `Item.signature_hash`, `body_hash`, `shape_hash` and `token_count`.
///
/// ```
/// let [a, b] = ["a", "b"].map(|name| {
///     let mut code = cfdb_extract::Fingerprint::default();
///     code.mark("return");
///     code.name(name);
///     code
/// });
/// assert!(a.hash() != b.hash() && a.shape_hash() == b.shape_hash());
/// ```
#[derive(Default)]
pub struct Fingerprint {
    exact: Vec<u8>,
    /// The same with each name and each literal as a placeholder.
    shape: Vec<u8>,
    token_count: u32,
}

impl Fingerprint {
    pub fn name(&mut self, name: &str) {
        self.token(name, "x", 0xff);
    }

    pub fn literal(&mut self, text: &str) {
        self.token(text, "\"", 0xfe);
    }

    /// A keyword or punctuation.
    pub fn mark(&mut self, mark: &str) {
        self.token(mark, mark, 0xff);
    }

    /// What has meaning but is no token, such as the end of a statement or an indent.
    pub fn boundary(&mut self, kind: u8) {
        self.exact.extend([0xfd, kind]);
        self.shape.extend([0xfd, kind]);
    }

    pub fn hash(&self) -> String {
        blake3::hash(&self.exact).to_hex()[..32].to_owned()
    }

    pub fn shape_hash(&self) -> String {
        blake3::hash(&self.shape).to_hex()[..32].to_owned()
    }

    pub fn token_count(&self) -> u32 {
        self.token_count
    }

    /// `end` occurs in no UTF-8 text.
    fn token(&mut self, exact: &str, shape: &str, end: u8) {
        self.token_count += 1;
        self.exact.extend_from_slice(exact.as_bytes());
        self.exact.push(end);
        self.shape.extend_from_slice(shape.as_bytes());
        self.shape.push(0xff);
    }
}
