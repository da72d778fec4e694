//! A transport that is correct but for its flaw.

use std::{
    fmt,
    future::ready,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering},
    },
    time::Duration,
};

use botmesh_spi::{
    Account, BoxFuture, Capabilities, Chat, ChatKind, ChoiceLimits, Command, Envelope, ErrorClass,
    Event, EventKind, Host, Id, MediaKind, MediaLimits, Message, Presence, Refusal, Sender, Sent,
    Text, TextUnit, Transport, TransportError,
    web::{self, Request, Response, Route},
};
use botmesh_testing::transport::Fault;
use http::StatusCode;
use parking_lot::Mutex;
use tokio::time::sleep;

use super::{
    Flaw,
    platform::{Api, KEY, TOKEN},
};

pub(super) struct Broken {
    flaw: Flaw,
    api: Arc<Mutex<Api>>,
    process: u64,
    has_started: AtomicBool,
}

impl Broken {
    pub(super) fn new(flaw: Flaw, api: Arc<Mutex<Api>>) -> Self {
        Self { flaw, api, process: fastrand::u64(..), has_started: AtomicBool::new(false) }
    }

    fn decode(&self, body: &[u8]) -> Option<Event> {
        let (id, text) = str::from_utf8(body).ok()?.split_once(' ')?;
        let message = match self.flaw {
            Flaw::InventsIds => Message::new(Id::of(fastrand::u64(..)), text),
            Flaw::IdsLastOneProcess => Message::new(format!("{}-{id}", self.process), text),
            Flaw::IdIsTheText => Message::new(text, text),
            Flaw::SqueezesSpaces => Message::new(id, text.replace("  ", " ")),
            _ => Message::new(id, text),
        };
        if self.flaw == Flaw::TextInLogs {
            tracing::trace!(text, "decoded a message");
        }
        let account = if self.flaw == Flaw::NamesAnotherAccount { "other" } else { "bot" };
        let (chat, sender) = (Chat::new("user", ChatKind::Direct), Sender::new("user"));
        Some(Event::new(account.into(), chat, Some(sender), EventKind::Message(message)))
    }

    async fn answer(&self, host: &Arc<dyn Host>, request: Request) -> StatusCode {
        let key = request.headers().get("key");
        if !key.is_some_and(|key| key == KEY || self.flaw == Flaw::AnyKeyWillDo) {
            return StatusCode::UNAUTHORIZED;
        }
        let events = Vec::from_iter(self.decode(request.body()));
        if self.flaw == Flaw::AnswersBeforeAdmitting {
            let host = host.clone();
            tokio::spawn(async move { host.admit(events).await });
        } else if host.admit(events).await.is_err() && self.flaw != Flaw::IgnoresFailedAdmission {
            return StatusCode::SERVICE_UNAVAILABLE;
        }
        StatusCode::OK
    }

    fn post(&self, envelope: Envelope<'_>) -> Result<Sent, TransportError> {
        let text = envelope.content.text().cloned().unwrap_or_default();
        let markup =
            if self.flaw == Flaw::LeavesMarkupUnescaped { text.plain } else { mark_up(&text) };
        let key = (self.flaw == Flaw::RepeatsSafely).then_some(envelope.idempotency_key);
        let posted = self.api.lock().post(&markup, envelope.content, key);
        posted.map(|number| Sent::new(format!("out-{number}"))).map_err(|fault| {
            let token = if self.flaw == Flaw::TokenInErrors { TOKEN } else { "…" };
            TransportError::new(self.class(fault), format!("POST /{token}/send failed"))
        })
    }

    fn class(&self, fault: Option<Fault>) -> ErrorClass {
        let repeats = matches!(self.flaw, Flaw::RepeatsSafely | Flaw::RepeatsBlindly);
        match fault.filter(|_| self.flaw != Flaw::CallsEveryErrorInvalid) {
            Some(Fault::RateLimit) => ErrorClass::SlowDownAccount(Duration::from_secs(1)),
            Some(Fault::LostAnswer) if !repeats => ErrorClass::OutcomeUnknown,
            Some(Fault::LostAnswer | Fault::ServerError) => ErrorClass::Retry,
            Some(Fault::Blocked) => ErrorClass::Permanent(Refusal::Unreachable),
            Some(Fault::BadToken) => ErrorClass::Unavailable,
            _ => ErrorClass::Permanent(Refusal::Invalid),
        }
    }
}

