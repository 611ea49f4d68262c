//! The hashes with which requests to S3 are signed. The client's own would bring a second
//! cryptography library.

use hmac::{Hmac, Mac};
use object_store::client::{
    CryptoProvider, DigestAlgorithm, DigestContext, HmacContext, Signer, SigningAlgorithm,
};
use object_store::{Error, Result};
use sha2::{Digest, Sha256};

#[derive(Debug)]
pub(crate) struct Sha256Signing;

/// The client borrows a hash, so that is kept beside the state that gave it.
struct Context<State> {
    state: State,
    hash: [u8; 32],
}

impl CryptoProvider for Sha256Signing {
    fn digest(&self, algorithm: DigestAlgorithm) -> Result<Box<dyn DigestContext>> {
        require_sha256(algorithm)?;
        Ok(Box::new(Context { state: Sha256::new(), hash: [0; 32] }))
    }

    fn hmac(&self, algorithm: DigestAlgorithm, secret: &[u8]) -> Result<Box<dyn HmacContext>> {
        require_sha256(algorithm)?;
        let state = Hmac::<Sha256>::new_from_slice(secret).expect("HMAC takes a key of any length");
        Ok(Box::new(Context { state, hash: [0; 32] }))
    }

    fn sign(&self, algorithm: SigningAlgorithm, _pem: &[u8]) -> Result<Box<dyn Signer>> {
        Err(not_supported(algorithm))
    }
}

impl DigestContext for Context<Sha256> {
    fn update(&mut self, data: &[u8]) {
        self.state.update(data);
    }

    fn finish(&mut self) -> Result<&[u8]> {
        self.hash = self.state.clone().finalize().into();
        Ok(&self.hash)
    }
}

impl HmacContext for Context<Hmac<Sha256>> {
    fn update(&mut self, data: &[u8]) {
        self.state.update(data);
    }

    fn finish(&mut self) -> Result<&[u8]> {
        self.hash = self.state.clone().finalize().into_bytes().into();
        Ok(&self.hash)
    }
}

fn require_sha256(algorithm: DigestAlgorithm) -> Result<()> {
    if algorithm == DigestAlgorithm::Sha256 { Ok(()) } else { Err(not_supported(algorithm)) }
}

fn not_supported(algorithm: impl std::fmt::Debug) -> Error {
    Error::NotSupported { source: format!("S3 does not sign with {algorithm:?}").into() }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The values are those of RFC 4231, test case 2, and of FIPS 180-2, example 1.
    #[test]
    fn the_hashes_are_the_standard_ones() {
        let mut hmac = Sha256Signing.hmac(DigestAlgorithm::Sha256, b"Jefe").unwrap();
        hmac.update(b"what do ya want ");
        hmac.update(b"for nothing?");
        assert_eq!(
            hex::encode(hmac.finish().unwrap()),
            "5bdcc146bf60754e6a042426089575c75a003f089d2739839dec58b964ec3843"
        );
        let mut digest = Sha256Signing.digest(DigestAlgorithm::Sha256).unwrap();
        digest.update(b"abc");
        assert_eq!(
            hex::encode(digest.finish().unwrap()),
            "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad"
        );
    }
}
