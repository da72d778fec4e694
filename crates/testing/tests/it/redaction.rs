//! Redaction, and chats that are taken from a store.

use botmesh_core::{Contact, Message, Part, prelude::*};
use botmesh_testing::{MockTransport, TestBot, Transcript};

use crate::{
    golden::File,
    sample_bot::{builder, start},
};

#[test]
fn one_value_gets_one_placeholder_and_the_rest_stays() {
    for (text, redacted) in [
        ("A.b+c@Shop.example, <a.b+c@shop.example>.", "mail1@example.com, <mail1@example.com>."),
        ("a@shop.example b@shop.example", "mail1@example.com mail2@example.com"),
        ("+44 (0)20 7946 0958 or 0044 20-7946-0958", "+12025550100 or +12025550100"),
        ("(020) 7946\u{a0}0958 (020.7946.0000)", "12025550100 (12025550101)"),
        ("card 4111 1111 1111 1111", "card 9000000000000000"),
        ("TEST customer, not customers", "NameA NameB, not customers"),
        ("courier's van, 配達員さん", "NameC's van, NameDさん"),
        ("customer@shop.example", "mail1@example.com"),
        ("I am U-77AB in -1001234567", "I am user-1 in group-1"),
        ("Test_Customer2.pdf, Customerさん, Cústomer", "NameA_NameB2.pdf, NameBさん, NameB"),
        ("0471.12.34.56, 030/123 456, 020  7946  0958", "12025550100, 12025550101, 12025550102"),
        ("/u/a%40shop.example a@shop.example", "/u/mail1@example.com mail1@example.com"),
        ("12/03/27 10:30, 12/03/2027, 2027/03/12", "12/03/27 10:30, 12/03/2027, 2027/03/12"),
        ("48812, 2027-01-02 10:30, 2.1.2027, 24.00", "48812, 2027-01-02 10:30, 2.1.2027, 24.00"),
    ] {
        let seat = "U-77AB in -1001234567";
        let lines =
            format!("0s {seat} is called: Test Customer\n0s {seat}: {text}\n1s bot: {text}");
        let hidden = lines.parse::<Transcript>().unwrap().redacted(&["Courier", "配達員"]);
        let seat = "user-1 in group-1";
        let expected =
            format!("0s {seat} is called: NameA NameB\n0s {seat}: {redacted}\n1s bot: {redacted}");
        assert_eq!(hidden.to_string(), expected.parse::<Transcript>().unwrap().to_string());
    }
}

#[test]
fn each_part_of_a_joined_name_is_hidden() {
    let lines = "0s a is called: Désk-Clerk🔥J.Porter\n1s bot: Desk, Clerk or De\u{301}sk Porter?";
    let hidden = lines.parse::<Transcript>().unwrap().redacted(&[]).to_string();
    assert!(hidden.contains("bot: NameA, NameB or NameA NameC?"), "{hidden}");
}

