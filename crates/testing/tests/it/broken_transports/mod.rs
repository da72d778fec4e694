//! Transports with one deliberate flaw each, and the checks that have to catch them.

mod platform;
mod transport;

use platform::Fake;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Flaw {
    None,
    /// It is correct, as its platform drops a send whose key it has seen.
    RepeatsSafely,
    RepeatsBlindly,
    InventsIds,
    IdsLastOneProcess,
    IdIsTheText,
    NamesAnotherAccount,
    SqueezesSpaces,
    AnyKeyWillDo,
    AnswersBeforeAdmitting,
    IgnoresFailedAdmission,
    LeavesMarkupUnescaped,
    OverstatesText,
    CountsCodePoints,
    ForgetsItsMarkup,
    OverstatesCaptions,
    OverstatesFiles,
    OverstatesSecondButtons,
    OverstatesRows,
    OverstatesOptions,
    OverstatesTitles,
    ClaimsLocations,
    ClaimsEdits,
    ClaimsReadMarks,
    HasOnlyAnAgentWindow,
    CallsEveryErrorInvalid,
    RetriesByItself,
    TokenInDebug,
    TokenInErrors,
    TokenInSpans,
    TextInLogs,
    StartsOnce,
    DropsRefusedPushes,
    ReceivesForever,
}

impl Flaw {
    fn needs_a_connection(self) -> bool {
        matches!(self, Self::DropsRefusedPushes | Self::ReceivesForever)
    }
}

mod sound {
    botmesh_testing::transport_conformance!(super::Fake::new(super::Flaw::None));
}

#[tokio::test(start_paused = true)]
async fn an_idempotent_platform_may_retry_a_lost_answer() {
    botmesh_testing::transport::classes_a_lost_answer(Fake::new(Flaw::RepeatsSafely)).await;
}

macro_rules! caught {
    ($($test:ident: $flaw:ident by $check:ident saying $message:literal;)*) => {$(
        #[tokio::test(start_paused = true)]
        #[should_panic(expected = $message)]
        async fn $test() {
            botmesh_testing::transport::$check(Fake::new(Flaw::$flaw)).await;
        }
    )*};
}

caught! {
    invented_ids: InventsIds by keeps_ids_under_redelivery saying "changed on redelivery";
    passing_ids: IdsLastOneProcess by keeps_ids_across_a_restart saying "changed after a restart";
    ids_from_text: IdIsTheText by tells_equal_messages_apart saying "share the id";
    wrong_account: NamesAnotherAccount by describes_a_message_as_the_contract_asks
        saying "an account that `start` returned";
    changed_input: SqueezesSpaces by receives_awkward_text_unchanged saying "line breaks was changed";
    unchecked_key: AnyKeyWillDo by refuses_a_request_without_credentials saying "wrong credentials";
    early_answer: AnswersBeforeAdmitting by acknowledges_only_what_is_admitted
        saying "answered 200 OK before";
    lost_message: IgnoresFailedAdmission by loses_nothing_when_admission_fails saying "expected 503";
    changed_output: LeavesMarkupUnescaped by sends_awkward_text_unchanged saying "was changed";
    long_text: OverstatesText by sends_text_at_its_limit saying "'x' at `text` = 201";
    wrong_unit: CountsCodePoints by sends_text_at_its_limit saying "'😀' at `text` = 200 Chars";
    uncounted_escapes: ForgetsItsMarkup by sends_text_at_its_limit saying "markup characters";
    uncounted_styles: ForgetsItsMarkup by sends_styled_text_at_its_limit saying "a styled text";
    long_caption: OverstatesCaptions by sends_captions_at_their_limits saying "`caption` = 101";
    large_file: OverstatesFiles by sends_files_at_their_limits saying "Image and 1001 bytes";
    many_buttons: OverstatesSecondButtons by sends_buttons_at_their_limits saying "count: 6";
    long_rows: OverstatesRows by sends_a_list_at_its_limits saying "description: 21";
    long_options: OverstatesOptions by sends_a_poll_at_its_limits saying "label: 21";
    long_title: OverstatesTitles by sends_a_card_at_its_limits saying "title: 21";
    no_locations: ClaimsLocations by sends_each_declared_kind_of_content saying "a location";
    no_edits: ClaimsEdits by acts_on_earlier_messages saying "an edit";
    no_read_marks: ClaimsReadMarks by shows_declared_presence saying "Read(";
    lone_window: HasOnlyAnAgentWindow by declares_consistent_capabilities saying "`reply_window`";
    rate_limit: CallsEveryErrorInvalid by classes_a_rate_limit saying "expected `SlowDown`";
    server_error: CallsEveryErrorInvalid by classes_a_server_error saying "expected `Retry`";
    blocked: CallsEveryErrorInvalid by classes_a_blocked_recipient saying "(Unreachable)";
    bad_token: CallsEveryErrorInvalid by classes_a_bad_token saying "expected `Unavailable`";
    lost_answer: CallsEveryErrorInvalid by classes_a_lost_answer saying "got Permanent(Invalid)";
    double_send: RepeatsBlindly by classes_a_lost_answer saying "has 2 copies";
    hidden_retry: RetriesByItself by classes_a_server_error saying "make one attempt";
    token_in_debug: TokenInDebug by shows_no_secret_or_text saying "a secret is in the transport's";
    token_in_error: TokenInErrors by shows_no_secret_or_text saying "a secret is in an error";
    token_in_span: TokenInSpans by shows_no_secret_or_text saying "a secret is in `tracing`";
    text_in_log: TextInLogs by shows_no_secret_or_text saying "text is in `tracing`";
    lost_push: DropsRefusedPushes by loses_nothing_when_admission_fails saying "same events again";
    no_stop: ReceivesForever by starts_again_after_a_stop saying "once `closing` resolves";
    one_start: StartsOnce by starts_again_after_a_stop saying "expected the transport to start";
}
