//! Keeps one shard connected, and buffers what it reads.

use std::{error::Error as _, sync::Arc, time::Duration};

use botmesh_spi::{Connection, ErrorClass, Event, EventKind, Id, Refusal, TransportError, lenient};
use serde_json::Value;
use tokio::{
    sync::mpsc,
    time::{Instant, sleep, timeout},
};
use twilight_gateway::{Message, ShardId, ShardState, error::ReceiveMessageErrorType};

use super::{
    BUFFER, Gateway,
    backoff::Backoff,
    bookmark::{Bookmark, Saved},
    close::{Ending, session_lost},
    identify::Permit,
    intake::Item,
    shard::Socket,
};
use crate::{Decoded, Decoder, config::gateway_root, decode::Frame};

const DISPATCH: u8 = 0;
const RECONNECT: u8 = 7;
const INVALID_SESSION: u8 = 9;

/// How long a connection may take to get its session going, once it has stopped replaying.
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(30);
/// A connection that lasts this long clears the backoff.
const STEADY: Duration = Duration::from_secs(30);
/// A session lasts only a few minutes without a connection, and resuming costs nothing.
const LONGEST_RESUME_PAUSE: Duration = Duration::from_secs(8);
/// While resuming works, an interaction that comes in the pause can still be acknowledged.
const LONGEST_PAUSE_AFTER_SUCCESS: Duration = Duration::from_secs(2);
const LONGEST_IDENTIFY_PAUSE: Duration = Duration::from_secs(120);
/// Discord drops connections routinely, so only a run of this many is reported.
const WORTH_REPORTING: u32 = 3;

pub(super) struct Reader<'a> {
    gateway: &'a Gateway<'a>,
    id: ShardId,
    decoder: Decoder,
    buffer: mpsc::Sender<Item>,
    /// Everything up to here is admitted or in the buffer.
    place: Option<Bookmark>,
    permit: Option<Permit<'a>>,
    /// How many connections in a row have not got a session going.
    false_starts: u32,
    is_announced: bool,
    /// Whether the session began here, and not in another process.
    has_heard_all: bool,
}

impl<'a> Reader<'a> {
    pub(super) fn new(
        gateway: &'a Gateway<'a>,
        id: ShardId,
        saved: &Saved,
        buffer: mpsc::Sender<Item>,
    ) -> Self {
        let session = gateway.session;
        let mut decoder = Decoder::new(session.account.clone()).keep_raw(session.settings.keep_raw);
        decoder.roles.clone_from(&saved.roles);
        let place = saved.bookmark.clone();
        if let Some(user) = place.as_ref().and_then(|it| it.user.clone()) {
            decoder.user = user;
        }
        Self {
            gateway,
            id,
            decoder,
            buffer,
            place,
            permit: None,
            false_starts: 0,
            is_announced: false,
            has_heard_all: false,
        }
    }

    pub(super) async fn run(mut self) {
        let (gateway, mut backoff) = (self.gateway, Backoff::default());
        let Gateway { session, host, .. } = gateway;
        loop {
            if self.place.is_none() {
                let Some(permit) = gateway.until_closing(gateway.permit(self.id)).await else {
                    return;
                };
                self.permit = Some(permit);
            }
            let (new_token, began) = (session.new_token.notified(), Instant::now());
            let ending = self.connect().await;
            if began.elapsed() >= STEADY && self.false_starts == 0 {
                backoff = Backoff::default();
            }
            match ending {
                Ending::Closing => return,
                Ending::Dropped(why) if backoff.failures + 1 < WORTH_REPORTING => {
                    tracing::debug!(
                        shard = self.id.number(),
                        why,
                        "reconnecting to Discord's gateway"
                    );
                }
                Ending::Dropped(why) => {
                    let detail =
                        format!("the connection to Discord's gateway keeps failing: {why}");
                    host.report(TransportError::new(ErrorClass::Retry, detail));
                }
                Ending::Expired(why) => match self.place.take() {
                    Some(_) => host.report(session_lost(self.id, why)),
                    None => host.report(TransportError::new(
                        ErrorClass::Retry,
                        "Discord refused a new session",
                    )),
                },
                Ending::Fatal(error) => {
                    self.is_announced = false;
                    host.connection(&session.account.id, Connection::Disconnected(error.clone()));
                    host.report(error);
                    gateway.until_closing(new_token).await;
                }
                Ending::Overflow => {
                    let detail = "the bot is taking no events, so they are left with Discord, which keeps them for a few minutes";
                    host.report(TransportError::new(ErrorClass::Retry, detail));
                    gateway.until_closing(self.buffer.reserve_many(BUFFER)).await;
                }
            }
            let longest = match (&self.place, self.false_starts) {
                (Some(_), 0) => LONGEST_PAUSE_AFTER_SUCCESS,
                (Some(_), _) => LONGEST_RESUME_PAUSE,
                (None, _) => LONGEST_IDENTIFY_PAUSE,
            };
            if gateway.until_closing(sleep(backoff.next(longest))).await.is_none() {
                return;
            }
        }
    }

    async fn connect(&mut self) -> Ending {
        let (gateway, place) = (self.gateway, self.place.as_ref());
        // The server that holds the session may be gone, and the main one can often resume it too.
        let resume_url =
            place.and_then(|it| it.resume_url.as_deref()).filter(|_| self.false_starts % 3 != 2);
        let mut shard =
            Socket::open(gateway.session, self.id, resume_url.unwrap_or(&gateway.plan.url), place);
        self.false_starts += 1;
        let ending = gateway.until_closing(self.read(&mut shard)).await;
        self.permit = None;
        shard.suspend().await;
        ending.unwrap_or(Ending::Closing)
    }

