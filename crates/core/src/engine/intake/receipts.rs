//! News of what the bot sent.

use botmesh_spi::{
    ErrorClass, Progress, Receipt, Refusal,
    store::{Body, Key, Kind, Record, StoreError},
};

use super::Admitted;
use crate::engine::{chat::Locked, read};

impl Locked<'_> {
    /// A receipt is kept apart from its message, so it can arrive before the answer to the send.
    pub(super) async fn store_receipt(
        &mut self,
        receipt: &Receipt,
    ) -> Result<Admitted, StoreError> {
        let is_news = self.raise_watermark(receipt) | self.raise_progress(receipt).await?;
        Ok(if is_news { Admitted::News } else { Admitted::Nothing })
    }

    fn raise_watermark(&mut self, receipt: &Receipt) -> bool {
        let Some(through) = receipt.through.map(|through| through.min(self.now)) else {
            return false;
        };
        let head = &mut self.edit().head;
        let mark = match receipt.progress {
            Progress::Delivered => &mut head.delivered_through,
            Progress::Read => &mut head.read_through,
            _ => return false,
        };
        std::mem::replace(mark, through.max(*mark)) < through
    }

    async fn raise_progress(&mut self, receipt: &Receipt) -> Result<bool, StoreError> {
        if receipt.target.is_empty() {
            return Ok(false);
        }
        let key = Key::named(self.owner(), Kind::Receipt, &receipt.target);
        let earlier = read::value::<Progress>(self.engine.store(), key.clone()).await?;
        let (earlier, version) = earlier.unzip();
        if earlier.is_some_and(|earlier| rank(&earlier) >= rank(&receipt.progress)) {
            return Ok(false);
        }
        // Another replica may be storing another status of the same message.
        self.batch.expect(key.clone(), version);
        let record = Record::new(key, Body::new(receipt.progress.clone()));
        // Its version is when it was saved, which is what retention goes by.
        let next = version.map_or(0, |version| version + 1);
        self.batch.put(record.version(next.max(self.now.as_millis().unsigned_abs())));
        if let Progress::Failed(error) = &receipt.progress
            && error.class() == ErrorClass::Permanent(Refusal::Unreachable)
        {
            self.edit().head.unreachable = true;
        }
        self.fall_back_late(&receipt.target, &receipt.progress).await?;
        Ok(true)
    }
}

fn rank(progress: &Progress) -> u8 {
    match progress {
        Progress::Failed(_) => 1,
        Progress::Delivered => 2,
        Progress::Read => 3,
        _ => 0,
    }
}
