//! The features that a transport declares with a flag.

use botmesh_spi::{Contact, Content, Location, Presence, Transport};

use super::{
    Platform, filler,
    rig::{Rig, refusal, within},
};

/// Places, contacts and templates are accepted if declared, as are the platform's other samples.
pub async fn sends_each_declared_kind_of_content(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let samples = rig.platform.samples();
    if rig.can.location {
        let mut place = Location::new(-33.8568, 151.2153);
        rig.expect_accepted(&user, "a location", place.clone()).await;
        place.name = Some("Opera House".into());
        rig.expect_accepted(&user, "a location with a name", place.clone()).await;
        place.address = Some("Bennelong Point, Sydney".into());
        rig.expect_accepted(&user, "a location with a name and an address", place).await;
    }
    if rig.can.contact {
        rig.expect_accepted(&user, "a contact", Contact::new("Front Desk", "+12025550123")).await;
    }
    if rig.can.template {
        rig.expect_accepted(&user, "the template of `Platform::samples`", samples.template).await;
    }
    for content in samples.others {
        let what = format!("the {} of `Platform::samples`", content.name());
        rig.expect_accepted(&user, &what, content).await;
    }
    rig.stop().await;
}

/// The refs that the transport gives out serve to quote, and if declared to react, edit and delete.
pub async fn acts_on_earlier_messages(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let can = &rig.can;
    let (text, mut refs) = (Content::from("a reply"), vec![user.message.id.clone()]);
    for (whose, quote) in [("the user's message", &*user.message.id), ("nothing", "no-such-ref")] {
        let mut envelope = user.reply(&text);
        envelope.quote = Some(quote);
        let sent = rig.attempt(envelope).await.unwrap_or_else(|error| {
            panic!(
                "a quote whose ref names {whose} was refused: {error}. What cannot be quoted has \
                 to go without the quote"
            )
        });
        assert!(
            sent.id.is_empty() || !refs.contains(&sent.id),
            "expected `Sent::id` to be a ref of its own, got {:?} again",
            sent.id
        );
        refs.push(sent.id);
    }
    let own = || refs[1].clone();
    assert!(
        !(own().is_empty() && (can.edit || can.delete)),
        "`edit` and `delete` need the message's ref in `Sent::id`, which is empty"
    );
    if can.reaction {
        let react = |emoji| Content::Reaction { target: user.message.id.clone(), emoji };
        rig.expect_accepted(&user, "a reaction", react(rig.platform.samples().reaction)).await;
        rig.expect_accepted(&user, "taking a reaction back", react(String::new())).await;
    }
    if can.edit {
        let edit = Content::Edit { target: own(), text: filler::text('😀', can.text, can) };
        rig.expect_accepted(&user, "an edit to the longest text", edit).await;
    }
    if can.delete {
        rig.expect_accepted(&user, "a deletion", Content::Delete { target: own() }).await;
    }
    rig.stop().await;
}

/// Typing and read marks are accepted if declared.
pub async fn shows_declared_presence(platform: impl Platform) {
    let (rig, user) = Rig::in_chat(platform).await;
    let (id, types) = (&user.message.id, rig.can.typing.is_some());
    let signs = [
        (rig.can.read_marks, Presence::Read(id)),
        (types, Presence::Typing(id)),
        (types, Presence::TypingStopped),
    ];
    for (_, sign) in signs.into_iter().filter(|&(declared, _)| declared) {
        let shown = rig.transport.presence(&user.event.account, &user.event.chat.id, sign);
        if let Err(error) = within("`presence` to return", shown).await {
            panic!("{}", refusal(&format!("{sign:?}"), &error));
        }
    }
    rig.stop().await;
}
