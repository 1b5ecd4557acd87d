//! The modules and the names that a framework provides by itself.

use super::AutoImports;
use crate::component::Framework;

/// A module, and those of its names that need no import.
type Preset = (&'static str, &'static str);

const VUE_MACROS: Preset =
    ("vue", "defineEmits defineExpose defineModel defineOptions defineProps defineSlots withDefaults");
const SVELTE_RUNES: Preset =
    ("svelte", "$$props $$restProps $$slots $bindable $derived $effect $host $inspect $props $state");
const ASTRO_GLOBALS: Preset = ("astro", "Astro Fragment");

/// The components that Vue's templates have, if the package is there.
pub(crate) const VUE_TAGS: &[Preset] = &[
    ("vue", "KeepAlive Suspense Teleport Transition TransitionGroup"),
    ("vue-router", "RouterLink RouterView"),
    ("vue-i18n", "I18nD I18nN I18nT"),
];
/// The members of the instance that Vue's templates have, if the package is there.
pub(crate) const VUE_INSTANCE: &[Preset] = &[
    (
        "vue",
        "$attrs $data $el $emit $forceUpdate $nextTick $options $parent $props $refs $root $slots $watch",
    ),
    ("vue-router", "$route $router"),
    ("vue-i18n", "$d $i18n $n $rt $t $tc $te $tm"),
];

const NUXT_APP: &[Preset] = &[
    (
        "vue",
        "Component ComponentPublicInstance ComputedRef DirectiveBinding ExtractDefaultPropTypes ExtractPropTypes \
         ExtractPublicPropTypes InjectionKey MaybeRef MaybeRefOrGetter PropType Ref VNode WritableComputedRef computed \
         customRef defineAsyncComponent defineComponent effect effectScope getCurrentInstance getCurrentScope h \
         hasInjectionContext inject isProxy isReactive isReadonly isRef isShallow markRaw mergeModels nextTick \
         onActivated onBeforeMount onBeforeUnmount onBeforeUpdate onDeactivated onErrorCaptured onMounted \
         onRenderTracked onRenderTriggered onScopeDispose onServerPrefetch onUnmounted onUpdated onWatcherCleanup \
         provide proxyRefs reactive readonly ref resolveComponent shallowReactive shallowReadonly shallowRef toRaw \
         toRef toRefs toValue triggerRef unref useAttrs useCssModule useCssVars useId useModel useShadowRoot useSlots \
         useTemplateRef useTransitionState watch watchEffect watchPostEffect watchSyncEffect withCtx withDirectives \
         withKeys withMemo withModifiers withScopeId",
    ),
    (
        "nuxt/app",
        "abortNavigation addRouteMiddleware callOnce clearError clearNuxtData clearNuxtState createError \
         defineAppConfig defineNuxtComponent defineNuxtLink defineNuxtPlugin defineNuxtRouteMiddleware definePageMeta \
         definePayloadPlugin definePayloadReducer definePayloadReviver defineRouteRules getAppManifest getRouteRules \
         injectHead isNuxtError isPrerendered loadPayload navigateTo onBeforeRouteLeave onBeforeRouteUpdate \
         onNuxtReady onPrehydrate prefetchComponents preloadComponents preloadPayload preloadRouteComponents \
         prerenderRoutes refreshCookie refreshNuxtData reloadNuxtApp setPageLayout setResponseStatus showError \
         tryUseNuxtApp updateAppConfig useAppConfig useAsyncData useCookie useError useFetch useHead useHeadSafe \
         useHydration useLazyAsyncData useLazyFetch useLink useLoadingIndicator useNuxtApp useNuxtData usePreviewMode \
         useRequestEvent useRequestFetch useRequestHeader useRequestHeaders useRequestURL useResponseHeader useRoute \
         useRouteAnnouncer useRouter useRuntimeConfig useRuntimeHook useSeoMeta useServerHead useServerHeadSafe \
         useServerSeoMeta useState",
    ),
    ("nuxt/config", "defineNuxtConfig"),
    ("ofetch", "$fetch"),
];
const NUXT_TAGS: &[Preset] = &[(
    "nuxt",
    "Base Body ClientOnly DevOnly Head Html Link Meta NoScript NuxtClientFallback NuxtErrorBoundary NuxtImg NuxtIsland \
     NuxtLayout NuxtLink NuxtLoadingIndicator NuxtPage NuxtPicture NuxtRouteAnnouncer NuxtTime NuxtWelcome \
     ServerPlaceholder Style Title",
)];
const NUXT_SERVER: &[Preset] = &[
    (
        "h3",
        "EventHandler EventHandlerRequest H3Error H3Event appendHeader appendResponseHeader appendResponseHeaders \
         assertMethod clearSession createError createEventStream defineEventHandler defineLazyEventHandler \
         defineRequestMiddleware defineResponseMiddleware defineWebSocketHandler deleteCookie eventHandler \
         fromNodeMiddleware getCookie getHeader getHeaders getMethod getQuery getRequestHeader getRequestHeaders \
         getRequestHost getRequestIP getRequestProtocol getRequestURL getResponseHeader getResponseStatus \
         getRouterParam getRouterParams getSession getValidatedQuery getValidatedRouterParams handleCors isError \
         isMethod lazyEventHandler parseCookies proxyRequest readBody readFormData readMultipartFormData readRawBody \
         readValidatedBody send sendError sendNoContent sendProxy sendRedirect sendStream setCookie setHeader \
         setHeaders setResponseHeader setResponseHeaders setResponseStatus toWebRequest updateSession useSession",
    ),
    (
        "nitropack/runtime",
        "cachedEventHandler cachedFunction defineCachedEventHandler defineCachedFunction defineNitroErrorHandler \
         defineNitroPlugin defineRenderHandler defineRouteMeta defineTask getRouteRules nitroPlugin runTask \
         useAppConfig useDatabase useEvent useNitroApp useRuntimeConfig useStorage",
    ),
    ("ofetch", "$fetch"),
];
/// What Nuxt's modules add, by the module. With no names, it is whatever the installed package exports.
const NUXT_MODULES: &[(&str, Preset)] = &[
    ("@pinia/nuxt", ("pinia", "acceptHMRUpdate defineStore storeToRefs")),
    ("@nuxtjs/i18n", ("vue-i18n", "useI18n")),
    (
        "@nuxtjs/i18n",
        (
            "@nuxtjs/i18n",
            "defineI18nConfig defineI18nLocale defineI18nRoute useBrowserLocale useCookieLocale useLocaleHead \
             useLocalePath useLocaleRoute useRouteBaseName useSetI18nParams useSwitchLocalePath",
        ),
    ),
    ("@nuxtjs/color-mode", ("@nuxtjs/color-mode", "useColorMode")),
    ("@vueuse/nuxt", ("@vueuse/core", "")),
    ("@vueuse/nuxt", ("@vueuse/math", "")),
];

