//! A running bot.
//!
//! [`intake`] stores what transports hand over. Each [`chat`] that has work gets two tasks: a lane
//! that runs its [`turn`]s, and a courier that empties its [`outbox`]. All three change the chat
//! the same way, by a batch that is conditional on the version of its head. The [`sweeper`] finds
//! work that nothing in this process knows of, and work whose time is near, such as [`jobs`].
//! With a coordinator, the bot is one replica of a [`cluster`].

mod access;
pub(crate) mod broadcast;
mod calls;
mod channel;
mod chat;
mod cluster;
pub(crate) mod dead_letters;
mod health;
mod host;
mod intake;
pub(crate) mod jobs;
mod menus;
pub(crate) mod outage;
mod outbox;
pub(crate) mod privacy;
pub(crate) mod read;
mod records;
pub(crate) mod retention;
mod sweeper;
pub(crate) mod transcript;
pub(crate) mod trigger;
mod turn;
pub(crate) mod values;

use std::sync::{
    Arc,
    atomic::{AtomicU8, AtomicU64, Ordering::SeqCst},
};

pub(crate) use access::{AccessLists, List};
use botmesh_spi::{Id, Timestamp};
pub(crate) use channel::{Account, Channel};
use chat::{Chat, Chats};
use cluster::{Cluster, Tenure};
use foldhash::HashMap;
use futures_util::future::OptionFuture;
pub(crate) use health::TransportHealth;
use intake::EchoFilter;
use jobs::Jobs;
pub(crate) use outbox::queue_outside_turn;
pub(crate) use records::Records;
use tokio::sync::Semaphore;
use tokio_util::{sync::CancellationToken, task::TaskTracker};
pub(crate) use turn::{Attempt, Halt, Space};

use crate::{Bot, ChatKey, Error, config::Settings};

type Accounts = HashMap<Id, Arc<Account>>;

/// Everything that lasts from one start to the next stop.
pub(crate) struct Engine {
    pub(crate) bot: Bot,
    /// Each transport with its accounts, in the order in which they were added to the builder.
    channels: Vec<(Arc<Channel>, Accounts)>,
    chats: Chats,
    cluster: Option<Cluster>,
    jobs: Jobs,
    phase: AtomicU8,
    /// Tells transports and the sweeper to stop.
    closing: CancellationToken,
    /// Transports' receive loops and menus, the sweeper, and calls to admit that are under way.
    intake: TaskTracker,
    /// Lanes, couriers, jobs and calls.
    workers: TaskTracker,
    /// Cuts short the tasks that belong to no chat.
    halted: CancellationToken,
    turn_slots: Semaphore,
    /// Held by the one turn that is running after having been through two crashes.
    quarantine: Semaphore,
    /// Counts changes to users' ids, which outdate what chats remember of them.
    relinks: AtomicU64,
    echoes: Option<EchoFilter>,
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Phase {
    Running,
    /// Intake is closed and work is winding down.
    Closing,
    Halted,
}

impl Engine {
    /// Starts the bot's transports and joins its other replicas. If that fails, what had started is
    /// stopped again.
    pub(crate) async fn connect(bot: &Bot) -> Result<Arc<Self>, Error> {
        let settings = &bot.0.settings;
        let halted = CancellationToken::new();
        let mut engine = Self {
            bot: bot.clone(),
            channels: Vec::new(),
            chats: Chats::new(Tenure::sole(&halted)),
            cluster: bot.0.coordinator.clone().map(Cluster::new),
            jobs: Jobs::default(),
            phase: AtomicU8::new(Phase::Running as u8),
            closing: CancellationToken::new(),
            intake: TaskTracker::new(),
            workers: TaskTracker::new(),
            halted,
            turn_slots: Semaphore::new(settings.max_running_turns.min(Semaphore::MAX_PERMITS)),
            quarantine: Semaphore::new(1),
            relinks: AtomicU64::new(0),
            echoes: settings.echo_filter.then(|| EchoFilter::new(settings)),
        };
        let started = engine.start().await;
        if started.is_err() {
            engine.disconnect().await;
        }
        started.map(|()| Arc::new(engine))
    }

    async fn start(&mut self) -> Result<(), Error> {
        for index in 0..self.bot.0.transports.len() {
            self.start_channel(index).await?;
        }
        Ok(OptionFuture::from(self.cluster.as_ref().map(|it| it.join(self, false)))
            .await
            .unwrap_or(Ok(()))?)
    }

