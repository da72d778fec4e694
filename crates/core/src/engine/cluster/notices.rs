//! What replicas tell each other. Nothing that has to be right depends on it.

use std::{
    collections::BTreeMap,
    sync::{
        Arc,
        atomic::{AtomicBool, Ordering::Relaxed},
    },
    time::Duration,
};

use botmesh_spi::{
    Id, Presence, Timestamp,
    store::{Coordinator, MAX_NOTICE_BYTES},
};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use tokio::{sync::Notify, time::Instant};

use crate::{
    ChatKey,
    engine::{Engine, outage, read},
};

/// A busy replica gathers its notices for this long, and so says less of each chat.
const GATHER: Duration = Duration::from_millis(5);

/// How many wait for a slow coordinator. Further ones are dropped.
const MAX_PENDING: usize = 10_000;

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(in crate::engine) enum Notice {
    /// The sender has begun a lease, and wants to hear of changes.
    Joined,
    /// A chat has changed, and has no work.
    Idle(ChatKey),
    /// A chat has changed, and has work for this holder, or for whoever takes it.
    Work(ChatKey, Option<u64>),
    /// This user has begun or stopped typing in a chat that another replica holds, whose last
    /// sequence number was this.
    UserTyping(ChatKey, Id, bool, u64),
    /// The bot has begun or stopped typing to this address, whose user may be connected to any replica.
    BotTyping(ChatKey, bool),
    /// The platform has told this chat's whole account to send nothing until then.
    SlowDown(ChatKey, Timestamp),
}

/// Notices on their way out. On the wire they are lines of JSON, below one that names the sender.
pub(super) struct Notices {
    sender: String,
    /// Until when there may be another replica, as far as is known.
    wanted_until: Mutex<Instant>,
    /// Set from a lease's start to its first renewal, as another replica may join before this one is
    /// listening.
    pub(super) is_unsure: AtomicBool,
    pending: Mutex<Pending>,
    has_pending: Notify,
}

#[derive(Default)]
struct Pending {
    /// Only the last change to each chat matters.
    changes: BTreeMap<ChatKey, Notice>,
    others: Vec<Notice>,
}

impl Notices {
    pub(super) fn new() -> Self {
        let (is_unsure, pending, has_pending) = Default::default();
        let wanted_until = Instant::now().into();
        Self {
            sender: read::random_version().to_string(),
            wanted_until,
            is_unsure,
            pending,
            has_pending,
        }
    }

    /// Has notices sent for at least this long.
    pub(super) fn want(&self, time: Duration) {
        let mut until = self.wanted_until.lock();
        *until = (Instant::now() + time).max(*until);
    }

    pub(super) fn push(&self, notice: impl FnOnce() -> Notice) {
        let mut pending = self.pending.lock();
        let is_wanted = self.is_unsure.load(Relaxed) || Instant::now() < *self.wanted_until.lock();
        if !is_wanted || pending.changes.len() + pending.others.len() >= MAX_PENDING {
            return;
        }
        let notice = notice();
        match &notice {
            Notice::Idle(chat) | Notice::Work(chat, _) => {
                drop(pending.changes.insert(chat.clone(), notice))
            }
            _ => pending.others.push(notice),
        }
        self.has_pending.notify_one();
    }

    pub(super) async fn flush(&self, coordinator: &dyn Coordinator) {
        let Pending { changes, others } = std::mem::take(&mut *self.pending.lock());
        let lines =
            changes.into_values().chain(others).filter_map(|it| serde_json::to_string(&it).ok());
        let mut packs = Vec::<String>::new();
        for line in lines {
            let has_room = |pack: &str| pack.len() + 1 + line.len() <= MAX_NOTICE_BYTES;
            match packs.last_mut().filter(|pack| has_room(pack)) {
                Some(pack) => pack.extend(["\n", &line]),
                None if has_room(&self.sender) => packs.push([&self.sender, "\n", &line].concat()),
                None => {}
            }
        }
        for pack in packs {
            if let Err(err) = coordinator.publish(&pack).await {
                return tracing::debug!(%err, "some notices were lost");
            }
        }
    }

    /// Sends and hears notices until it is dropped.
    pub(super) async fn carry(&self, engine: &Arc<Engine>, coordinator: &dyn Coordinator) {
        let send = async {
            loop {
                self.has_pending.notified().await;
                self.flush(coordinator).await;
                tokio::time::sleep(GATHER).await;
            }
        };
        let hear = |pack: &str| {
            let mut lines = pack.lines();
            if lines.next() != Some(&self.sender) {
                self.want(engine.settings().lease);
                // A later version may have notices that this one does not know.
                lines
                    .filter_map(|line| serde_json::from_str(line).ok())
                    .for_each(|it| engine.hear(it));
            }
        };
        let listen = async {
            let mut failures = 0;
            loop {
                outage::wait(
                    &coordinator.listen(&hear).await,
                    "listening for notices",
                    &mut failures,
                )
                .await;
            }
        };
        tokio::join!(send, listen);
    }
}

impl Engine {
    fn hear(self: &Arc<Self>, notice: Notice) {
        if let Notice::Idle(chat) | Notice::Work(chat, _) = &notice
            && let Some(chat) = self.chats.loaded(chat)
        {
            chat.doubt();
            chat.changed.notify_waiters();
        }
        let is_for_us = match &notice {
            Notice::Joined | Notice::Idle(_) => false,
            Notice::Work(_, None) => self.has_room(),
            Notice::Work(_, holder) => *holder == self.tenure().number,
            Notice::UserTyping(chat, ..) => self.chats.loaded(chat).is_some(),
            Notice::BotTyping(..) | Notice::SlowDown(..) => true,
        };
        if is_for_us && self.is_running() {
            let engine = self.clone();
            self.intake.spawn(
                self.closing
                    .clone()
                    .run_until_cancelled_owned(async move { engine.act_on(notice).await }),
            );
        }
    }

    /// If the store fails, the sweeper sees to it later.
    async fn act_on(self: &Arc<Self>, notice: Notice) -> Option<()> {
        match notice {
            Notice::Work(chat, _) => self.chat(&chat)?.revive(self, None).await.ok()?,
            Notice::UserTyping(chat, user, is_typing, last_seq) => {
                let mut locked = self.chat(&chat)?.lock(self).await.ok()?;
                // The store can be quicker with their next message than this notice was.
                if locked.inbox().of(&user).all(|unread| unread.seq <= last_seq) {
                    locked.note_typing(&user, is_typing);
                }
            }
            Notice::BotTyping(address, is_typing) => {
                let presence =
                    if is_typing { Presence::Typing("") } else { Presence::TypingStopped };
                self.account(address.transport(), address.account())?
                    .show(address.id(), presence)
                    .await;
            }
            Notice::SlowDown(chat, until) => {
                self.account(chat.transport(), chat.account())?.gate.close_until(until)
            }
            Notice::Joined | Notice::Idle(_) => {}
        }
        Some(())
    }
}