    async fn read(&mut self, shard: &mut Socket) -> Ending {
        let mut deadline = Instant::now() + HANDSHAKE_TIMEOUT;
        loop {
            // A burst must not keep the intake, which shares this task, from its turn.
            tokio::task::consume_budget().await;
            let is_active = shard.state() == ShardState::Active;
            let patience = if is_active { Duration::MAX } else { deadline - Instant::now() };
            let text = match timeout(patience, shard.next()).await {
                Err(_) => return Ending::Dropped("it did not answer".into()),
                Ok(None) => return Ending::of_code(None),
                Ok(Some(Ok(Message::Close(frame)))) => {
                    return Ending::of_code(frame.map(|it| it.code));
                }
                Ok(Some(Ok(Message::Text(text)))) => text,
                // twilight's own words would quote the frame.
                Ok(Some(Err(error))) => match error.kind() {
                    ReceiveMessageErrorType::Deserializing { event } => event.clone(),
                    _ => {
                        return Ending::Dropped(
                            error.source().map(ToString::to_string).unwrap_or_default(),
                        );
                    }
                },
            };
            if let Some(permit) = &mut self.permit {
                permit.is_used = true;
            }
            let frame: Frame = match lenient::read(&text) {
                Ok(frame) => frame,
                Err(why) => {
                    self.report_unreadable("frame", &why);
                    continue;
                }
            };
            match frame.op {
                Some(DISPATCH) if self.buffer.capacity() == 0 => return Ending::Overflow,
                Some(DISPATCH) => {
                    deadline = Instant::now() + HANDSHAKE_TIMEOUT;
                    self.dispatch(&frame, shard.state() == ShardState::Resuming);
                }
                Some(INVALID_SESSION) if frame.d != true => {
                    return Ending::Expired("Discord has ended it");
                }
                Some(RECONNECT | INVALID_SESSION) => {
                    return Ending::Dropped("Discord asked for a new connection".into());
                }
                _ => {}
            }
        }
    }

    fn dispatch(&mut self, frame: &Frame, is_replay: bool) {
        let (Gateway { session, host, .. }, data) = (self.gateway, &frame.d);
        let name = frame.t.as_deref().unwrap_or_default();
        match (name, data["nonce"].as_str(), data["id"].as_str()) {
            ("READY", ..) => self.begin_session(data),
            ("RESUMED", ..) => self.connected(),
            ("MESSAGE_CREATE", Some(nonce), Some(id)) if session.nonces.echoed(nonce, id) => {
                let (session, host) = (Arc::clone(session), Arc::clone(host));
                let (nonce, id) = (nonce.to_owned(), Id::from(id));
                tokio::spawn(async move { session.save_echo(&*host, &nonce, &id).await });
            }
            _ => {}
        }
        self.has_heard_all |= name == "READY";
        self.gateway.threads.learn(name, data, self.has_heard_all);
        if let (Some(place), Some(sequence)) = (&mut self.place, frame.s) {
            place.sequence = sequence;
        }
        let mut decoded = self.decoder.decode_frame(frame).unwrap_or_else(|why| {
            self.report_unreadable(name, &why);
            Decoded::Ignored(String::new())
        });
        match &mut decoded {
            Decoded::Interaction(interaction) => session.acknowledge(host, interaction, is_replay),
            Decoded::Role(role) => self.decoder.add_role(role.clone()),
            Decoded::Events(events) => {
                events.iter_mut().for_each(|event| self.name_by_place(event))
            }
            Decoded::Vote { event, .. } => self.name_by_place(event),
            // It only moves the bookmark, which is not worth room in a buffer that is in use.
            Decoded::Ignored(_) if name != "READY" && self.buffer.capacity() < BUFFER => return,
            Decoded::Ignored(_) => {}
        }
        // There is room, so this fails only if the intake has closed. The frame is then replayed.
        let _ = self.buffer.try_send(Item { decoded, is_replay, place: self.place.clone() });
    }

    /// Reactions and votes have no id of their own. A replay keeps their place in the session.
    fn name_by_place(&self, event: &mut Event) {
        if let (EventKind::Reaction(_) | EventKind::PollVote(_), Some(place)) =
            (&event.kind, &self.place)
        {
            event.id = Id::of(format_args!("{}:{}", place.session, place.sequence));
        }
    }

    fn begin_session(&mut self, ready: &Value) {
        let Gateway { session, host, .. } = self.gateway;
        if let Some(user) = ready["user"]["id"].as_str() {
            self.decoder.user = user.into();
        }
        self.place = ready["session_id"].as_str().map(|id| Bookmark {
            session: id.into(),
            resume_url: ready["resume_gateway_url"].as_str().and_then(gateway_root).map(Into::into),
            sequence: 0,
            shards: self.id.total(),
            intents: session.intents.bits(),
            user: Some(self.decoder.user.clone()),
        });
        if let Some(id) = ready["application"]["id"].as_str()
            && std::mem::replace(&mut *session.application.lock(), id.into()) != id
        {
            let (session, host) = (Arc::clone(session), Arc::clone(host));
            tokio::spawn(async move { session.offer_commands(&*host).await });
        }
        self.connected();
    }

    fn connected(&mut self) {
        (self.permit, self.false_starts) = (None, 0);
        if !std::mem::replace(&mut self.is_announced, true) {
            self.gateway.host.connection(&self.gateway.session.account.id, Connection::Connected);
        }
    }

    fn report_unreadable(&self, what: &str, why: &lenient::Unreadable) {
        let detail = format!("a Discord {what:.60} was dropped: {why}");
        self.gateway.host.report(TransportError::permanent(Refusal::Invalid, detail));
    }
}
