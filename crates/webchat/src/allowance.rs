//! How much visitors may add to the store in an hour.
//!
//! Anyone can become any number of visitors, so only a limit on all of them bounds the store. Each has a
//! share of it, so that one alone cannot shut out the rest, and images cannot crowd out text.

use std::{collections::HashMap, time::Duration};

use botmesh_spi::Id;
use parking_lot::Mutex;
use tokio::time::Instant;

const PERIOD: Duration = Duration::from_secs(3600);
/// What the rows around a message are taken to cost.
const OVERHEAD: usize = 1024;
const SHARES: usize = 4;

pub(crate) struct Allowance {
    bytes: usize,
    spent: Mutex<Spent>,
}

struct Spent {
    since: Instant,
    by_all: usize,
    by_visitor: HashMap<Id, usize>,
    is_reported: bool,
}

/// What a message does not fit in.
#[derive(Debug, PartialEq, Eq)]
pub(crate) enum Exhausted {
    Share,
    Whole {
        /// Whether that is the first refusal of the hour.
        is_news: bool,
    },
}

impl Spent {
    fn nothing() -> Self {
        Self { since: Instant::now(), by_all: 0, by_visitor: HashMap::new(), is_reported: false }
    }
}

impl Allowance {
    pub(crate) fn new(bytes: usize) -> Self {
        Self { bytes, spent: Mutex::new(Spent::nothing()) }
    }

    pub(crate) fn spend(&self, visitor: &Id, bytes: usize) -> Result<(), Exhausted> {
        let (mut spent, cost) = (self.spent.lock(), bytes + OVERHEAD);
        if spent.since.elapsed() >= PERIOD {
            *spent = Spent::nothing();
        }
        let theirs = spent.by_visitor.get(visitor).unwrap_or(&0) + cost;
        if theirs > self.bytes / SHARES {
            return Err(Exhausted::Share);
        }
        if spent.by_all + cost > self.bytes {
            let is_news = !std::mem::replace(&mut spent.is_reported, true);
            return Err(Exhausted::Whole { is_news });
        }
        spent.by_all += cost;
        spent.by_visitor.insert(visitor.clone(), theirs);
        Ok(())
    }

    /// Gives back what a message that was not stored has cost, as the page will post it again.
    pub(crate) fn refund(&self, visitor: &Id, bytes: usize) {
        let mut spent = self.spent.lock();
        let Some(theirs) = spent.by_visitor.remove(visitor) else { return };
        let cost = theirs.min(bytes + OVERHEAD);
        spent.by_all -= cost;
        if theirs > cost {
            spent.by_visitor.insert(visitor.clone(), theirs - cost);
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[tokio::test(start_paused = true)]
    async fn it_is_shared_out_refunded_and_renewed() {
        let allowance = Allowance::new(SHARES * OVERHEAD);
        let spend = |visitor: &str| allowance.spend(&visitor.into(), 0);
        assert_eq!([spend("a"), spend("a")], [Ok(()), Err(Exhausted::Share)]);
        assert_eq!(["b", "c", "d"].map(spend), [Ok(()), Ok(()), Ok(())]);
        assert_eq!(
            ["e", "f"].map(spend),
            [true, false].map(|is_news| Err(Exhausted::Whole { is_news }))
        );
        allowance.refund(&"a".into(), 0);
        assert_eq!(spend("a"), Ok(()));
        tokio::time::advance(PERIOD).await;
        assert_eq!(["a", "e"].map(spend), [Ok(()), Ok(())]);
    }
}