/// The module of a name that the compiler of a file provides.
pub(crate) fn compiler_module(path: &str, name: &str) -> Option<&'static str> {
    let preset = match Framework::of(path) {
        Some(Framework::Vue) => VUE_MACROS,
        Some(Framework::Astro) => ASTRO_GLOBALS,
        _ if name.starts_with('$')
            && path.rsplit('/').next()?.split('.').skip(1).any(|it| it == "svelte") =>
        {
            SVELTE_RUNES
        }
        _ => return None,
    };
    module_among(&[preset], name)
}

pub(crate) fn module_among(presets: &[Preset], name: &str) -> Option<&'static str> {
    presets.iter().find(|(_, names)| names.split(' ').any(|listed| listed == name)).map(|(module, _)| *module)
}

/// Whether a specifier names one of SvelteKit's own modules.
pub(crate) fn is_framework_module(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("$app" | "$env" | "$service-worker"))
}

/// Whether a specifier names one of Nuxt's own modules.
pub(crate) fn is_nuxt_module(specifier: &str) -> bool {
    matches!(specifier.split('/').next(), Some("#app" | "#imports" | "#components"))
}

impl AutoImports {
    /// The module from which Nuxt, or a module of it, imports a name or a tag.
    pub fn module_of(&self, name: &str, is_tag: bool) -> Option<&'static str> {
        match () {
            () if is_tag => module_among(NUXT_TAGS, name),
            () if self.is_server => module_among(NUXT_SERVER, name),
            () => {
                module_among(NUXT_APP, name).or_else(|| self.added().find_map(|it| module_among(&[it], name)))
            }
        }
    }

    /// The packages of which all exports are imported.
    pub fn whole_modules(&self) -> Vec<&'static str> {
        let added = self.added().filter(|(_, names)| names.is_empty()).map(|(module, _)| module);
        if self.is_server { vec!["h3"] } else { added.collect() }
    }

    pub fn is_for(&self, path: &str) -> bool {
        super::is_inside(path, &self.folder)
    }

    fn added(&self) -> impl Iterator<Item = Preset> {
        let loaded =
            NUXT_MODULES.iter().filter(|(module, _)| self.modules.iter().any(|loaded| loaded == module));
        loaded.map(|(_, preset)| *preset)
    }
}
