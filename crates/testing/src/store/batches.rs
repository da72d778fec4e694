//! Batches: alone, racing, and left by their callers.

use std::time::Duration;

use botmesh_spi::store::{Batch, Key, Kind, Store, Written};
use futures_util::{
    FutureExt as _,
    future::{join, join_all},
};
use tokio::time::sleep;

use super::support::{key, put_all, record, state, text, texts, write};

/// How long a write may take before it counts as held up.
const PATIENCE: Duration = Duration::from_secs(20);

/// The last change to a key in a batch wins, and deleting what is absent is no error.
pub async fn applies_changes_in_order(store: impl Store) {
    let keys @ [a, b, c] = &["a", "b", "c"].map(state);
    put_all(&store, [record(b, 1, "old")]).await;
    let written = write(&store, |batch| {
        batch.put(record(a, 1, "first")).put(record(a, 2, "second"));
        batch.put(record(b, 2, "new")).delete(b.clone());
        batch.delete(c.clone()).put(record(c, 1, "back")).delete(state("never"))
    });
    assert_eq!(written.await, Written::Applied);
    assert_eq!(texts(&store, keys).await, [Some("second".into()), None, Some("back".into())]);
}

/// A failed condition is named, and changes nothing for any owner.
pub async fn applies_all_of_a_batch_or_none(store: impl Store) {
    let (head, seen, other) = (state("head"), state("seen"), key("user", Kind::Contact, 0, ""));
    put_all(&store, [record(&head, 0, "old")]).await;
    let cases = [
        (Some(0), None, Written::Rejected(0)),
        (Some(7), Some(7), Written::Rejected(0)),
        (None, Some(1), Written::Rejected(1)),
        (None, None, Written::Rejected(1)),
        (None, Some(0), Written::Applied),
        // The same batch again, as after a lost answer.
        (None, Some(0), Written::Rejected(1)),
    ];
    let mut applied = false;
    for (seen_version, head_version, expected) in cases {
        let written = write(&store, |batch| {
            batch.expect(seen.clone(), seen_version).expect(head.clone(), head_version);
            batch.put(record(&other, 1, "new")).put(record(&head, 1, "new"))
        });
        assert_eq!(written.await, expected, "expecting {seen_version:?} and {head_version:?}");
        applied |= expected == Written::Applied;
        assert_eq!(text(&store, &head).await.as_deref(), Some(if applied { "new" } else { "old" }));
        assert_eq!(text(&store, &other).await.is_some(), applied);
    }
}

/// Of concurrent batches with one condition, exactly one is applied.
pub async fn lets_one_of_many_racers_win(store: impl Store) {
    let head = state("head");
    for (expected, next) in [(None, 1), (Some(1), 2)] {
        let race = async |racer: usize| {
            write(&store, |batch| {
                batch.expect(head.clone(), expected).put(record(&head, next, &racer.to_string()))
            })
            .await
        };
        let outcomes = join_all((0..50).map(race)).await;
        let winners: Vec<_> =
            (0..50).filter(|racer| outcomes[*racer] == Written::Applied).collect();
        assert_eq!(winners.len(), 1, "winners: {winners:?}");
        assert_eq!(text(&store, &head).await, Some(winners[0].to_string()));
    }
}

/// Batches that may share a transaction still succeed or fail by themselves.
pub async fn keeps_concurrent_batches_apart(store: impl Store) {
    let keys: Vec<_> = (0..300).map(|n| key(&format!("chat {n}"), Kind::Chat, 0, "")).collect();
    let is_bad = |n: usize| n.is_multiple_of(3);
    let attempt = async |n: usize| {
        write(&store, |batch| {
            batch.expect(keys[n].clone(), is_bad(n).then_some(9)).put(record(&keys[n], 1, "x"))
        })
        .await
    };
    let outcomes = join_all((0..keys.len()).map(attempt)).await;
    let found = join_all(keys.iter().map(|key| text(&store, key))).await;
    for n in 0..keys.len() {
        assert_eq!(
            (outcomes[n] == Written::Applied, found[n].is_some()),
            (!is_bad(n), !is_bad(n)),
            "batch {n}"
        );
    }
}

