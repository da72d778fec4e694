//! What Meta's errors mean. Codes 10, 100 and 200 each stand for many things, so subcodes come first.

use std::time::Duration;

use botmesh_graph::KnownError;
use botmesh_spi::{
    ErrorClass::{self, Permanent, Retry, SlowDown, SlowDownAccount, Unavailable},
    Refusal,
};

const ACCOUNT: ErrorClass = Permanent(Refusal::Account);
const HELD: ErrorClass = Permanent(Refusal::HeldElsewhere);
const INVALID: ErrorClass = Permanent(Refusal::Invalid);
const UNREACHABLE: ErrorClass = Permanent(Refusal::Unreachable);
const WINDOW_CLOSED: ErrorClass = Permanent(Refusal::WindowClosed);
const SECOND: Duration = Duration::from_secs(1);
const A_WHILE: Duration = Duration::from_secs(4);

const LATE: &str = "the reply window has closed: wait until the user writes again";
const GONE: &str = "the user is unavailable or has blocked the account: wait until they write";
const NO_SUCH_USER: &str =
    "there is no such user: an id works only with the Page or account that it came from";
const OTHER_APP: &str = "another app has this chat: take thread control, or make this app the \
    default one under the Page's conversation routing";
const BAD_TOKEN: &str = "the access token is wrong, expired or revoked: replace it";
const HOURLY_LIMIT: &str = "the app or account has used up its calls for now: send less";
const NO_PERMISSION: &str = "a permission is missing: check the token's permissions, and that App \
    Review has approved this feature or the user has a role on the app";

const fn subcode(subcode: i64, class: ErrorClass, advice: &'static str) -> KnownError {
    KnownError::subcode(subcode, class, advice)
}

const fn code(code: i64, class: ErrorClass, advice: &'static str) -> KnownError {
    KnownError::code(code, class, advice)
}

#[rustfmt::skip]
pub(crate) const ERRORS: &[KnownError] = &[
    subcode(2018278, WINDOW_CLOSED, LATE),
    subcode(2534022, WINDOW_CLOSED, LATE),
    subcode(2018065, WINDOW_CLOSED, LATE),
    subcode(2534040, SlowDownAccount(SECOND), "the account is over its rate: send less"),
    subcode(2018338, Permanent(Refusal::Quota),
        "too many tagged messages were sent: wait until the user writes again"),
    subcode(1357046, Permanent(Refusal::Unconfirmed),
        "the message may have been sent: look at the chat before repeating it"),

    subcode(99, Unavailable, "the access token is of the wrong kind: replace it"),
    subcode(2534077, Unavailable, "Meta cannot verify the link between the Instagram account and \
        the Page: link them again, and make a new token"),
    subcode(2534041, Unavailable, "the account has turned off access to its messages: allow it \
        under Connected tools in the Instagram app"),
    // People with a role can still be answered, so this must not pause the account.
    subcode(2018028, ACCOUNT,
        "the app has not passed App Review: until it has, give this user a role on the app"),
    subcode(2534013, ACCOUNT, "the Page has no Instagram account: link a professional one to it"),
    subcode(2534029, ACCOUNT,
        "Meta has blocked the account from messaging: see its account status"),
    subcode(1893063, ACCOUNT, "Meta has restricted the Page's messaging: see its support inbox"),

    subcode(1545041, UNREACHABLE, GONE),
    subcode(2018108, UNREACHABLE, GONE),
    subcode(2018001, UNREACHABLE, NO_SUCH_USER),
    subcode(2534014, UNREACHABLE, NO_SUCH_USER),

    subcode(2018014, INVALID, "a request has a message and a sender action: send them apart"),
    subcode(2534015, INVALID, "Instagram does not take this message: check its fields"),
    subcode(2534025, INVALID,
        "the comment cannot be answered privately: that works once, and within 7 days"),
    subcode(2018008, INVALID,
        "Meta could not fetch the file: make its URL public and quick, or upload its bytes"),
    subcode(2018047, INVALID, "the file's format does not suit its kind: check its media type. \
        Instagram takes no MP3, no Ogg audio, and no document but PDF"),
    subcode(2018109, Permanent(Refusal::TooLarge),
        "the file is too large: keep it under 25 MB, and an image under 8 MB"),
    subcode(2018294, INVALID,
        "the video is damaged or took too long to fetch: check it, or upload it beforehand"),
    subcode(2018074, INVALID,
        "the attachment id has expired or is another account's: upload the file again"),

    subcode(2534037, HELD, OTHER_APP),
    subcode(2018300, HELD, OTHER_APP),
    subcode(2018321, HELD, OTHER_APP),
    // Meta's table does not say whether these two are codes or subcodes.
    code(2018300, HELD, OTHER_APP),
    code(2018321, HELD, OTHER_APP),

    code(1, Retry, "Meta had an unknown fault, which usually passes"),
    // A block can give this too, but usually gives 551, and a reply has to outlast an outage.
    code(2, Retry, "the service is down for now or, rarely, the user has blocked the account"),
    code(1200, Retry, "the send failed for now, which usually passes"),
    code(4, SlowDownAccount(A_WHILE), HOURLY_LIMIT),
    code(17, SlowDownAccount(A_WHILE), HOURLY_LIMIT),
    code(32, SlowDownAccount(A_WHILE), HOURLY_LIMIT),
    // The Business Use Case limits of a Page, of Instagram and of Messenger.
    code(80001, SlowDownAccount(A_WHILE), HOURLY_LIMIT),
    code(80002, SlowDownAccount(A_WHILE), HOURLY_LIMIT),
    code(80006, SlowDownAccount(A_WHILE), HOURLY_LIMIT),
    // One flooded chat can cause it, and should not hold up the others.
    code(613, SlowDown(SECOND), "the chat or the account is over its rate: send less"),
    code(102, Unavailable, BAD_TOKEN),
    code(190, Unavailable, BAD_TOKEN),
    code(551, UNREACHABLE, GONE),
    // These often concern one user or one feature, and a pause would hold up every chat for it.
    code(10, ACCOUNT, NO_PERMISSION),
    KnownError::codes(200..=299, ACCOUNT, NO_PERMISSION),
    code(100, INVALID, "a parameter is invalid: check the request, and the account's id"),
];
