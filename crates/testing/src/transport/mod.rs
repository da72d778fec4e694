//! The checks behind [`transport_conformance!`](crate::transport_conformance). Each takes a fresh
//! [`Platform`], runs its transport in a real bot, and panics if the transport breaks the contract.

mod capabilities;
mod choices;
mod faults;
mod features;
mod filler;
mod intake;
mod lifecycle;
mod limits;
mod platform;
mod rig;
mod samples;
mod secrecy;
mod trace;

pub use capabilities::*;
pub use choices::*;
pub use faults::*;
pub use features::*;
pub use intake::*;
pub use lifecycle::*;
pub use limits::*;
pub use platform::{Arrival, Fault, Platform};
pub use rig::Server;
pub use samples::Samples;
pub use secrecy::*;

/// Defines a `#[tokio::test]` for each check of the transport contract.
///
/// The expression is evaluated in each test, may `.await`, and gives a fresh
/// [`Platform`](crate::transport::Platform), whose page has an example.
#[macro_export]
macro_rules! transport_conformance {
    ($platform:expr) => {
        $crate::conformance!(transport ($platform, ());
            declares_consistent_capabilities
            describes_a_message_as_the_contract_asks
            keeps_ids_under_redelivery
            keeps_ids_across_a_restart
            tells_equal_messages_apart
            receives_awkward_text_unchanged
            refuses_a_request_without_credentials
            acknowledges_only_what_is_admitted
            loses_nothing_when_admission_fails
            sends_awkward_text_unchanged
            sends_text_at_its_limit
            sends_styled_text_at_its_limit
            sends_captions_at_their_limits
            sends_files_at_their_limits
            sends_buttons_at_their_limits
            sends_a_list_at_its_limits
            sends_a_poll_at_its_limits
            sends_a_card_at_its_limits
            sends_each_declared_kind_of_content
            acts_on_earlier_messages
            shows_declared_presence
            classes_a_rate_limit
            classes_a_server_error
            classes_a_lost_answer
            classes_a_blocked_recipient
            classes_a_bad_token
            shows_no_secret_or_text
            starts_again_after_a_stop
        );
    };
}
