//! The things that can be reached by more than one path.

use super::GLOBAL;

/// The global object's names for itself.
pub(super) const GLOBAL_OBJECT: [&str; 4] = ["globalThis", "window", "self", "global"];

/// The modules of Node that are a global, or a member of another module.
const MODULES: &[(&str, (&str, &str))] = &[
    ("assert/strict", ("assert", "strict")),
    ("console", (GLOBAL, "console")),
    ("dns/promises", ("dns", "promises")),
    ("fs/promises", ("fs", "promises")),
    ("path/posix", ("path", "posix")),
    ("path/win32", ("path", "win32")),
    ("process", (GLOBAL, "process")),
    ("readline/promises", ("readline", "promises")),
    ("stream/promises", ("stream", "promises")),
    ("timers/promises", ("timers", "promises")),
    ("util/types", ("util", "types")),
];

/// What the modules of Node export that is also a global of the same name.
const GLOBAL_EXPORTS: &[(&str, &str)] = &[
    ("buffer", "Blob Buffer File atob btoa"),
    (
        "perf_hooks",
        "PerformanceEntry PerformanceMark PerformanceMeasure PerformanceObserver PerformanceObserverEntryList \
         PerformanceResourceTiming performance",
    ),
    (
        "stream/web",
        "ByteLengthQueuingStrategy CompressionStream CountQueuingStrategy DecompressionStream \
         ReadableByteStreamController ReadableStream ReadableStreamBYOBReader ReadableStreamBYOBRequest \
         ReadableStreamDefaultController ReadableStreamDefaultReader TextDecoderStream TextEncoderStream \
         TransformStream TransformStreamDefaultController WritableStream WritableStreamDefaultController \
         WritableStreamDefaultWriter",
    ),
    ("timers", "clearImmediate clearInterval clearTimeout setImmediate setInterval setTimeout"),
    ("url", "URL URLSearchParams"),
    ("util", "TextDecoder TextEncoder"),
    ("worker_threads", "BroadcastChannel MessageChannel MessagePort"),
];

/// What `crypto` exports that is global under another name.
const CRYPTO_EXPORTS: [(&str, &str); 3] =
    [("webcrypto", "crypto"), ("subtle", "crypto.subtle"), ("getRandomValues", "crypto.getRandomValues")];

/// The standard types of which a program has one instance, and where that is.
const SINGLETONS: &[(&str, &str)] = &[
    ("CacheStorage", "caches"),
    ("Clipboard", "navigator.clipboard"),
    ("Console", "console"),
    ("CookieStore", "cookieStore"),
    ("CredentialsContainer", "navigator.credentials"),
    ("Crypto", "crypto"),
    ("CustomElementRegistry", "customElements"),
    ("DedicatedWorkerGlobalScope", ""),
    ("Document", "document"),
    ("Geolocation", "navigator.geolocation"),
    ("History", "history"),
    ("IDBFactory", "indexedDB"),
    ("Location", "location"),
    ("LockManager", "navigator.locks"),
    ("MediaDevices", "navigator.mediaDevices"),
    ("Navigator", "navigator"),
    ("NodeJS.Process", "process"),
    ("Performance", "performance"),
    ("Permissions", "navigator.permissions"),
    ("Screen", "screen"),
    ("ServiceWorkerContainer", "navigator.serviceWorker"),
    ("ServiceWorkerGlobalScope", ""),
    ("SharedWorkerGlobalScope", ""),
    ("SpeechSynthesis", "speechSynthesis"),
    ("StorageManager", "navigator.storage"),
    ("SubtleCrypto", "crypto.subtle"),
    ("Window", ""),
    ("WorkerGlobalScope", ""),
];

/// The folders that hold a module for each function of a package, and that package.
const FUNCTION_FOLDERS: &[(&str, &str)] = &[
    ("@mui/icons-material", "@mui/icons-material"),
    ("async", "async"),
    ("date-fns", "date-fns"),
    ("date-fns/fp", "date-fns/fp"),
    ("lodash", "lodash"),
    ("lodash-es", "lodash-es"),
    ("lodash/fp", "lodash/fp"),
    ("ramda/es", "ramda"),
    ("ramda/src", "ramda"),
    ("semver/functions", "semver"),
    ("underscore/modules", "underscore"),
    ("validator/lib", "validator"),
];
/// The modules in those folders that are no single function.
const COLLECTIONS: &str = "array collection constants core date fp function index lang locale lodash math number object seq string util";

/// The package and the path of a module that is a global, or is a member of its package.
pub(super) fn of_module(specifier: &str) -> Option<(&'static str, &str)> {
    find(MODULES, specifier).or_else(|| {
        let (folder, name) = specifier.trim_end_matches(".js").rsplit_once('/')?;
        let is_function = !name.contains(['.', '-']) && !is_among(name, COLLECTIONS);
        Some((find(FUNCTION_FOLDERS, folder).filter(|_| is_function)?, name))
    })
}

/// The path of the global that an export of one of Node's modules is.
pub(super) fn of_export<'a>(module: &str, name: &'a str) -> Option<&'a str> {
    match module {
        "crypto" => find(&CRYPTO_EXPORTS, name),
        _ => find(GLOBAL_EXPORTS, module).filter(|names| is_among(name, names)).map(|_| name),
    }
}

/// The path of the one instance of a global type.
pub(super) fn of_instance(ty: &str) -> Option<&'static str> {
    find(SINGLETONS, ty)
}

/// The other packages and paths by which a path is reached, without `node:`.
pub(super) fn others(package: &str, path: &str) -> Vec<(String, String)> {
    let below = |outer: &str| match path.strip_prefix(outer)? {
        "" => Some("default"),
        rest => rest.strip_prefix('.'),
    };
    let first = path.split('.').next().unwrap_or_default();
    let mut others = Vec::new();
    for &(module, (_, outer)) in MODULES.iter().filter(|(_, (home, _))| *home == package) {
        others.extend(below(outer).map(|rest| (module.to_owned(), rest.to_owned())));
    }
    for (folder, _) in FUNCTION_FOLDERS.iter().filter(|(_, home)| *home == package && !first.is_empty()) {
        others.extend(below(first).map(|rest| (format!("{folder}/{first}"), rest.to_owned())));
    }
    if package == GLOBAL {
        let modules = GLOBAL_EXPORTS.iter().filter(|(_, names)| is_among(first, names));
        others.extend(modules.map(|&(module, _)| (module.to_owned(), path.to_owned())));
        for (export, outer) in CRYPTO_EXPORTS.into_iter().filter(|(_, outer)| below(outer).is_some()) {
            others.push(("crypto".to_owned(), format!("{export}{}", &path[outer.len()..])));
        }
        for (ty, outer) in SINGLETONS.iter().filter(|(_, outer)| !outer.is_empty() && *outer != path) {
            others.extend(below(outer).map(|rest| (GLOBAL.to_owned(), format!("{ty}.{rest}"))));
        }
    }
    others
}

fn find<T: Copy>(table: &[(&str, T)], key: &str) -> Option<T> {
    table.iter().find(|(known, _)| *known == key).map(|(_, value)| *value)
}

fn is_among(name: &str, names: &str) -> bool {
    names.split(' ').any(|known| known == name)
}
