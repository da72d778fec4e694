//! Who is asking. A visitor is a random id, and their token is that id with its signature, so
//! nothing is stored for a visitor until they write.

use botmesh_spi::Id;
use hmac::{Hmac, KeyInit, Mac};
use http::{HeaderMap, header};
use sha2::Sha256;

use crate::rejection::Rejection;

/// A visitor who has shown a valid token. Their id is also the id of their chat.
pub(crate) struct Visitor {
    pub(crate) account: Id,
    pub(crate) id: Id,
}

/// Issues and checks the tokens of one account.
pub(crate) struct Tokens {
    account: Id,
    keyed: Hmac<Sha256>,
}

impl Tokens {
    pub(crate) fn new(account: Id, key: &[u8]) -> Self {
        let keyed = Hmac::new_from_slice(key).expect("HMAC takes a key of any length");
        Self { account, keyed }
    }

    /// The token of a new visitor.
    pub(crate) fn issue(&self) -> Result<String, getrandom::Error> {
        let id = hex::encode(random::<16>()?);
        let signature = hex::encode(self.mac(&id).finalize().into_bytes());
        Ok(format!("{id}.{signature}"))
    }

    /// The visitor whose token the request bears.
    pub(crate) fn authenticate(&self, headers: &HeaderMap) -> Result<Visitor, Rejection> {
        let id = bearer(headers).and_then(|token| self.verify(token));
        Ok(Visitor { account: self.account.clone(), id: id.ok_or(Rejection::Unauthorized)?.into() })
    }

    fn verify<'t>(&self, token: &'t str) -> Option<&'t str> {
        let (id, signature) = token.split_once('.')?;
        // This comparison takes constant time.
        self.mac(id).verify_slice(&hex::decode(signature).ok()?).ok()?;
        Some(id)
    }

    /// Covers the account, so that web chats with one secret do not take each other's tokens.
    fn mac(&self, id: &str) -> Hmac<Sha256> {
        self.keyed.clone().chain_update(id).chain_update(".").chain_update(self.account.as_str())
    }
}

fn bearer(headers: &HeaderMap) -> Option<&str> {
    let (scheme, token) = headers.get(header::AUTHORIZATION)?.to_str().ok()?.split_once(' ')?;
    scheme.eq_ignore_ascii_case("bearer").then_some(token)
}

pub(crate) fn random<const N: usize>() -> Result<[u8; N], getrandom::Error> {
    let mut bytes = [0; N];
    getrandom::fill(&mut bytes)?;
    Ok(bytes)
}