/// A condition of absence holds until its batch is applied, even against a put with no condition.
pub async fn guards_absence_against_a_plain_put(store: impl Store) {
    let race = async |n: usize| {
        let key = key(&format!("chat {n}"), Kind::Seen, 0, "id");
        let put = async |is_guarded: bool| {
            write(&store, |batch| match is_guarded {
                true => batch.expect(key.clone(), None).put(record(&key, 1, "guarded")),
                false => batch.put(record(&key, 2, "plain")),
            })
            .await
        };
        let outcomes = join_all([n.is_multiple_of(2), !n.is_multiple_of(2)].map(put)).await;
        assert_eq!(outcomes[1 - n % 2], Written::Applied, "a batch with no condition");
        // Either the guarded one was first and is overwritten, or it was second and is rejected.
        assert_eq!(text(&store, &key).await.as_deref(), Some("plain"), "after {outcomes:?}");
    };
    // Alone, where they are likely to have a transaction each, and then in a crowd.
    for n in 0..10 {
        race(n).await;
    }
    join_all((10..60).map(race)).await;
}

/// A condition holds for a record that its batch does not change.
pub async fn guards_records_that_it_only_reads(store: impl Store) {
    let race = async |n: usize| {
        let [a, b] = ["a", "b"].map(|side| key(&format!("{side} {n}"), Kind::Chat, 0, ""));
        let claim = async |own: &Key, other: &Key| {
            write(&store, |batch| batch.expect(other.clone(), None).put(record(own, 1, ""))).await
        };
        let (first, second) = join(claim(&a, &b), claim(&b, &a)).await;
        assert_ne!(first, second, "each batch requires that the other has not been applied");
    };
    for n in 0..10 {
        race(n).await;
    }
    join_all((10..60).map(race)).await;
}

/// A write that is dropped at any point is applied whole or not at all, and holds up no other.
pub async fn survives_a_dropped_write(store: impl Store) {
    leave_writes(&store, true).await;
}

/// So is one whose caller stops polling it.
pub async fn carries_on_past_a_stalled_write(store: impl Store) {
    leave_writes(&store, false).await;
}

async fn leave_writes(store: &impl Store, drops: bool) {
    let mut rounds = Vec::new();
    for round in 0..16 {
        let [head, row, other] =
            [("chat", Kind::Chat), ("chat", Kind::Inbox), ("user", Kind::Seen)]
                .map(|(owner, kind)| key(&format!("{owner} {round}"), kind, 0, ""));
        let keys = [head.clone(), row, other];
        let mut batch = Batch::default();
        batch.expect(head.clone(), None);
        keys.iter().for_each(|key| _ = batch.put(record(key, 1, "left")));

        // Each poll may take it a round trip further.
        let mut left = Some(store.write(batch).fuse());
        for poll in 0..round / 2 {
            if poll > 0 {
                sleep(Duration::from_millis(1)).await;
            }
            left.as_mut().map(|left| left.now_or_never());
        }
        left.take_if(|_| drops);

        let rival = write(store, |it| it.expect(head.clone(), None).put(record(&head, 1, "rival")));
        let rival = tokio::select! {
            biased;
            () = sleep(PATIENCE) => panic!("a write is held up by one that was left"),
            written = rival => written,
        };
        rounds.push((keys, rival));
    }
    // Only now, which gives a write that lands late the time to.
    for (keys, rival) in rounds {
        let expected = match rival {
            Written::Applied => [Some("rival"), None, None],
            Written::Rejected(_) => [Some("left"); 3],
        };
        let expected = expected.map(|text| text.map(String::from));
        assert_eq!(texts(store, &keys).await, expected, "the rival of a write was {rival:?}");
    }
}
