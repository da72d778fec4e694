use botmesh_internal::{
    records::{Step, StepKind},
    replay::{Recall, Replay},
};
use proptest::prelude::*;

/// Runs `code` against a record in which the steps `done` gave 0, 1, 2 and so on, and `?` waits.
/// Returns what the code was given if it reached the wait.
fn replay(done: &str, code: &str) -> Option<Vec<usize>> {
    let step = |(index, key): (usize, char)| Step {
        kind: StepKind::Ask,
        key: key.to_string().into(),
        value: serde_json::value::to_raw_value(&index).unwrap().into(),
    };
    let mut replay =
        Replay::new(done.chars().enumerate().map(step).collect(), (StepKind::Ask, "?".into()));
    let mut given = Vec::new();
    for key in code.chars().chain(['?']) {
        match replay.recall(StepKind::Ask, &key.to_string().into()) {
            Recall::Done(value) => given.push(value.get().parse().unwrap()),
            Recall::Waiting => return Some(given),
            Recall::New | Recall::Mismatch => break,
        }
    }
    None
}

#[test]
fn a_step_that_is_gone_is_passed_over_but_one_that_moved_is_not() {
    assert_eq!(replay("abab", "abab"), Some(vec![0, 1, 2, 3]));
    assert_eq!(replay("abab", "bb"), Some(vec![1, 3]));
    assert_eq!(replay("abab", "bab"), None);
    assert_eq!(replay("aaa", "aa"), None);
    assert_eq!(replay("ab", "acb"), None);
}

proptest! {
    #![proptest_config(crate::seeded(3000))]

    #[test]
    fn code_matches_exactly_when_it_is_the_record_without_some_keys(done in "[abc]{0,6}", code in "[abc]{0,4}") {
        let kept: Vec<_> = done.char_indices().filter(|(_, key)| code.contains(*key)).collect();
        let matches = kept.iter().map(|(_, key)| *key).eq(code.chars());
        let expected = matches.then(|| kept.iter().map(|(index, _)| *index).collect());
        prop_assert_eq!(replay(&done, &code), expected);
    }
}
