//! The HTTP client of `setup` and of the logs.

use std::time::Duration;

use ureq::tls::{RootCerts, TlsConfig};

/// It trusts the system's certificates, and so a site's own authority.
pub fn agent(timeout: Option<Duration>) -> ureq::Agent {
    let tls = TlsConfig::builder().root_certs(RootCerts::PlatformVerifier).build();
    ureq::Agent::config_builder().tls_config(tls).timeout_global(timeout).build().new_agent()
}
