//! Fetches a source by its URL, from the hosts that the operator lists and no others.

use std::collections::BTreeMap;
use std::fmt::Display;
use std::io::Write;
use std::time::Duration;

use percent_encoding::percent_decode_str;
use quire_engine::{Cause, Error, Limit, Source};
use reqwest::{Client, Response, header, redirect};
use url::Url;

use crate::buffer::Buffer;
use crate::memory::Purpose;
use crate::pace::Pace;
use crate::refusal::Refusal;
use crate::service::Service;
use crate::time_limit::within;

const MOST_REDIRECTS: usize = 5;
/// The longest that a host may be silent, before its answer or within it.
const ANSWERING_TIME: Duration = Duration::from_secs(30);
/// The largest file allowed, at about a megabyte a second.
const DOWNLOAD_TIME: Duration = Duration::from_secs(600);

pub(crate) struct Remote {
    url: Url,
    headers: BTreeMap<String, String>,
}

impl Remote {
    pub fn new(
        url: &str,
        headers: BTreeMap<String, String>,
        allowed_hosts: &[String],
    ) -> Result<Self, Refusal> {
        let url = Url::parse(url).map_err(|why| Refusal::option("url", why))?;
        check(&url, allowed_hosts).map_err(Refusal::unprocessable)?;
        Ok(Self { url, headers })
    }

    pub fn file_name(&self) -> String {
        let last = self.url.path().rsplit('/').find(|step| !step.is_empty());
        percent_decode_str(last.unwrap_or("file")).decode_utf8_lossy().into_owned()
    }

    pub async fn fetch(&self, service: &Service, limit: Duration) -> Result<Source, Error> {
        let fetched = within(limit.min(DOWNLOAD_TIME), self.download(service)).await;
        fetched.ok_or_else(|| unavailable("it takes too long"))?
    }

    async fn download(&self, service: &Service) -> Result<Source, Error> {
        let mut response = self.follow(&service.settings.allowed_hosts).await?;
        let mime = text_of(&response, header::CONTENT_TYPE).map(str::to_owned);

        let mut content = Buffer::new(service, Purpose::Request).map_err(unavailable)?;
        let mut pace = Pace::new(&service.memory, "download");
        loop {
            let piece = pace.wait(content.len() as u64, answer(response.chunk())).await;
            let piece = piece.ok_or_else(|| unavailable("it is slow, and the server is full"))?;
            let Some(piece) = piece? else { break };
            pace.count(piece.len());
            content.write_all(&piece).map_err(unavailable)?;
            let limits = &service.engine.configuration().limits;
            limits.enforce(Limit::FileBytes, content.len() as u64)?;
        }
        let bytes = content.into_bytes();
        Ok(Source { name: self.file_name(), mime, bytes, ..Source::default() })
    }

    async fn follow(&self, allowed_hosts: &[String]) -> Result<Response, Error> {
        let client = client().map_err(failed)?;
        let mut url = self.url.clone();
        for _ in 0..=MOST_REDIRECTS {
            let mut request = client.get(url.as_str());
            // They may be credentials, which are for the first host alone.
            for (name, value) in self.headers.iter().filter(|_| url.origin() == self.url.origin()) {
                request = request.header(name, value);
            }
            let response = answer(request.send()).await?.error_for_status().map_err(failed)?;
            if !response.status().is_redirection() {
                return Ok(response);
            }
            let target = text_of(&response, header::LOCATION).unwrap_or_default();
            url = url.join(target).map_err(unavailable)?;
            check(&url, allowed_hosts).map_err(unavailable)?;
        }
        Err(unavailable("it redirects too often"))
    }
}

fn check(url: &Url, allowed_hosts: &[String]) -> Result<(), String> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err("a source's URL must be http or https".to_owned());
    }
    let host = url.host_str().unwrap_or_default();
    let with_port = format!("{host}:{}", url.port_or_known_default().unwrap_or_default());
    let names_it = |listed: &String| {
        listed.eq_ignore_ascii_case(host) || listed.eq_ignore_ascii_case(&with_port)
    };
    if allowed_hosts.iter().any(names_it) {
        return Ok(());
    }
    Err(format!(
        "{with_port} is not among the hosts that this server fetches from; upload the file"
    ))
}

fn client() -> reqwest::Result<Client> {
    let agent = concat!("quire/", env!("CARGO_PKG_VERSION"));
    Client::builder().redirect(redirect::Policy::none()).user_agent(agent).build()
}

async fn answer<T>(awaited: impl Future<Output = reqwest::Result<T>>) -> Result<T, Error> {
    let answered = within(ANSWERING_TIME, awaited).await;
    answered.ok_or_else(|| unavailable("its host is silent"))?.map_err(failed)
}

/// The innermost error says what went wrong. The address is left out, since it may hold a secret.
fn failed(error: reqwest::Error) -> Error {
    let error = error.without_url();
    let outermost: &dyn std::error::Error = &error;
    let causes = std::iter::successors(Some(outermost), |error| error.source());
    unavailable(causes.last().unwrap_or(outermost))
}

fn text_of(response: &Response, name: header::HeaderName) -> Option<&str> {
    response.headers().get(name)?.to_str().ok()
}

fn unavailable(why: impl Display) -> Error {
    Error::new(Cause::Unavailable, format!("the source was not fetched: {why}"))
}
