//! A chat's head carries a few small records, and the rest have rows. Whichever way they are kept,
//! and however they move between the two, a restart finds each once.

use botmesh_core::{ErrorClass, Status, prelude::*};
use botmesh_testing::{MockTransport, TestBot};

use crate::support::*;

fn text(rng: &mut fastrand::Rng, name: impl std::fmt::Display) -> String {
    format!("{name}{}", "x".repeat(if rng.bool() { 1 } else { 1500 }))
}

#[tokio::test(start_paused = true)]
async fn unread_messages_of_any_size_survive_edits_deletes_and_crashes() {
    for seed in 0..40 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let config = Config::new().quiet_window("1h").max_wait("1h");
        let builder = Bot::builder(Disk::default()).config(config).on_message(echo);
        let test = TestBot::start_on(MockTransport::new(), builder).await;
        let (user, mut unread) = (test.user("user"), Vec::<(botmesh_core::Id, String)>::new());
        for step in 0..12 {
            let (new, which) = (text(&mut rng, step), rng.usize(..unread.len().max(1)));
            match rng.u8(..4) {
                0 if !unread.is_empty() => user.delete(&unread.remove(which).0).await,
                1 if !unread.is_empty() => {
                    user.edit(&unread[which].0, &new).await;
                    unread[which].1 = new;
                }
                2 => test.crash().await,
                _ => unread.push((user.say(&new).await, new)),
            }
            let mut stored = rows(&test, &user).await;
            stored.retain(|(_, status)| *status == Status::Unread);
            assert!(stored.iter().map(|it| &it.0).eq(unread.iter().map(|it| &it.1)), "seed {seed}");
        }
        test.crash().await;
        user.say("/end").await;
        test.advance("61m").await;
        let turns = test.bot().turns(&user.chat(), None, 9).await.unwrap();
        let taken: usize = turns.iter().map(|turn| turn.messages.len()).sum();
        assert_eq!(taken, unread.len() + 1, "seed {seed}");
    }
}

#[tokio::test(start_paused = true)]
async fn queued_sends_of_any_size_keep_their_order_across_a_crash() {
    for seed in 0..16 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let builder = Bot::builder(Disk::default()).config(Config::new().send_wait("0s"));
        let test = TestBot::start_on(MockTransport::new(), builder).await;
        let user = test.user("user");
        test.transport().answer_next(failure(ErrorClass::SlowDown(time("1m"))));
        let texts = [0, 1, 2].map(|name| text(&mut rng, name));
        for text in &texts {
            test.bot().send(&user.chat(), text.as_str()).await.unwrap();
        }
        test.advance("1s").await;
        test.crash().await;
        assert_eq!(test.bot().queued(&user.chat(), 2).await.unwrap().len(), 2);
        test.advance("1m").await;
        let delivered = test.transport().delivered();
        assert!(delivered.iter().map(|it| it.text()).eq(&texts), "seed {seed}");
        assert!(test.bot().queued(&user.chat(), 9).await.unwrap().is_empty());
    }
}

#[tokio::test(start_paused = true)]
async fn conversations_of_any_size_go_on_after_a_crash() {
    for seed in 0..16 {
        let mut rng = fastrand::Rng::with_seed(seed);
        let survey = flow("survey").ask("a", "A?").ask("b", "B?").ask("c", "C?");
        let survey = survey.say_with(|it| {
            ["a", "b", "c"].map(|key| it.text(key).len()).map(|it| it.to_string()).join(" ")
        });
        let config = Config::new().quiet_window("0s").group_mode(GroupMode::All);
        let builder = Bot::builder(Disk::default()).config(config).flow(survey);
        let test = TestBot::start_on(MockTransport::new(), builder).await;
        let members = ["one", "two", "three"].map(|name| test.member("group", name));
        let mut lengths = [const { Vec::new() }; 3];
        for member in &members {
            member.say("survey").await;
            member.expect("A?").await;
        }
        for next in [Some("B?"), Some("C?"), None] {
            for (member, lengths) in members.iter().zip(&mut lengths) {
                test.advance("1s").await;
                test.crash().await;
                let answer = text(&mut rng, "");
                lengths.push(answer.len().to_string());
                member.say(&answer).await;
                member.expect(next.unwrap_or(&lengths.join(" "))).await;
            }
        }
        test.advance("1s").await;
        for member in &members {
            let left = test.bot().inspect(&member.chat(), &member.user()).await.unwrap();
            assert!(left.conversation.is_none(), "seed {seed}");
        }
    }
}

#[tokio::test(start_paused = true)]
async fn a_transcript_has_an_unread_message_whose_sender_is_linked_while_it_is_read() {
    let (disk, config) = (Disk::default(), Config::new().quiet_window("1h").max_wait("1h"));
    let test = TestBot::start(Bot::builder(disk.clone()).config(config)).await;
    let (old, new) = (test.member("group", "old"), test.member("group", "new"));
    let first = old.say("first").await;
    test.advance("1s").await;
    new.say("second").await;
    old.delete(&first).await;

    let mut link = new.event(botmesh_spi::EventKind::Typing);
    link.sender.as_mut().unwrap().aliases.push("old".into());
    let read = disk.interrupt(rows(&test, &new), test.transport().admit(vec![link])).await;
    assert_eq!(read, [("first".into(), Status::Deleted), ("second".into(), Status::Unread)]);
}