/// Only the length of the styles' markup matters here, not its place.
fn mark_up(text: &Text) -> String {
    text.plain.replace('\\', r"\\").replace('*', r"\*") + &"**".repeat(text.spans.len())
}

impl fmt::Debug for Broken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_tuple("Broken").field(&(self.flaw == Flaw::TokenInDebug).then_some(TOKEN)).finish()
    }
}

impl Transport for Broken {
    fn name(&self) -> &str {
        "broken"
    }

    fn capabilities(&self) -> Capabilities {
        let over = |flaw, limit: usize| limit + usize::from(self.flaw == flaw);
        let mut can = Capabilities::default();
        can.text = over(Flaw::OverstatesText, 200);
        can.styles = true;
        match self.flaw {
            Flaw::CountsCodePoints => can.unit = TextUnit::Chars,
            Flaw::ForgetsItsMarkup => {}
            _ => can.marked_up_length = Some(|text| TextUnit::Utf16.measure(&mark_up(text))),
        }
        let (bytes, caption) =
            (over(Flaw::OverstatesFiles, 1000), over(Flaw::OverstatesCaptions, 100));
        can.media = vec![MediaLimits::new(MediaKind::Image, bytes, caption)];
        let [few, mut many, mut list, mut poll, mut card] = [ChoiceLimits::new(3, 200, 20); 5];
        (many.count, many.links) = (over(Flaw::OverstatesSecondButtons, 5), true);
        list.description = over(Flaw::OverstatesRows, 20);
        poll.label = over(Flaw::OverstatesOptions, 20);
        card.title = over(Flaw::OverstatesTitles, 20);
        can.buttons = vec![few, many];
        (can.list, can.poll, can.card) = (Some(list), Some(poll), Some(card));
        can.location = self.flaw == Flaw::ClaimsLocations;
        can.edit = self.flaw == Flaw::ClaimsEdits;
        can.read_marks = self.flaw == Flaw::ClaimsReadMarks;
        let day = Some(Duration::from_hours(24));
        can.reply_window = day.filter(|_| self.flaw != Flaw::HasOnlyAnAgentWindow);
        can.agent_reply_window = day;
        can
    }

    fn start<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        _: &'a [Command],
    ) -> BoxFuture<'a, Result<Vec<Account>, TransportError>> {
        if self.flaw == Flaw::TokenInSpans {
            let _span = tracing::debug_span!("start", token = TOKEN);
        }
        let fails = self.has_started.swap(true, Ordering::Relaxed) && self.flaw == Flaw::StartsOnce;
        let spent = TransportError::new(ErrorClass::Unavailable, "already started");
        Box::pin(ready(if fails { Err(spent) } else { Ok(vec![Account::new("bot")]) }))
    }

    fn receive<'a>(
        &'a self,
        host: &'a Arc<dyn Host>,
        closing: BoxFuture<'static, ()>,
    ) -> BoxFuture<'a, ()> {
        let read = async {
            while self.flaw.needs_a_connection() {
                let pushed = std::mem::take(&mut self.api.lock().pushed);
                for event in pushed.iter().filter_map(|body| self.decode(body.as_bytes())) {
                    let _ = host.admit(vec![event]).await;
                }
                sleep(Duration::from_millis(100)).await;
            }
        };
        Box::pin(async {
            tokio::select! {
                () = read => {}
                () = closing, if self.flaw != Flaw::ReceivesForever => {}
            }
        })
    }

    fn routes(&self) -> Vec<Route> {
        vec![Route::Exact("/hook".into())]
    }

    fn serve<'a>(&'a self, host: &'a Arc<dyn Host>, request: Request) -> BoxFuture<'a, Response> {
        Box::pin(async { web::status(self.answer(host, request).await) })
    }

    fn send<'a>(
        &'a self,
        _: &'a Arc<dyn Host>,
        envelope: Envelope<'a>,
    ) -> BoxFuture<'a, Result<Sent, TransportError>> {
        Box::pin(ready(match self.post(envelope) {
            Err(_) if self.flaw == Flaw::RetriesByItself => self.post(envelope),
            outcome => outcome,
        }))
    }

    fn presence<'a>(
        &'a self,
        _: &'a str,
        _: &'a str,
        _: Presence<'a>,
    ) -> BoxFuture<'a, Result<(), TransportError>> {
        Box::pin(ready(Err(TransportError::permanent(Refusal::Unsupported, "no such method"))))
    }
}
