//! The HTTP client of `setup` and of the logs.

use std::time::Duration;

use reqwest::blocking::Client;

/// A client for `url` that gives up on a host which is silent for `silence`. It trusts the system's
/// certificates, and so a site's own authority.
pub fn client(url: &str, silence: Duration) -> reqwest::Result<Client> {
    let agent = concat!("quire/", env!("CARGO_PKG_VERSION"));
    let mut builder = Client::builder().timeout(silence).user_agent(agent);
    // Plain HTTP is for hosts nearby, which a proxy to the internet cannot reach.
    if url.starts_with("http://") {
        builder = builder.no_proxy();
    }
    builder.build()
}
