use std::{io, sync::Arc};

use botmesh_core::{ErrorClass, Refusal, prelude::*};
use botmesh_testing::TestBot;
use parking_lot::Mutex;

use crate::support::*;

#[derive(Clone, Default)]
struct Capture(Arc<Mutex<Vec<u8>>>);

impl io::Write for Capture {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.0.lock().write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        Ok(())
    }
}

#[tokio::test(start_paused = true)]
async fn logs_have_spans_and_errors_and_no_log_error_or_debug_output_has_message_text() {
    let capture = Capture::default();
    let writer = capture.clone();
    let subscriber =
        tracing_subscriber::fmt().with_ansi(false).with_max_level(tracing::Level::TRACE);
    let subscriber = subscriber.with_span_events(tracing_subscriber::fmt::format::FmtSpan::NEW);
    // Global, as tracing caches a lack of interest from tests that run beside this one.
    let thread = std::thread::current().id();
    subscriber
        .with_writer(move || {
            if std::thread::current().id() == thread { writer.clone() } else { Capture::default() }
        })
        .with_env_filter("trace")
        .init();

    let log = Log::default();
    let seen = log.clone();
    let bot = log.listen(eager(), |event| Some(format!("{event:?}"))).on_message(
        async move |ctx: Ctx| {
            ctx.profile().set("card", ctx.text())?;
            let wrong_type = ctx.profile().get::<u32>("card").await;
            let draft = Draft::new(Buttons::new(Markdown::new("{it}").with("it", ctx.text())));
            seen.push(format!("{ctx:?} {:?} {wrong_type:?} {draft:?}", ctx.message()));
            echo(ctx).await
        },
    );
    let test = TestBot::start(bot).await;
    let user = test.user("a");
    test.transport().answer_next(failure(ErrorClass::Permanent(Refusal::Invalid)));
    let id = user.say("/hunter2").await;
    user.edit(&id, "hunter2 again").await;
    test.advance("1m").await;

    let logs = String::from_utf8(capture.0.lock().clone()).unwrap();
    assert!(
        ["turn{chat=mock/bot/a", "send{chat=mock/bot/a", "err=it failed"]
            .iter()
            .all(|it| logs.contains(it)),
        "{logs}"
    );
    let transcript = test.bot().transcript(&user.chat(), None, 10).await;
    let everything = format!(
        "{logs} {:?} {transcript:?} {:?}",
        log.lines(),
        test.bot().dead_letters(None, 10).await
    );
    assert!(!everything.contains("hunter2"), "{everything}");
}

#[tokio::test(start_paused = true)]
async fn a_skipped_read_mark_is_logged_at_debug() {
    let capture = Capture::default();
    let writer = capture.clone();
    let subscriber = tracing_subscriber::fmt().with_ansi(false).with_env_filter("debug");
    // With a second one alive, tracing caches no lack of interest from tests that run beside this one.
    let _second = tracing::Dispatch::new(tracing_subscriber::registry());
    let _logging =
        tracing::subscriber::set_default(subscriber.with_writer(move || writer.clone()).finish());
    let test = TestBot::start(eager().on_message(async |ctx: Ctx| {
        ctx.mark_read().await;
        Ok(())
    }))
    .await;
    test.transport().report(botmesh_core::Connection::QrCode("code".into()));
    test.user("a").say("x").await;
    test.advance("1s").await;
    let logs = String::from_utf8(capture.0.lock().clone()).unwrap();
    assert!(logs.lines().any(|it| it.contains("DEBUG") && it.contains("skipped")), "{logs}");
}
