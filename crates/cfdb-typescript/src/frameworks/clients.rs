//! What sends requests.

pub(crate) struct Client {
    pub package: &'static str,
    /// The names under which the package has the client; `""` is the package itself.
    pub names: &'static [&'static str],
    /// The functions that make a client with other defaults.
    pub factories: &'static [&'static str],
    /// The options that hold what is put before each path.
    pub bases: &'static [&'static str],
    /// The method of a plain call whose options name none; `""` if the client cannot be called.
    pub method: &'static str,
}

const FETCH: Client = Client { package: "", names: &[""], factories: &[], bases: &[], method: "GET" };
const OFETCH: Client = Client {
    package: "ofetch",
    names: &["ofetch", "$fetch", "useFetch", "useLazyFetch"],
    factories: &["create"],
    bases: &["baseURL"],
    method: "GET",
};

/// Each also has `request`, and a function for each HTTP method.
pub(crate) const CLIENTS: &[Client] = &[
    Client { package: "globalThis", names: &["fetch", "EventSource"], ..FETCH },
    Client {
        package: "globalThis",
        names: &["navigator.sendBeacon", "Navigator.sendBeacon"],
        method: "POST",
        ..FETCH
    },
    Client { package: "node-fetch", ..FETCH },
    Client { package: "cross-fetch", names: &["", "fetch"], ..FETCH },
    Client { package: "undici", names: &["fetch", "request"], ..FETCH },
    Client { package: "swr", ..FETCH },
    Client { package: "superagent", method: "", ..FETCH },
    Client {
        package: "axios",
        names: &["", "AxiosInstance"],
        factories: &["create"],
        bases: &["baseURL"],
        ..FETCH
    },
    Client {
        package: "ky",
        names: &["", "KyInstance"],
        factories: &["create", "extend"],
        bases: &["prefixUrl", "prefix"],
        ..FETCH
    },
    Client {
        package: "got",
        names: &["", "got", "Got"],
        factories: &["extend"],
        bases: &["prefixUrl"],
        ..FETCH
    },
    Client { package: "openapi-fetch", factories: &[""], bases: &["baseUrl"], method: "", ..FETCH },
    Client { package: "@angular/common/http", names: &["HttpClient"], method: "", ..FETCH },
    Client { package: "@nestjs/axios", names: &["HttpService"], method: "", ..FETCH },
    Client { package: "@vueuse/core", names: &["useFetch"], ..FETCH },
    OFETCH,
    // Nuxt has these as globals, and under several specifiers.
    Client { package: "globalThis", ..OFETCH },
    Client { package: "#imports", ..OFETCH },
    Client { package: "#app", ..OFETCH },
    Client { package: "nuxt/app", ..OFETCH },
];

/// The calls by which a tRPC client runs the procedure that the names before them spell.
pub(crate) const RPC_CALLS: &[&str] = &[
    "query",
    "mutate",
    "subscribe",
    "useQuery",
    "useMutation",
    "useSubscription",
    "useInfiniteQuery",
    "useSuspenseQuery",
    "useSuspenseInfiniteQuery",
    "queryOptions",
    "infiniteQueryOptions",
    "mutationOptions",
    "subscriptionOptions",
    "prefetch",
];

/// Functions and classes of packages whose result, as a URL or a function, is their first argument.
pub(crate) const PASSING_FUNCTIONS: &[(&str, &[&str])] =
    &[("globalThis", &["URL", "String", "encodeURI", "Object.freeze"]), ("react", &["useCallback"])];
