//! A visitor's stream of server-sent events: new rows of their chat, and the bot's typing.

use std::{collections::HashMap, convert::Infallible, future::ready, sync::Arc, time::Duration};

use botmesh_spi::{Entry, Host, Id, web::Body};
use bytes::Bytes;
use futures_util::{Stream, StreamExt, stream};
use http_body::Frame;
use http_body_util::StreamBody;
use parking_lot::Mutex;
use tokio::{sync::watch, time};

use crate::{limits, rejection::Rejection, view::Shown, visitor::Visitor};

/// Shorter than the idle timeout of common proxies. The page takes a long silence for a fault.
const KEEP_ALIVE: Duration = Duration::from_secs(15);

/// The visitors who have a stream open, each with the bot's typing signal in their chat.
#[derive(Default)]
pub(crate) struct Audience(Mutex<HashMap<Id, Connected>>);

#[derive(Default)]
struct Connected {
    streams: usize,
    typing: watch::Sender<bool>,
}

impl Audience {
    pub(crate) fn join(self: &Arc<Self>, visitor: &Id) -> Result<Seat, Rejection> {
        let mut visitors = self.0.lock();
        if visitors.len() >= limits::CONNECTED_VISITORS && !visitors.contains_key(visitor) {
            return Err(Rejection::TooManyVisitors);
        }
        let connected = visitors.entry(visitor.clone()).or_default();
        if connected.streams >= limits::STREAMS_PER_VISITOR {
            return Err(Rejection::TooManyStreams);
        }
        connected.streams += 1;
        let typing = connected.typing.subscribe();
        Ok(Seat { audience: Arc::clone(self), visitor: visitor.clone(), typing })
    }

    pub(crate) fn show_typing(&self, visitor: &str, is_typing: bool) {
        if let Some(connected) = self.0.lock().get(visitor) {
            connected.typing.send_replace(is_typing);
        }
    }
}

/// One stream's place in the [`Audience`]. A visitor is forgotten with their last seat.
pub(crate) struct Seat {
    audience: Arc<Audience>,
    visitor: Id,
    typing: watch::Receiver<bool>,
}

impl Drop for Seat {
    fn drop(&mut self) {
        let mut visitors = self.audience.0.lock();
        match visitors.get_mut(&self.visitor) {
            Some(connected) if connected.streams > 1 => connected.streams -= 1,
            _ => drop(visitors.remove(&self.visitor)),
        }
    }
}

/// Streams the rows above `after`, until the bot stops or the store fails.
pub(crate) fn open(host: Arc<dyn Host>, visitor: Visitor, seat: Seat, after: u64) -> Body {
    let rows_then_end = rows(host, visitor, after).map(Some).chain(stream::iter([None]));
    let signals = stream::select(typing(seat), keep_alives()).map(Some);
    let frames = stream::select(rows_then_end, signals)
        .scan((), |(), chunk| ready(chunk))
        .take_until(time::sleep(limits::STREAM_LIFETIME))
        .map(|chunk| Ok::<_, Infallible>(Frame::data(chunk)));
    Box::pin(StreamBody::new(frames))
}

fn rows(host: Arc<dyn Host>, visitor: Visitor, after: u64) -> impl Stream<Item = Bytes> {
    stream::unfold((host, visitor, after), |(host, visitor, after)| async move {
        let rows = host.follow(&visitor.account, &visitor.id, after).await.ok()?;
        let after = rows.last()?.seq;
        let events: String = rows.iter().filter_map(message_event).collect();
        Some((events.into(), (host, visitor, after)))
    })
}

fn message_event(row: &Entry) -> Option<String> {
    // JSON escapes line breaks, so no text can end the event or start another.
    let json = serde_json::to_string(&Shown::of(row)?).ok()?;
    Some(format!("event: message\nid: {}\ndata: {json}\n\n", row.seq))
}

fn typing(seat: Seat) -> impl Stream<Item = Bytes> {
    stream::unfold(seat, |mut seat| async move {
        seat.typing.changed().await.ok()?;
        let is_typing = *seat.typing.borrow_and_update();
        Some((format!("event: typing\ndata: {is_typing}\n\n").into(), seat))
    })
}

/// The first comes at once, which makes a proxy pass the response's head on.
fn keep_alives() -> impl Stream<Item = Bytes> {
    stream::unfold(Duration::ZERO, |wait| async move {
        time::sleep(wait).await;
        Some((Bytes::from_static(b":\n\n"), KEEP_ALIVE))
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_visitor_is_forgotten_with_their_last_stream() {
        let audience = Arc::new(Audience::default());
        let [first, second] = [(); 2].map(|()| audience.join(&"visitor".into()).unwrap());
        drop(first);
        audience.show_typing("visitor", true);
        assert!(*second.typing.borrow());
        drop(second);
        audience.show_typing("visitor", true);
        assert!(audience.0.lock().is_empty());
    }

    #[test]
    fn a_full_house_admits_only_those_already_in_it() {
        let audience = Arc::new(Audience::default());
        let join = |visitor| audience.join(&Id::of(visitor));
        let _seats: Vec<_> = (0..limits::CONNECTED_VISITORS).map(|n| join(n).unwrap()).collect();
        assert!(matches!(join(limits::CONNECTED_VISITORS), Err(Rejection::TooManyVisitors)));
        assert!(join(0).is_ok());
    }
}
