//! Files that came in a chat.

use botmesh_spi::{Attachment, Refusal, TransportError};
use bytes::Bytes;
use serde::Deserialize;
use teloxide_core::{payloads::GetFile, types::FileId};

use crate::api::{Api, Failure, Request};

#[derive(Deserialize)]
struct Link {
    file_path: String,
    file_size: Option<u64>,
}

pub(crate) async fn download(
    api: &Api,
    attachment: &Attachment,
    max_bytes: usize,
) -> Result<Bytes, TransportError> {
    let check = |size: Option<u64>| match size {
        Some(size) if size > max_bytes as u64 => Err(TransportError::permanent(
            Refusal::TooLarge,
            format!("the file is over the limit of {max_bytes} bytes"),
        )),
        _ => Ok(()),
    };

    check(attachment.size)?;
    let get_file = GetFile::new(FileId(attachment.id.to_string()));
    let link: Link = api.fetch(Request::new("getFile", &get_file)).await?;
    check(link.file_size)?;

    let broken = |err| Failure::network("download", err).repeatable();
    let mut response = api.open_file(&link.file_path).await.map_err(broken)?;
    if !response.status().is_success() {
        return Err(Failure::download(response.status()).into());
    }
    let mut file = Vec::new();
    while let Some(chunk) = response.chunk().await.map_err(broken)? {
        check(Some((file.len() + chunk.len()) as u64))?;
        file.extend_from_slice(&chunk);
    }
    Ok(file.into())
}
