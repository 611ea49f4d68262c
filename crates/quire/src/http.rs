//! The HTTP client of `setup` and of the logs.

use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

/// The longest wait for a connection, and then for a reply to begin.
const SILENCE_TIMEOUT: Duration = Duration::from_secs(20);

/// A client for `url`, whose requests may take `timeout` in all. It trusts the system's certificates,
/// and so a site's own authority.
pub fn agent(url: &str, timeout: Duration) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    let mut config = ureq::Agent::config_builder()
        .tls_config(tls)
        .timeout_global(Some(timeout))
        .timeout_connect(Some(SILENCE_TIMEOUT))
        .timeout_recv_response(Some(SILENCE_TIMEOUT));
    // The library would use `HTTPS_PROXY` whatever the scheme, and plain HTTP is for hosts nearby.
    if url.starts_with("http://") {
        config = config.proxy(None);
    }
    config.build().new_agent()
}