    /// Begins to receive, and to look for stored work.
    pub(crate) fn open(self: &Arc<Self>) {
        for (channel, _) in &self.channels {
            let (engine, listing, channel) = (self.clone(), channel.clone(), channel.clone());
            self.intake.spawn(self.closing.clone().run_until_cancelled_owned(async move {
                menus::keep_current(&engine, &listing).await;
            }));
            let engine = self.clone();
            self.intake.spawn(self.halted.clone().run_until_cancelled_owned(async move {
                cluster::receive(&engine, &channel).await;
            }));
        }
        self.intake
            .spawn(self.closing.clone().run_until_cancelled_owned(sweeper::run(self.clone())));
        let engine = self.clone();
        // The lease has to last while work winds down, so nothing waits for this.
        tokio::spawn(self.halted.clone().run_until_cancelled_owned(async move {
            OptionFuture::from(engine.cluster.as_ref().map(|it| it.run(&engine))).await;
        }));
    }

    /// Closes intake, and waits until the work that has to finish has finished.
    pub(crate) async fn drain(&self) {
        self.phase.store(Phase::Closing as u8, SeqCst);
        self.closing.cancel();
        self.chats.all().iter().for_each(|chat| chat.changed.notify_waiters());
        for tracker in [&self.intake, &self.workers] {
            tracker.close();
            tracker.wait().await;
        }
    }

    /// Drops whatever is still running, as a crash would.
    pub(crate) async fn halt(&self) {
        self.phase.store(Phase::Halted as u8, SeqCst);
        self.closing.cancel();
        self.halted.cancel();
        self.end_tenure(&self.tenure());
        self.workers.close();
        self.workers.wait().await;
    }

    /// Stops the transports, last started first.
    pub(crate) async fn disconnect(&self) {
        for (channel, _) in self.channels.iter().rev() {
            channel.transport.stop().await;
        }
    }

    fn is_in(&self, phase: Phase) -> bool {
        self.phase.load(SeqCst) == phase as u8
    }

    pub(crate) fn is_running(&self) -> bool {
        self.is_in(Phase::Running)
    }

    fn has_halted(&self) -> bool {
        self.is_in(Phase::Halted)
    }

    /// Whether work that has not begun is left for the next start, or for another replica.
    fn leaves_work(&self) -> bool {
        self.has_halted() || self.is_in(Phase::Closing) && self.can_leave_work()
    }

    fn can_leave_work(&self) -> bool {
        self.store().is_durable() || self.cluster.is_some()
    }

    /// Whether it should take on stored work. What could only wait is better left in the store.
    fn has_room(&self) -> bool {
        !self.is_backlog_full() && self.turn_slots.available_permits() > 0
    }

    fn tenure(&self) -> Arc<Tenure> {
        self.chats.tenure()
    }

    pub(crate) fn has_lease(&self) -> bool {
        self.tenure().is_valid()
    }

    /// Stops all that was being done under a lease, as a crash would.
    fn end_tenure(&self, tenure: &Tenure) {
        tenure.ended.cancel();
        self.chats.all().iter().for_each(|chat| chat.halt());
    }

    pub(crate) fn settings(&self) -> &Settings {
        &self.bot.0.settings
    }

    pub(crate) fn store(&self) -> &Records {
        &self.bot.0.store
    }

    pub(crate) fn now(&self) -> Timestamp {
        self.bot.0.clock.now()
    }

    /// The machine may have been suspended. Replicas keep their coordinator's time instead.
    fn catch_up_with_time(&self) {
        if self.cluster.is_none() {
            self.bot.0.clock.follow_jumps();
        }
    }

    fn sleep_until(&self, at: Timestamp) -> tokio::time::Sleep {
        self.bot.0.clock.sleep_until(at)
    }

    pub(crate) fn channel(&self, index: usize) -> &Channel {
        &self.channels[index].0
    }

    fn account(&self, transport: &str, id: &str) -> Option<&Arc<Account>> {
        let mut namesakes = self.channels.iter().filter(|(channel, _)| channel.name == transport);
        namesakes.find_map(|(_, accounts)| accounts.get(id))
    }

    /// The chat with exactly this key, if one of the transports serves it.
    fn chat(&self, key: &ChatKey) -> Option<Arc<Chat>> {
        Some(self.chats.get(self.account(key.transport(), key.account())?, key.id()))
    }
}
