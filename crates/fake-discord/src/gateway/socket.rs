//! The WebSocket side.

use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use tokio::{
    net::{TcpListener, TcpStream},
    sync::mpsc,
    time::timeout,
};
use tokio_websockets::{CloseCode, Message, ServerBuilder};

use super::Outgoing;
use crate::state::{Shared, change, stopped};

const CLOSING_TIME: Duration = Duration::from_secs(1);

pub(crate) async fn serve(listener: TcpListener, state: Shared) {
    let accept = async {
        while let Ok((stream, _)) = listener.accept().await {
            tokio::spawn(converse(stream, state.clone()));
        }
    };
    tokio::select! {
        () = accept => {}
        () = stopped(state.clone()) => {}
    }
}

async fn converse(stream: TcpStream, state: Shared) {
    drop(stream.set_nodelay(true));
    let Ok((_, mut socket)) = ServerBuilder::new().accept(stream).await else { return };
    let (outbox, mut queue) = mpsc::unbounded_channel();
    let connection = change(&state, |state| state.gateway.greet(outbox));
    let mut client_code = None;
    let is_orderly = loop {
        tokio::select! {
            outgoing = queue.recv() => match outgoing {
                // A failed write is left for the read to find, which may yet see a close code.
                Some(Outgoing::Frame(frame)) => drop(socket.send(Message::text(frame)).await),
                Some(Outgoing::Close(code)) => {
                    // A code that cannot be sent, such as 1006, stands for a close without one.
                    let code = CloseCode::try_from(code).ok().filter(|code| !code.is_reserved());
                    break socket.send(Message::close(code, "")).await.is_ok();
                }
                None => break false,
            },
            incoming = socket.next() => {
                let Some(Ok(message)) = incoming else { break false };
                if let Some((code, _)) = message.as_close() {
                    client_code = Some(code.into());
                    break true;
                }
                if message.is_text() || message.is_binary() {
                    change(&state, |state| state.gateway.receive(connection, message.as_payload()));
                }
            }
        }
    };
    change(&state, |state| state.gateway.hang_up(connection, client_code));
    if is_orderly {
        // Reading on completes the closing handshake.
        let drain = async { while let Some(Ok(_)) = socket.next().await {} };
        drop(timeout(CLOSING_TIME, drain).await);
    }
}
