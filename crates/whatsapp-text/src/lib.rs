//! What botmesh's two WhatsApp transports share: styles as WhatsApp's markup, and phone numbers, as people
//! type them and as they pass from one person to another.
//!
//! Applications use `botmesh-meta` or `botmesh-baileys-bridge`.

mod markup;
mod owners;
mod phone;

pub use markup::render;
pub use owners::Owners;
pub use phone::phone_number;