#[test]
fn nothing_gets_through_in_any_field_of_a_message() {
    let it = "a@shop.example";
    let message = serde_json::json!({
        "id": it, "raw": it, "mentions": [it], "quote": { "id": it, "text": it },
        "referral": { "id": it, "url": it, "title": it },
    });
    let transcript: Transcript = format!("0s a sends json: {message}").parse().unwrap();
    let hidden = transcript.redacted(&[]).to_string();
    assert!(!hidden.contains("shop") && hidden.contains(r#""text":"mail1@"#), "{hidden}");
}

#[tokio::test(start_paused = true)]
async fn nothing_gets_through_in_a_form_or_a_contacts_card() {
    let test = start().await;
    let mut form = botmesh_spi::Form::default();
    form.data = serde_json::json!({
        "phone": 447_700_900_123_u64, "kind": "a@shop.example", "b@shop.example": true, "age": 42,
    });
    let mut card = Contact::new("Front Desk", "020 7946 0958");
    card.vcard = Some("BEGIN:VCARD\nTEL:020 79\n 46 0958\nNICKNAME:Porter\nEND:VCARD".into());
    test.user("a").send(Message::default().with(Part::Form(form)).with(Part::Contact(card))).await;
    let text = test.transcript().await.redacted(&[]).to_string();
    for secret in ["7700", "shop", "0958", "Porter"] {
        assert!(!text.contains(secret), "{secret} is in\n{text}");
    }
    assert!(text.contains(r#""age":42"#) && text.contains(r#""phone":1202555010"#), "{text}");
}

#[tokio::test(start_paused = true)]
async fn a_stored_chat_is_redacted_and_its_placeholders_are_taken_as_answers() {
    let store = MemoryStore::new();
    let test = TestBot::start(builder().store(store.clone())).await;
    test.advance("1m").await;
    let user = test.user("447700900123").named("Test Customer");
    for text in ["hi", "signup", "Someone@Shop.example", "+44 7700 900123", "menu"] {
        user.say(text).await;
        user.reply().await;
    }
    user.press("Yes").await;
    user.reply().await;
    let card = Contact::new("Front Desk", "020 7946 0958");
    user.send(Message::default().with(Part::Contact(card))).await;
    user.reply().await;
    test.bot().stop().await;

    let idle = builder().store(store).transport(MockTransport::new()).build().unwrap();
    let text = Transcript::stored(&idle, &user.chat(), &[]).await.unwrap().to_string();
    for secret in ["7700", "7946", "test", "customer", "someone", "shop", "desk"] {
        assert!(!text.to_lowercase().contains(secret), "{secret} is in\n{text}");
    }
    assert!(text.contains("bot: mail1@example.com +12025550100\n"), "{text}");
    File::with(text).golden().replay(&start().await).await;
}

#[tokio::test(start_paused = true)]
async fn a_stored_group_of_many_pages_replays() {
    let test = start().await;
    let member = test.member("team", "a");
    for number in 0..200 {
        member.other("b").say("not for the bot").await;
        let mut message = Message::new("", format!("line {number}"));
        message.mentions_bot = true;
        member.send(message).await;
        member.reply().await;
        test.advance("1s").await;
    }
    let text = Transcript::stored(test.bot(), &member.chat(), &[]).await.unwrap().to_string();
    assert_eq!(text.lines().count(), 600);
    assert!(text.contains("0s        user-2 in group-1 mentions the bot: line 0\n"), "{text}");
    File::with(text).golden().replay(&start().await).await;
}

#[tokio::test(start_paused = true)]
async fn a_stored_chat_keeps_its_kind_whatever_was_said_in_it() {
    let test = start().await;
    let (member, user) = (test.member("team", "a"), test.user("b"));
    member.say("not for the bot").await;
    user.say("@test_bot hello").await;
    user.reply().await;
    test.advance("1s").await;
    for (peer, line) in
        [(member, "user-1 in group-1: not for the bot\n"), (user, "user-1: @test_bot hello\n")]
    {
        let text = Transcript::stored(test.bot(), &peer.chat(), &[]).await.unwrap().to_string();
        assert!(text.contains(line), "{text}");
        File::with(text).golden().replay(&start().await).await;
    }
}

#[tokio::test(start_paused = true)]
async fn a_stored_direct_chat_has_one_user_under_any_of_their_ids() {
    let test = start().await;
    let user = test.user("first");
    for peer in [user.clone(), user.other("second")] {
        peer.say("I am second").await;
        peer.reply().await;
    }
    test.advance("1s").await;
    let text = Transcript::stored(test.bot(), &user.chat(), &[]).await.unwrap().to_string();
    assert_eq!(text.matches(" user-1: I am ").count(), 2, "{text}");
    assert!(!text.contains(" in ") && !text.contains("second"), "{text}");
}

#[tokio::test(start_paused = true)]
async fn a_stored_answer_to_a_numbered_menu_replays() {
    let start = || TestBot::start_on(MockTransport::baileys(), builder());
    let test = start().await;
    let user = test.user("a");
    for text in ["menu", "1"] {
        user.say(text).await;
        user.reply().await;
    }
    test.advance("1s").await;
    let text = Transcript::stored(test.bot(), &user.chat(), &[]).await.unwrap().to_string();
    assert!(text.contains("user-1: 1\n") && text.contains("bot: Yes\n"), "{text}");
    File::with(text).golden().replay(&start().await).await;
}
