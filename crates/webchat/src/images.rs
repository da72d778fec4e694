//! Images, kept as notes of their chat so that no other visitor can name them.

use botmesh_spi::{Host, HostError, Id, Note};
use bytes::Bytes;
use imagesize::ImageType;
use sha2::{Digest, Sha256};

/// A raster image that every browser shows. SVG is left out because it can hold scripts.
pub(crate) struct Image {
    pub(crate) bytes: Bytes,
    pub(crate) mime: &'static str,
}

impl Image {
    /// Goes by the bytes alone, never by what their sender says they are.
    pub(crate) fn recognise(bytes: Bytes) -> Option<Self> {
        let mime = match imagesize::image_type(&bytes).ok()? {
            ImageType::Png => "image/png",
            ImageType::Jpeg => "image/jpeg",
            ImageType::Gif => "image/gif",
            ImageType::Webp => "image/webp",
            _ => return None,
        };
        Some(Self { bytes, mime })
    }

    /// Its hash, so that a retry stores nothing new and replaces nothing.
    pub(crate) fn id(&self) -> Id {
        hex::encode(Sha256::digest(&self.bytes)).into()
    }
}

/// The images of one chat.
pub(crate) struct Album<'a> {
    pub(crate) host: &'a dyn Host,
    pub(crate) account: &'a str,
    pub(crate) chat: &'a str,
}

impl Album<'_> {
    pub(crate) async fn save(&self, image: &Image) -> Result<Id, HostError> {
        let id = image.id();
        self.host.save(self.note(&Note::name_of_file(&id)), image.bytes.clone(), None).await?;
        Ok(id)
    }

    pub(crate) async fn load(&self, id: &str) -> Result<Option<Image>, HostError> {
        if id.len() != 2 * Sha256::output_size() {
            return Ok(None);
        }
        Ok(self.host.load(self.note(&Note::name_of_file(id))).await?.and_then(Image::recognise))
    }

    fn note<'a>(&'a self, name: &'a str) -> Note<'a> {
        Note::of_chat(self.account, self.chat, name)
    }
}
