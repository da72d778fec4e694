//! What may end up in a log.

use botmesh_spi::Content;

use super::{Fault, Platform, rig::Rig, trace::Trace};

const INBOUND: &str = "private-words-of-the-user";
const OUTBOUND: &str = "private-words-of-the-bot";

/// The ones that may last come last.
const FAULTS: [Fault; 5] =
    [Fault::RateLimit, Fault::ServerError, Fault::LostAnswer, Fault::Blocked, Fault::BadToken];

/// No secret or message text is in `Debug` output, an error, a report or a `tracing` field, whatever
/// goes wrong. `tracing` is heard at every level on the test's thread, a fake's own included.
pub async fn shows_no_secret_or_text(platform: impl Platform) {
    let trace = Trace::capture();
    let mut debug = vec![format!("{:?}", platform.transport())];
    let mut rig = Rig::start(platform).await;

    let arrival = rig.say(INBOUND).await;
    let user = rig.take_in(&arrival).await;
    if let Some(request) = arrival.0 {
        // A parser's error likes to quote what it could not read.
        let cut = request.clone().map(|body| body.slice(..body.len().saturating_sub(1)));
        for request in [cut, request.map(|_| format!("{INBOUND:?}").into())] {
            rig.server().serve(request).await;
        }
    }
    rig.expect_shown(&user, "a text", OUTBOUND).await;
    let content = Content::from(OUTBOUND);
    for fault in FAULTS {
        if rig.platform.arrange(fault).await {
            let _ = rig.attempt(user.reply(&content)).await;
        }
    }
    debug.extend([format!("{:?}", rig.transport), format!("{:#?}", rig.transport)]);
    rig.stop().await;
    // If the token is still bad, this shows what a failed start says.
    let _ = rig.bot.start().await;
    rig.stop().await;

    let secrets = rig.platform.secrets();
    assert!(!secrets.contains(&String::new()), "`Platform::secrets` lists an empty secret");
    let secrets = secrets.iter().map(|secret| ("a secret", secret.as_str()));
    let outputs = [
        ("the transport's `Debug` output", debug),
        ("an error, a report or an event's `Debug` output", rig.record.told()),
        ("`tracing` output", trace.lines()),
    ];
    for (what, private) in secrets.chain([INBOUND, OUTBOUND].map(|it| ("a message's text", it))) {
        for (place, lines) in &outputs {
            if let Some(line) = lines.iter().find(|line| line.contains(private)) {
                panic!("{what} is in {place}, so redact it: {}", line.replace(private, "<HERE>"));
            }
        }
    }
}
