//! Fetches a file's URL. WhatsApp takes only encrypted uploads, so this machine has to, and the URL may
//! have come from a user.

use std::{
    error::Error,
    net::{IpAddr, Ipv4Addr, SocketAddr},
    sync::Arc,
};

use botmesh_spi::{ErrorClass, Refusal, TransportError};
use bytes::Bytes;
use reqwest::{
    Client, StatusCode, Url,
    dns::{Addrs, Name, Resolve, Resolving},
    header::CONTENT_TYPE,
    redirect::Policy,
};

use crate::limits::{CALL_TIMEOUT, FILE_TIMEOUT};

const MOST_REDIRECTS: usize = 5;

/// Returns the file and its media type.
pub(crate) async fn fetch(
    url: &str,
    max_bytes: usize,
    allows_private: bool,
) -> Result<(Bytes, Option<String>), TransportError> {
    let url = Url::parse(url).map_err(|_| invalid("the file's URL is not a URL"))?;
    check(&url, allows_private)?;
    let mut response = client(allows_private)?.get(url).send().await.map_err(classify)?;
    let status = response.status();
    if !status.is_success() {
        let passes = status.is_server_error() || status == StatusCode::TOO_MANY_REQUESTS;
        let class =
            if passes { ErrorClass::Retry } else { ErrorClass::Permanent(Refusal::Invalid) };
        return Err(TransportError::new(class, format!("the file's URL answered {status}")));
    }
    let mime = response.headers().get(CONTENT_TYPE).and_then(|it| it.to_str().ok()).map(Into::into);
    let mut file = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(classify)? {
        if file.len() + chunk.len() > max_bytes {
            let detail = format!("the file is over {max_bytes} bytes");
            return Err(TransportError::permanent(Refusal::TooLarge, detail));
        }
        file.extend_from_slice(&chunk);
    }
    Ok((file.into(), mime))
}

fn client(allows_private: bool) -> Result<Client, TransportError> {
    let redirects = Policy::custom(move |attempt| match check(attempt.url(), allows_private) {
        Err(error) => attempt.error(error),
        Ok(()) if attempt.previous().len() > MOST_REDIRECTS => attempt.stop(),
        Ok(()) => attempt.follow(),
    });
    // A proxy would resolve names where they cannot be checked.
    let mut client = Client::builder().no_proxy().redirect(redirects).referer(false);
    if !allows_private {
        client = client.dns_resolver(Arc::new(PublicOnly));
    }
    client.read_timeout(CALL_TIMEOUT).timeout(FILE_TIMEOUT).build().map_err(classify)
}

fn check(url: &Url, allows_private: bool) -> Result<(), TransportError> {
    if !matches!(url.scheme(), "http" | "https") {
        return Err(invalid("the file's URL is not http or https"));
    }
    match url.host_str().unwrap_or_default().trim_matches(['[', ']']).parse() {
        Ok(address) if !allows_private && !is_public(address) => Err(private()),
        _ => Ok(()),
    }
}

/// The addresses that are checked are those that are dialled, so a name cannot change in between.
struct PublicOnly;

impl Resolve for PublicOnly {
    fn resolve(&self, name: Name) -> Resolving {
        Box::pin(async move {
            let all: Vec<SocketAddr> = tokio::net::lookup_host((name.as_str(), 0)).await?.collect();
            match all.iter().all(|address| is_public(address.ip())) {
                true => Ok(Box::new(all.into_iter()) as Addrs),
                false => Err(private().into()),
            }
        })
    }
}

fn is_public(address: IpAddr) -> bool {
    match address.to_canonical() {
        IpAddr::V4(v4) => {
            let is_reserved = matches!(
                v4.octets(),
                [0 | 224.., ..] | [100, 64..128, ..] | [192, 0, 0, _] | [198, 18 | 19, ..]
            );
            !(is_reserved || v4.is_private() || v4.is_loopback() || v4.is_link_local())
        }
        IpAddr::V6(v6) => match v6.segments() {
            // NAT64 and 6to4 lead to the IPv4 address inside.
            [0x64, 0xff9b, 0, 0, 0, 0, high, low] | [0x2002, high, low, ..] => {
                is_public(Ipv4Addr::from_bits(u32::from(high) << 16 | u32::from(low)).into())
            }
            [first, ..] => (0x2000..0x4000).contains(&first),
        },
    }
}

fn invalid(detail: &str) -> TransportError {
    TransportError::permanent(Refusal::Invalid, detail)
}

fn private() -> TransportError {
    invalid("the file's URL leads to a private address, and `allow_private_urls` is off")
}

/// A URL can open the file, so it is left out.
fn classify(error: reqwest::Error) -> TransportError {
    let mut causes = std::iter::successors(error.source(), |&cause| cause.source());
    let ours = causes.find_map(|cause| cause.downcast_ref::<TransportError>()).cloned();
    ours.unwrap_or_else(|| {
        let detail = format!("the file's URL cannot be fetched: {}", error.without_url());
        TransportError::new(ErrorClass::Retry, detail)
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn addresses_are_told_apart_without_dialling() {
        let is_allowed =
            |host: &str| check(&format!("http://{host}/").parse().unwrap(), false).is_ok();
        let private = "127.0.0.1 2130706433 0.0.0.0 10.1.2.3 172.16.0.1 192.168.1.1 169.254.1.1 \
                       100.64.0.1 [::1] [::] [fd00::1] [fe80::1] [::ffff:10.0.0.1] [64:ff9b::a00:1]";
        for host in private.split(' ') {
            assert!(!is_allowed(host), "{host}");
        }
        assert!(["203.0.113.1", "[2001:db8::1]", "example.com"].into_iter().all(is_allowed));
    }
}
