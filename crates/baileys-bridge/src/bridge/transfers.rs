//! Files on their way through the pipe. They go in pieces, so other lines pass between them.

use std::{
    collections::HashMap,
    sync::atomic::{AtomicU64, Ordering},
};

use bytes::Bytes;
use parking_lot::Mutex;

use super::wire::Failure;

const PIECE: usize = 192 * 1024;

enum State {
    /// What the sidecar has yet to read.
    Out(Bytes),
    In {
        bytes: Vec<u8>,
        max_bytes: usize,
    },
}

#[derive(Default)]
pub(crate) struct Transfers {
    open: Mutex<HashMap<u64, State>>,
    last_id: AtomicU64,
}

/// Dropping it cancels the transfer.
pub(crate) struct Transfer<'a> {
    pub(crate) id: u64,
    all: &'a Transfers,
}

impl Transfers {
    pub(crate) fn offer(&self, file: Bytes) -> Transfer<'_> {
        self.begin(State::Out(file))
    }

    pub(super) fn expect(&self, max_bytes: usize) -> Transfer<'_> {
        self.begin(State::In { bytes: Vec::new(), max_bytes })
    }

    fn begin(&self, state: State) -> Transfer<'_> {
        let id = self.last_id.fetch_add(1, Ordering::Relaxed);
        self.open.lock().insert(id, state);
        Transfer { id, all: self }
    }

    /// The next piece, which is empty at the end.
    pub(super) fn read(&self, id: u64) -> Result<Bytes, Failure> {
        match self.open.lock().get_mut(&id) {
            Some(State::Out(rest)) => Ok(rest.split_to(rest.len().min(PIECE))),
            _ => Err(cancelled()),
        }
    }

    pub(super) fn write(&self, id: u64, piece: &[u8]) -> Result<(), Failure> {
        let mut open = self.open.lock();
        let Some(State::In { bytes, max_bytes }) = open.get_mut(&id) else {
            return Err(cancelled());
        };
        if bytes.len() + piece.len() > *max_bytes {
            return Err(Failure::new("too_large", format!("the file is over {max_bytes} bytes")));
        }
        bytes.extend_from_slice(piece);
        Ok(())
    }
}

impl Transfer<'_> {
    pub(super) fn into_bytes(self) -> Bytes {
        match self.all.open.lock().remove(&self.id) {
            Some(State::In { bytes, .. }) => bytes.into(),
            _ => Bytes::new(),
        }
    }
}

impl Drop for Transfer<'_> {
    fn drop(&mut self) {
        self.all.open.lock().remove(&self.id);
    }
}

fn cancelled() -> Failure {
    Failure::new("invalid", "the transfer was cancelled")
}
