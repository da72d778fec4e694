//! What differs between Messenger and the two ways into Instagram.

use botmesh_graph::Product;

use crate::errors::ERRORS;

const FACEBOOK_API: &str = "https://graph.facebook.com";
const FILE_DOMAINS: &[&str] = &["fbcdn.net", "fbsbx.com", "cdninstagram.com"];

static MESSENGER: Product = Product {
    name: "Messenger",
    url: FACEBOOK_API,
    file_domains: FILE_DOMAINS,
    needs_own_tokens: false,
    errors: ERRORS,
};
/// Its calls go to `/me`.
static INSTAGRAM_THROUGH_PAGE: Product =
    Product { name: "Instagram", needs_own_tokens: true, ..MESSENGER };
static INSTAGRAM_LOGIN: Product =
    Product { name: "Instagram", url: "https://graph.instagram.com", ..MESSENGER };

const PAGE_FIELDS: &[&str] = &[
    "messages",
    "messaging_postbacks",
    "message_reactions",
    "messaging_referrals",
    "message_echoes",
    "message_deliveries",
    "message_reads",
    "message_edits",
    "messaging_optins",
    "messaging_account_linking",
    "messaging_handovers",
    "messaging_policy_enforcement",
    "standby",
];
const INSTAGRAM_FIELDS: &[&str] = &[
    "messages",
    "messaging_postbacks",
    "message_reactions",
    "messaging_referral",
    "messaging_seen",
    "standby",
];

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Platform {
    Messenger,
    InstagramLogin,
    InstagramThroughPage,
}

impl Platform {
    pub(crate) fn is_instagram(self) -> bool {
        self != Self::Messenger
    }

    pub(crate) fn name(self) -> &'static str {
        if self.is_instagram() { "instagram" } else { "messenger" }
    }

    /// The `object` of its webhook bodies.
    pub(crate) fn object(self) -> &'static str {
        if self.is_instagram() { "instagram" } else { "page" }
    }

    pub(crate) fn product(self) -> &'static Product {
        match self {
            Self::Messenger => &MESSENGER,
            Self::InstagramLogin => &INSTAGRAM_LOGIN,
            Self::InstagramThroughPage => &INSTAGRAM_THROUGH_PAGE,
        }
    }

    /// What stands for an account in a path. A linked Page is known only by its token.
    pub(crate) fn node(self, account: &str) -> &str {
        if self == Self::InstagramThroughPage { "me" } else { account }
    }

    /// A linked Page has one subscription for both products, so Instagram must not narrow it.
    pub(crate) fn webhook_fields(self) -> &'static [&'static str] {
        if self == Self::InstagramLogin { INSTAGRAM_FIELDS } else { PAGE_FIELDS }
    }
}
