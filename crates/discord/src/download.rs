//! Fetching attachments, whose ids are their signed URLs.

use std::time::Duration;

use botmesh_spi::{Attachment, ErrorClass, Refusal, TransportError};
use bytes::Bytes;
use reqwest::{Method, Response, Url};
use serde_json::{Value, json};

use crate::api::{Api, Failure, Request};

const FILE_HOSTS: [&str; 2] = ["cdn.discordapp.com", "media.discordapp.net"];
const TIMEOUT: Duration = Duration::from_secs(120);

pub(crate) async fn download(
    api: &Api,
    attachment: &Attachment,
    max_bytes: usize,
) -> Result<Bytes, TransportError> {
    let too_large = || {
        TransportError::permanent(Refusal::TooLarge, format!("the file is over {max_bytes} bytes"))
    };
    if attachment.size > Some(max_bytes as u64) {
        return Err(too_large());
    }
    let mut answer = open(api, &attachment.id).await?;
    // This is how a signature that has expired shows.
    if matches!(answer.status().as_u16(), 403 | 404 | 410)
        && let Some(fresh) = refresh(api, &attachment.id).await?
    {
        answer = open(api, &fresh).await?;
    }
    let status = answer.status();
    if !status.is_success() {
        let passes = status.is_server_error() || status.as_u16() == 429;
        let class =
            if passes { ErrorClass::Retry } else { ErrorClass::Permanent(Refusal::Invalid) };
        return Err(TransportError::new(
            class,
            format!("Discord does not give the file (status {status})"),
        ));
    }
    let mut bytes = Vec::new();
    while let Some(chunk) = answer.chunk().await.map_err(Failure::from)? {
        if chunk.len() > max_bytes - bytes.len() {
            return Err(too_large());
        }
        bytes.extend_from_slice(&chunk);
    }
    Ok(bytes.into())
}

/// The request has no token, and follows no redirect.
async fn open(api: &Api, url: &str) -> Result<Response, TransportError> {
    let is_discords = |url: &Url| {
        let is_file_host = url.host_str().is_some_and(|host| FILE_HOSTS.contains(&host));
        (is_file_host && url.scheme() == "https" && url.port().is_none())
            || url.origin() == api.root.origin()
    };
    let url = Url::parse(url).ok().filter(is_discords).ok_or_else(|| {
        TransportError::permanent(Refusal::Invalid, "the file is not on one of Discord's hosts")
    })?;
    Ok(api.client.get(url).timeout(TIMEOUT).send().await.map_err(Failure::from)?)
}

async fn refresh(api: &Api, url: &str) -> Result<Option<String>, Failure> {
    let request = Request::new(Method::POST, &["attachments", "refresh-urls"]);
    match api.fetch::<Value>(request.json(&json!({ "attachment_urls": [url] }))).await {
        Ok(answer) => Ok(answer["refreshed_urls"][0]["refreshed"].as_str().map(Into::into)),
        Err(failure) if failure.has_status(&[400, 404]) => Ok(None),
        Err(failure) => Err(failure),
    }
}
