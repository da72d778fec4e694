//! The checks behind [`store_conformance!`](crate::store_conformance). Each takes an empty store,
//! and panics if the store breaks the contract.

mod batches;
mod bot;
mod order;
mod random;
mod records;
mod support;

pub use batches::*;
pub use bot::*;
pub use order::*;
pub use random::*;
pub use records::*;

/// Defines a `#[tokio::test]` for each check of the store contract.
///
/// The expression is evaluated in each test, may `.await`, and gives an empty store and anything
/// that has to outlive it, such as a temporary folder.
///
/// ```
/// mod conformance {
///     botmesh_testing::store_conformance!((botmesh_core::MemoryStore::new(), ()));
/// }
/// ```
#[macro_export]
macro_rules! store_conformance {
    ($fixture:expr) => {
        $crate::conformance!(store $fixture;
            gives_back_what_it_was_given
            keeps_awkward_keys_apart
            keeps_large_numbers_exact
            keeps_extreme_due_times_exact
            takes_long_names
            applies_changes_in_order
            applies_all_of_a_batch_or_none
            lets_one_of_many_racers_win
            keeps_concurrent_batches_apart
            guards_absence_against_a_plain_put
            guards_records_that_it_only_reads
            survives_a_dropped_write
            carries_on_past_a_stalled_write
            scans_in_order_by_pages
            finds_due_records_by_pages
            orders_due_ties_by_key
            lists_chats_by_pages
            takes_large_batches_and_values
            carries_a_bot_through_a_crash
            keeps_awkward_ids_apart_in_a_bot
            agrees_with_the_memory_store
        );
    };
}

#[doc(hidden)]
#[macro_export]
macro_rules! conformance {
    ($suite:ident $fixture:expr; $($check:ident)*) => {$(
        #[tokio::test]
        async fn $check() {
            let (subject, _keep) = $fixture;
            $crate::$suite::$check(subject).await;
        }
    )*};
}
