//! Scheduling and cancelling jobs from outside a turn.

use botmesh_internal::records::short_id;
use botmesh_spi::{
    Id,
    store::{Batch, Written},
};

use crate::{Bot, ChatKey, Error, Job, engine::jobs};

impl Bot {
    /// Stores a job, whether or not the bot is running, and returns its [key](Job::key).
    pub async fn schedule(&self, job: Job) -> Result<Id, Error> {
        let record = job.record(self.now(), |name| self.wiring().jobs.contains_key(name))?;
        let key = job.key.unwrap_or_else(|| short_id(fastrand::u128(..)));
        let keys = jobs::keys(&self.0.store, job.chat.as_ref(), &key).await?;
        let mut batch = Batch::default();
        jobs::replace(&mut batch, &keys, Some(record));
        let _unconditional = self.write_jobs(batch).await?;
        Ok(key)
    }

    /// Cancels the job with this key, of this chat or of none, and returns whether there was one. A
    /// run that has begun is not stopped, but is the last.
    pub async fn cancel_job(&self, chat: Option<&ChatKey>, key: &str) -> Result<bool, Error> {
        let store = &self.0.store;
        let keys = jobs::keys(store, chat, key).await?;
        let mut batch = Batch::default();
        store.get(&keys).await?.into_iter().flatten().for_each(|job| _ = batch.delete(job.key));
        Ok(!batch.changes.is_empty() && store.write(batch).await? == Written::Applied)
    }
}
