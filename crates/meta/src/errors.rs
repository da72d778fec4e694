//! WhatsApp's error codes, and the refusals that need no call.

use std::{fmt::Display, time::Duration};

use botmesh_graph::{KnownError, Product};
use botmesh_spi::{
    ErrorClass::{self, Permanent, Retry, SlowDown, SlowDownAccount, Unavailable},
    Refusal, TransportError,
};

pub(crate) static WHATSAPP: Product = Product {
    name: "WhatsApp",
    url: "https://graph.facebook.com",
    file_domains: &["fbsbx.com", "whatsapp.net"],
    needs_own_tokens: false,
    errors: ERRORS,
};

pub(crate) const STOPPED_MARKETING: i64 = 131050;
pub(crate) const UNSUPPORTED_TYPE: i64 = 131051;
pub(crate) const CONTENT_UNAVAILABLE: i64 = 131060;

const SECOND: Duration = Duration::from_secs(1);
/// The limits on calls are counted by the hour.
const A_WHILE: Duration = Duration::from_secs(4);

const INVALID: ErrorClass = Permanent(Refusal::Invalid);
const ACCOUNT: ErrorClass = Permanent(Refusal::Account);
const QUOTA: ErrorClass = Permanent(Refusal::Quota);

const NO_PERMISSION: &str = "the token lacks a permission: give its system user this WhatsApp account and whatsapp_business_messaging";

#[rustfmt::skip]
const ERRORS: &[KnownError] = &[
    KnownError::code(1, Retry, "Meta failed, or could not make sense of the request").then(Refusal::Invalid),
    KnownError::code(2, Retry, "Meta is down or overloaded for now"),
    KnownError::code(131000, Retry, "something went wrong at Meta"),
    KnownError::code(131016, Retry, "one of Meta's services is unavailable for now"),
    KnownError::code(131057, Retry, "the account is in maintenance, as during a throughput upgrade"),
    KnownError::code(133004, Retry, "Meta's server is unavailable for now"),

    KnownError::code(4, SlowDownAccount(A_WHILE), "the app is over its limit of calls"),
    KnownError::code(80007, SlowDownAccount(A_WHILE), "the business account is over its limit of calls"),
    KnownError::code(130429, SlowDownAccount(SECOND), "the number is over its throughput, which counts inbound messages too: lower `messages_per_second`"),
    KnownError::code(131056, SlowDown(SECOND), "too many messages went to this user in a short time"),

    KnownError::code(131048, QUOTA, "the number is restricted because users blocked or reported it: see its quality in WhatsApp Manager"),
    KnownError::code(131049, QUOTA, "this user has had their share of marketing messages: wait 24 hours or more"),
    KnownError::code(131064, QUOTA, "the account is at its messaging limit: see WhatsApp Manager"),

    KnownError::code(131047, Permanent(Refusal::WindowClosed), "the user has not written for 24 hours: send a template"),

    KnownError::code(0, Unavailable, "Meta could not authenticate the token: replace it"),
    KnownError::code(190, Unavailable, "the token is wrong or has expired, as the dashboard's temporary one does within a day: replace it with a system user's"),
    KnownError::codes(200..=299, Unavailable, NO_PERMISSION),
    KnownError::code(131005, Unavailable, NO_PERMISSION),
    // These can be about one feature, and then its message must not hold up the account for long.
    KnownError::code(3, Unavailable, "the app lacks a capability or a permission: check it in the app's dashboard").then(Refusal::Account),
    KnownError::code(10, Unavailable, NO_PERMISSION).then(Refusal::Account),

    KnownError::subcode(33, INVALID, "Meta has no such id for this token: check the phone number id, which is not the number; a received file's id lasts 7 days"),
    KnownError::code(100, INVALID, "a parameter is unknown, misspelt or too long"),
    KnownError::code(131008, INVALID, "a required parameter is missing"),
    KnownError::code(131009, INVALID, "a value is not valid, such as a reaction's target that is deleted or over 30 days old"),
    KnownError::code(131021, INVALID, "a number cannot write to itself"),
    KnownError::code(UNSUPPORTED_TYPE, Permanent(Refusal::Unsupported), "the Cloud API lacks this type of message"),
    KnownError::code(131052, INVALID, "Meta could not take the user's file, which may be over 100 MB: ask for it another way"),
    KnownError::code(131053, INVALID, "Meta could not fetch or use the file: check its URL, type, codec and size"),
    KnownError::code(CONTENT_UNAVAILABLE, INVALID, "the message's content is not available: look in the WhatsApp Business app"),
    KnownError::code(131062, INVALID, "this message needs a phone number, not a business-scoped user id"),
    KnownError::code(135000, INVALID, "Meta refused the request's parameters: compare them with its reference"),

    KnownError::code(131026, Permanent(Refusal::Unreachable), "the message cannot be delivered: the number may not be on WhatsApp, or its app is too old"),
    // These users can still be sent other things, so they do not count as unreachable.
    KnownError::code(STOPPED_MARKETING, INVALID, "the user has stopped marketing messages from this business: do not send it again"),
    KnownError::code(130472, INVALID, "Meta is withholding marketing messages from this user as an experiment"),
    KnownError::code(131030, ACCOUNT, "a test number only writes to its list of recipients: add this one under API Setup; for Mexico and Argentina, turn on `rewrite_test_recipients`"),

    KnownError::code(132000, INVALID, "the template takes another number of parameters"),
    KnownError::code(132001, INVALID, "no approved template has this name and language: `en` and `en_US` differ"),
    KnownError::code(132005, Permanent(Refusal::TooLarge), "the template is too long once it is filled in: shorten its parameters"),
    KnownError::code(132007, INVALID, "the template's content breaks WhatsApp's policy: edit it in WhatsApp Manager"),
    KnownError::code(132012, INVALID, "a parameter is not of the kind that the template was made with"),
    KnownError::code(132015, INVALID, "the template is paused for low quality: edit it or use another"),
    KnownError::code(132016, INVALID, "the template is disabled for good: make a new one"),
    KnownError::code(132068, INVALID, "the Flow is blocked: mend it or its endpoint"),
    KnownError::code(132069, INVALID, "the Flow is throttled to 10 messages an hour: mend its endpoint"),

    KnownError::code(33, ACCOUNT, "the business number has been deleted: check the phone number id"),
    KnownError::code(368, ACCOUNT, "the account is restricted for breaking a policy: see Business Support Home"),
    KnownError::code(130497, ACCOUNT, "the account may not write to users in this country"),
    KnownError::code(131031, ACCOUNT, "the account is locked, for a policy or a wrong two-step PIN: see Business Support Home"),
    KnownError::code(131037, ACCOUNT, "the number needs an approved display name: set one in WhatsApp Manager"),
    KnownError::code(131042, ACCOUNT, "the account cannot be billed: check its payment method, currency and time zone"),
    KnownError::code(131045, ACCOUNT, "the number's registration is faulty: register it again"),
    KnownError::code(133010, ACCOUNT, "the number is not registered: post its PIN to PHONE_NUMBER_ID/register"),
];

pub(crate) fn refused(refusal: Refusal, why: impl Display) -> TransportError {
    TransportError::permanent(refusal, format!("{}: {why}", WHATSAPP.name))
}

pub(crate) fn invalid(why: impl Display) -> TransportError {
    refused(Refusal::Invalid, why)
}

pub(crate) fn require(holds: bool, why: &str) -> Result<(), TransportError> {
    if holds { Ok(()) } else { Err(invalid(why)) }
}
