//! What a product's decoder makes of a post.

use botmesh_spi::{Event, Id, Other, Refusal, TransportError};

/// One item of a webhook's body.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub enum Decoded {
    /// Something that happened in a chat.
    Event(Box<Event>),
    /// Something that belongs to no chat.
    News {
        /// The id of the account, or of the business that has it.
        account: Id,
        /// What Meta said.
        news: Other,
    },
    /// An error that Meta reports, or an item that cannot be read.
    Fault(TransportError),
}

impl Decoded {
    /// The fault of a post about this `object` at the webhook for `ours`, which is another product.
    pub fn misdirected(object: &str, ours: &str) -> Self {
        let product = match object {
            "page" => "Messenger",
            "instagram" => "Instagram",
            "whatsapp_business_account" => "WhatsApp",
            _ => "another product",
        };
        let detail = format!(
            "dropped a post for {product} at the webhook for {ours}: check that product's callback URL \
            in the Meta app's dashboard"
        );
        Self::Fault(TransportError::permanent(Refusal::Invalid, detail))
    }
}

impl From<Event> for Decoded {
    fn from(event: Event) -> Self {
        Self::Event(event.into())
    }
}
