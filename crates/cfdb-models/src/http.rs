//! What all requests have in common.

use std::sync::Arc;
use std::time::Duration;

use cfdb_core::{Error, ErrorKind, Result};
use ureq::config::ConfigBuilder;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::typestate::AgentScope;

use crate::variable;

/// Settings that trust the system's certificates and follow its proxy variables.
#[expect(
    deprecated,
    reason = "ring lacks post-quantum key exchange, but builds in seconds where aws-lc takes minutes"
)]
pub(crate) fn config() -> ConfigBuilder<AgentScope> {
    let tls = TlsConfig::builder()
        .root_certs(RootCerts::PlatformVerifier)
        .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
    ureq::Agent::config_builder()
        .tls_config(tls.build())
        .user_agent(concat!("cfdb/", env!("CARGO_PKG_VERSION")))
}

/// The time that an environment variable gives in seconds.
pub(crate) fn timeout(name: &str, default: Duration) -> Result<Duration> {
    /// A far longer one would overflow the clock.
    const LONGEST: f64 = 86_400.0;
    let Some(text) = variable(name) else { return Ok(default) };
    let seconds = text.parse::<f64>().ok().filter(|seconds| *seconds > 0.0);
    seconds.map(|seconds| Duration::from_secs_f64(seconds.min(LONGEST))).ok_or_else(|| {
        Error::new(ErrorKind::Usage, format!("{name} is a positive number of seconds, not `{text}`"))
    })
}
