//! Who may call.

/// One of Meta's messaging products.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Product {
    /// The WhatsApp Cloud API.
    WhatsApp,
    /// Facebook Messenger.
    Messenger,
    /// Instagram messaging.
    Instagram,
}

/// A business number, a Page or an Instagram account, with its bearer token.
#[derive(Clone, Debug)]
pub struct Account {
    pub(crate) product: Product,
    pub(crate) id: String,
    pub(crate) path_id: String,
    pub(crate) token: String,
}

impl Account {
    /// An account whose id is also the id in its paths.
    pub fn new(product: Product, id: &str, token: &str) -> Self {
        Self { product, id: id.into(), path_id: id.into(), token: token.into() }
    }

    /// A WhatsApp business number.
    pub fn whatsapp(phone_number_id: &str, token: &str) -> Self {
        Self::new(Product::WhatsApp, phone_number_id, token)
    }

    /// A Facebook Page.
    pub fn messenger(page_id: &str, token: &str) -> Self {
        Self::new(Product::Messenger, page_id, token)
    }

    /// An Instagram account.
    pub fn instagram(id: &str, token: &str) -> Self {
        Self::new(Product::Instagram, id, token)
    }

    /// Links an Instagram account to a Page: its paths take the Page's id, and no longer its own.
    #[must_use]
    pub fn through_page(self, page_id: &str) -> Self {
        Self { path_id: page_id.into(), ..self }
    }

    pub(crate) fn answers_to(&self, node: &str) -> bool {
        node == self.path_id || (node == "me" && self.product != Product::WhatsApp)
    }
}
