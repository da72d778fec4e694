//! What botmesh's two WhatsApp transports share: styles as WhatsApp's markup, and phone numbers as
//! people type them.
//!
//! Applications use `botmesh-meta` or `botmesh-baileys-bridge`.

mod markup;
mod phone;

pub use markup::render;
pub use phone::phone_number;
