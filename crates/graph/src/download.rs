//! Files that came in a chat. Their URLs come from outside, so only the product's own hosts are asked.

use botmesh_spi::Refusal;
use bytes::Bytes;
use reqwest::{Response, Url, header::LOCATION};
use secrecy::ExposeSecret;

use crate::{Failure, Graph, request::TRANSFER_TIMEOUT};

const MAX_REDIRECTS: usize = 3;

impl Graph {
    /// Fetches a file of up to `max_bytes`, with this account's token if one is named.
    pub async fn download(
        &self,
        url: &str,
        token_of: Option<&str>,
        max_bytes: usize,
    ) -> Result<Bytes, Failure> {
        let mut response = self.open(url, token_of).await?;
        self.check_size(response.content_length(), max_bytes)?;
        let mut file = Vec::new();
        let broken = |err| Failure::network(self.product, err, true);
        while let Some(chunk) = response.chunk().await.map_err(broken)? {
            self.check_size(Some((file.len() + chunk.len()) as u64), max_bytes)?;
            file.extend_from_slice(&chunk);
        }
        Ok(file.into())
    }

    /// Refuses a file that is known to be over `max_bytes`.
    pub fn check_size(&self, size: Option<u64>, max_bytes: usize) -> Result<(), Failure> {
        if size.is_none_or(|size| size <= max_bytes as u64) {
            return Ok(());
        }
        let why = format!("the file is over the limit of {max_bytes} bytes");
        Err(Failure::refused(self.product, Refusal::TooLarge, &why))
    }

    async fn open(&self, url: &str, token_of: Option<&str>) -> Result<Response, Failure> {
        let refuse = |why: &str| Failure::refused(self.product, Refusal::Invalid, why);
        let mut next = Url::parse(url).ok();
        for _ in 0..=MAX_REDIRECTS {
            let url = next.ok_or_else(|| refuse("the file has no valid URL"))?;
            if !self.serves_files_at(&url) {
                let origin = url.origin().ascii_serialization();
                return Err(refuse(&format!(
                    "the file is at {origin}, which is not one of Meta's hosts"
                )));
            }
            let mut call = self.http.get(url.clone()).timeout(TRANSFER_TIMEOUT);
            if let Some(account) = token_of {
                call = call.bearer_auth(self.token(account)?.expose_secret());
            }
            let response =
                call.send().await.map_err(|err| Failure::network(self.product, err, true))?;
            next = match (response.status(), response.headers().get(LOCATION)) {
                (status, _) if status.is_success() => return Ok(response),
                (status, Some(to)) if status.is_redirection() => {
                    to.to_str().ok().and_then(|to| url.join(to).ok())
                }
                (status, _) => return Err(Failure::file(self.product, status)),
            };
        }
        Err(refuse("the file's URL keeps redirecting"))
    }

    fn serves_files_at(&self, url: &Url) -> bool {
        let is_within = |domain: &&str| {
            let rest = url.domain().and_then(|host| host.strip_suffix(domain));
            rest.is_some_and(|rest| rest.is_empty() || rest.ends_with('.'))
        };
        url.origin() == self.url.origin()
            || url.scheme() == "https"
                && url.port().is_none()
                && self.product.file_domains.iter().any(is_within)
    }
}

// No test may reach for these hosts, so the rule is checked by itself.
#[cfg(test)]
mod tests {
    use super::*;
    use crate::Product;

    #[test]
    fn only_the_products_own_domains_count() {
        static PRODUCT: Product = Product {
            name: "Test",
            url: "http://127.0.0.1:1",
            file_domains: &["files.example"],
            needs_own_tokens: false,
            errors: &[],
        };
        let serves = |url| Graph::new(&PRODUCT).serves_files_at(&Url::parse(url).unwrap());
        for url in
            ["https://files.example/a", "https://CDN.files.example:443/a", "http://127.0.0.1:1/a"]
        {
            assert!(serves(url), "{url}");
        }
        for url in [
            "http://files.example/a",
            "https://files.example:8443/a",
            "https://otherfiles.example/a",
            "https://files.example.test/a",
            "https://files.example@other.test/a",
            "http://127.0.0.1:2/a",
            "file:///files.example",
        ] {
            assert!(!serves(url), "{url}");
        }
    }
}
