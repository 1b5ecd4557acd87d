//! The types that the commonest standard functions return, and the properties that hold text.
//!
//! The index of names has no types. In these lists a bare name is a member of any standard class that has it.

use super::{Extern, GLOBAL};

/// What a standard function returns.
#[derive(Clone, Copy)]
pub(crate) enum Returned {
    Text,
    Number,
    /// An instance of a global class.
    Instance(&'static str),
    ArrayOf(&'static Returned),
    PromiseOf(&'static Returned),
    /// An instance of a class in the function's own module.
    Own(&'static str),
    /// Something that has no known members.
    Any,
}

const ELEMENT: Returned = Returned::Instance("HTMLElement");

const RESULTS: &[(Returned, &str)] = &[
    (
        Returned::Text,
        "String String.at String.charAt String.concat String.fromCharCode String.fromCodePoint String.normalize \
         String.padEnd String.padStart String.repeat String.replaceAll String.substr String.substring \
         String.toLocaleLowerCase String.toLocaleUpperCase String.trimEnd String.trimStart JSON.stringify \
         Headers.get URLSearchParams.get Storage.getItem localStorage.getItem sessionStorage.getItem \
         DataTransfer.getData TextDecoder.decode URL.createObjectURL atob btoa basename dirname extname \
         decodeURI decodeURIComponent encodeURI encodeURIComponent getAttribute getPropertyValue randomUUID toDataURL \
         toDateString toFixed toISOString toLocaleDateString toLocaleString toLocaleTimeString toPrecision toString \
         toUTCString serializeToString path:join path:normalize path:relative path:resolve process.cwd fileURLToPath \
         Intl.NumberFormat.format Intl.DateTimeFormat.format",
    ),
    (
        Returned::Number,
        "Number parseFloat parseInt Math.abs Math.ceil Math.floor Math.max Math.min Math.pow Math.round charCodeAt \
         codePointAt getDate getDay getFullYear getHours getMinutes getMonth getSeconds getTime",
    ),
    (
        Returned::ArrayOf(&Returned::Text),
        "String.match RegExp.exec URLSearchParams.getAll Object.getOwnPropertyNames fs:readdirSync",
    ),
    (Returned::ArrayOf(&Returned::ArrayOf(&Returned::Text)), "String.matchAll"),
    (ELEMENT, "closest createElement elementFromPoint getElementById querySelector"),
    (Returned::ArrayOf(&ELEMENT), "Element.getElementsByTagName"),
    (Returned::Instance("NodeList"), "querySelectorAll"),
    (Returned::Instance("DOMRect"), "getBoundingClientRect"),
    (Returned::Instance("CSSStyleDeclaration"), "getComputedStyle"),
    (Returned::Instance("Selection"), "getSelection"),
    (Returned::Instance("Range"), "createRange getRangeAt"),
    (Returned::Instance("MediaQueryList"), "matchMedia"),
    (Returned::Instance("Document"), "parseFromString"),
    (Returned::Instance("CanvasRenderingContext2D"), "HTMLCanvasElement.getContext"),
    (
        Returned::Instance("Buffer"),
        "Buffer.alloc Buffer.concat Buffer.from Buffer.subarray crypto:randomBytes",
    ),
    (Returned::Own("Hash"), "crypto:createHash crypto:Hash.update"),
    (Returned::Own("Hmac"), "crypto:createHmac crypto:Hmac.update"),
    (Returned::Own("ReadStream"), "fs:createReadStream"),
    (Returned::Own("WriteStream"), "fs:createWriteStream"),
    (Returned::Own("Stats"), "fs:statSync fs:lstatSync"),
    (
        Returned::PromiseOf(&Returned::Text),
        "Blob.text Request.text Response.text navigator.clipboard.readText",
    ),
    (Returned::PromiseOf(&Returned::Instance("Blob")), "Response.blob"),
    (
        Returned::PromiseOf(&Returned::Any),
        "Promise.allSettled Promise.any Promise.race Promise.reject Request.json Response.arrayBuffer \
         navigator.clipboard.writeText",
    ),
];

const TEXT_PROPERTIES: &str = "Blob.type Error.message Error.name Error.stack File.name HTMLInputElement.value \
    HTMLTextAreaElement.value KeyboardEvent.code KeyboardEvent.key Request.method Request.url Response.url URL.host \
    URL.search location.host location.search document.cookie document.title hash hostname href innerHTML innerText \
    navigator.language navigator.platform nodeName nodeValue origin outerHTML pathname protocol tagName textContent \
    userAgent";

/// The classes of the elements that have members which others lack, by their tags.
const ELEMENTS: [(&str, &str); 7] = [
    ("a", "HTMLAnchorElement"),
    ("canvas", "HTMLCanvasElement"),
    ("form", "HTMLFormElement"),
    ("img", "HTMLImageElement"),
    ("input", "HTMLInputElement"),
    ("textarea", "HTMLTextAreaElement"),
    ("video", "HTMLVideoElement"),
];

impl Extern {
    /// What it returns, if it is a standard function. `first` is its first argument, if that is a string.
    pub fn returned(&self, first: Option<&str>) -> Option<Returned> {
        if !self.is_known() {
            return None;
        }
        let element = ELEMENTS.iter().find(|(tag, _)| self.name() == "createElement" && Some(*tag) == first);
        let listed = || RESULTS.iter().find(|(_, names)| self.is_among(names)).map(|(returned, _)| *returned);
        element.map(|(_, class)| Returned::Instance(class)).or_else(listed)
    }

    /// Whether it is a standard property that holds a string.
    pub fn holds_text(&self) -> bool {
        let is_variable = self.path.strip_prefix("process.env.").is_some_and(|name| !name.contains('.'));
        (self.package == GLOBAL && is_variable)
            || (self.package == GLOBAL
                && self.path.contains('.')
                && self.is_among(TEXT_PROPERTIES)
                && self.is_known())
    }

    fn is_among(&self, names: &str) -> bool {
        let (package, path, own) = (self.package.as_str(), self.path.as_str(), self.name());
        let is_member = own.starts_with(char::is_lowercase);
        names.split(' ').any(|name| {
            name == path
                || (is_member && name == own)
                || name.strip_prefix(package).and_then(|rest| rest.strip_prefix(':')) == Some(path)
        })
    }
}
