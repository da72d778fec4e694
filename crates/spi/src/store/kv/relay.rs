//! A background task with no runtime: whoever is waiting polls it.
//!
//! No caller owns the task, so one that is dropped or stalls takes nothing with it. Waking the task
//! wakes them all, and the first to run polls it. With no callers it rests until the next one comes.

use std::{
    future::poll_fn,
    mem::take,
    panic::{AssertUnwindSafe, catch_unwind},
    pin::pin,
    sync::{
        Arc,
        atomic::{AtomicBool, AtomicU64, Ordering::SeqCst},
    },
    task::{Context, Wake, Waker},
};

use foldhash::HashMap;
use parking_lot::Mutex;

use crate::BoxFuture;

pub(super) struct Relay {
    task: Mutex<BoxFuture<'static, ()>>,
    has_ended: AtomicBool,
    bell: Arc<Bell>,
    next_caller: AtomicU64,
}

/// The task's waker.
struct Bell {
    has_rung: AtomicBool,
    callers: Mutex<HashMap<u64, Waker>>,
}

impl Wake for Bell {
    fn wake(self: Arc<Self>) {
        self.has_rung.store(true, SeqCst);
        self.wake_callers();
    }
}

impl Bell {
    fn wake_callers(&self) {
        let callers = take(&mut *self.callers.lock());
        callers.into_values().for_each(Waker::wake);
    }
}

/// Takes a caller's waker back when it leaves.
struct Caller<'a>(&'a Bell, u64);

impl Drop for Caller<'_> {
    fn drop(&mut self) {
        // Bound to a name, so that the waker is dropped outside the lock.
        let _waker = self.0.callers.lock().remove(&self.1);
    }
}

impl Relay {
    pub(super) fn new(task: BoxFuture<'static, ()>) -> Self {
        let bell = Arc::new(Bell { has_rung: true.into(), callers: Mutex::default() });
        Self { task: Mutex::new(task), has_ended: false.into(), bell, next_caller: 0.into() }
    }

    /// Whether the task has returned or panicked.
    pub(super) fn has_ended(&self) -> bool {
        self.has_ended.load(SeqCst)
    }

    /// Keeps the task going until `own` is done. That is polled again whenever the task wakes or ends.
    pub(super) async fn alongside<T>(&self, own: impl Future<Output = T>) -> T {
        let caller = Caller(&self.bell, self.next_caller.fetch_add(1, SeqCst));
        let mut own = pin!(own);
        poll_fn(|cx| {
            let _replaced = self.bell.callers.lock().insert(caller.1, cx.waker().clone());
            self.poll_task();
            own.as_mut().poll(cx)
        })
        .await
    }

    fn poll_task(&self) {
        let Some(mut task) = self.task.try_lock() else { return };
        if self.bell.has_rung.swap(false, SeqCst) && !self.has_ended() {
            let waker = Waker::from(self.bell.clone());
            let poll = || task.as_mut().poll(&mut Context::from_waker(&waker)).is_ready();
            // The panic is not this caller's, and the others have to hear of it too.
            if catch_unwind(AssertUnwindSafe(poll)).unwrap_or(true) {
                self.has_ended.store(true, SeqCst);
                waker.wake();
            }
        }
        drop(task);
        // Those who answered the bell meanwhile found the task taken, and this caller may not be back.
        // Looking under the callers' lock means that each of them is either woken or finds it free.
        let callers = self.bell.callers.lock();
        if self.bell.has_rung.load(SeqCst) {
            drop(callers);
            self.bell.wake_callers();
        }
    }
}
