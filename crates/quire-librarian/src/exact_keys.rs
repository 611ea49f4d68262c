//! Puts [true keys](crate::keys) into requests, and paths into the listings that come back.
//!
//! Without this, `object_store` refuses a whole listing for one key that no path can hold.

use std::sync::{Arc, Mutex, OnceLock};

use async_trait::async_trait;
use object_store::ClientOptions;
use object_store::aws::{AwsAuthorizer, AwsCredentialProvider};
use object_store::client::{
    HttpClient, HttpConnector, HttpError, HttpRequest, HttpResponse, HttpService,
};
use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use quick_xml::escape::{escape, unescape};
use reqwest::Url;
use reqwest::header::AUTHORIZATION;

use crate::keys;
use crate::signing::Sha256Signing;
use crate::transport::{FINAL, Transport};

type AnyError = Box<dyn std::error::Error + Send + Sync>;

/// What a signature wants encoded in a URL's path.
const ENCODED: &AsciiSet =
    &NON_ALPHANUMERIC.remove(b'-').remove(b'.').remove(b'_').remove(b'~').remove(b'/');
const PAYLOAD_HASH: &str = "x-amz-content-sha256";
/// Of a request to S3 Express, whose session's secret only `object_store` has.
const SESSION_TOKEN: &str = "x-amz-s3session-token";

/// What it takes to sign a request that has been changed.
#[derive(Debug)]
pub(crate) struct Identity {
    pub credentials: AwsCredentialProvider,
    pub region: String,
}

/// Holds the identity of the last client that it made, which is the bucket's own. The earlier ones
/// fetch credentials, and would never be freed if they held those too.
#[derive(Clone, Debug, Default)]
pub(crate) struct Connector(Arc<Mutex<Arc<OnceLock<Identity>>>>);

impl Connector {
    /// The credentials are known only once the bucket's client has been built.
    pub fn identify(&self, identity: Identity) {
        self.0.lock().expect("no holder panics").get_or_init(|| identity);
    }
}

impl HttpConnector for Connector {
    fn connect(&self, options: &ClientOptions) -> object_store::Result<HttpClient> {
        let identity = Arc::default();
        *self.0.lock().expect("no holder panics") = Arc::clone(&identity);
        Ok(HttpClient::new(ExactKeys { transport: Transport::new(options)?, identity }))
    }
}

#[derive(Debug)]
struct ExactKeys {
    transport: Transport,
    identity: Arc<OnceLock<Identity>>,
}

#[async_trait]
impl HttpService for ExactKeys {
    async fn call(&self, mut request: HttpRequest) -> Result<HttpResponse, HttpError> {
        let refused = |why: AnyError| HttpError::new_boxed(FINAL, why);
        let url = Url::parse(&request.uri().to_string()).map_err(|error| refused(error.into()))?;
        let is_listing = url.query_pairs().any(|(name, _)| name == "list-type");
        let exact = if is_listing { listing_url(&url) } else { file_url(&url).map_err(refused)? };
        if exact != url && !request.headers().contains_key(SESSION_TOKEN) {
            self.readdress(&mut request, &exact).await.map_err(refused)?;
        }
        let reply = self.transport.call(request).await?;
        if !is_listing || !reply.status().is_success() {
            return Ok(reply);
        }
        let (head, body) = reply.into_parts();
        let listing = with_paths(&String::from_utf8_lossy(&body.bytes().await?));
        Ok(HttpResponse::from_parts(head, listing.map_err(refused)?.into()))
    }
}

impl ExactKeys {
    async fn readdress(&self, request: &mut HttpRequest, url: &Url) -> Result<(), AnyError> {
        *request.uri_mut() = url.as_str().parse()?;
        // A public bucket is asked without a signature.
        if !request.headers().contains_key(AUTHORIZATION) {
            return Ok(());
        }
        let Identity { credentials, region } = self.identity.get().ok_or("no credentials")?;
        let credential = credentials.get_credential().await?;
        let hash = request.headers().get(PAYLOAD_HASH).and_then(|hash| hex::decode(hash).ok());
        let authorizer = AwsAuthorizer::new(&credential, "s3", region)
            .with_crypto(&Sha256Signing)
            .with_sign_payload(hash.is_some());
        Ok(authorizer.try_authorize(request, hash.as_deref())?)
    }
}

/// Asks for the keys to be URL-encoded, since XML cannot hold most control characters.
fn listing_url(url: &Url) -> Url {
    let pairs = url.query_pairs().map(|(name, value)| {
        let value = if name == "prefix" { keys::to_key(&value).into() } else { value };
        (name, value)
    });
    let mut exact = url.clone();
    exact.query_pairs_mut().clear().append_pair("encoding-type", "url").extend_pairs(pairs);
    exact
}

fn file_url(url: &Url) -> Result<Url, AnyError> {
    let mut exact = url.clone();
    let path = percent_decode_str(url.path()).decode_utf8_lossy();
    if !keys::is_plain(&path) {
        let key = keys::to_key(&path);
        if key.split('/').any(|segment| matches!(segment, "." | "..")) {
            return Err("a URL cannot name a key that has . or .. between slashes".into());
        }
        exact.set_path(&utf8_percent_encode(&key, ENCODED).to_string());
    }
    Ok(exact)
}

/// The listing with a path in place of each key and each folder.
fn with_paths(listing: &str) -> Result<String, AnyError> {
    // A service that does not encode keys leaves this out.
    let is_encoded = listing.contains("<EncodingType>url</EncodingType>");
    let key_in = |xml: &str| -> Result<String, AnyError> {
        let key = unescape(xml)?;
        if !is_encoded {
            return Ok(key.into());
        }
        Ok(percent_decode_str(&key.replace('+', " ")).decode_utf8_lossy().into())
    };
    let listing = replace_texts(listing, "Key", |xml| Ok(keys::to_path(&key_in(xml)?).into()))?;
    replace_texts(&listing, "Prefix", |xml| {
        let folder = key_in(xml)?;
        Ok(keys::to_path(folder.strip_suffix('/').unwrap_or(&folder)).into())
    })
}

/// A `<` in XML's text is always escaped, so no key can pass for a tag.
fn replace_texts(
    xml: &str,
    element: &str,
    replace: impl Fn(&str) -> Result<String, AnyError>,
) -> Result<String, AnyError> {
    let start_tag = format!("<{element}>");
    let mut pieces = xml.split(&start_tag);
    let mut replaced = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        let (text, rest) = piece.split_at(piece.find("</").ok_or("the listing is cut short")?);
        replaced.extend([&start_tag, &*escape(replace(text)?), rest]);
    }
    Ok(replaced)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_listing_is_decoded_only_if_it_says_that_it_is_encoded() {
        let listing = "<Key>a+b%2B&amp;//&#x1b;</Key>";
        let spelt = "/\u{fdd0}/\u{fdd0}1b</Key>";
        assert_eq!(with_paths(listing).unwrap(), format!("<Key>a+b%2B&amp;{spelt}"));
        let note = "<EncodingType>url</EncodingType>";
        let decoded = with_paths(&format!("{listing}{note}")).unwrap();
        assert_eq!(decoded, format!("<Key>a b+&amp;{spelt}{note}"));
    }
}
