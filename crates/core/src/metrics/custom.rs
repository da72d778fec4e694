//! The counters that plugins and applications make up as they go.

use std::collections::{HashMap, HashSet};

use parking_lot::Mutex;
use prometheus::{Error, IntCounterVec, Opts, Registry};

/// A label that holds a user's id would otherwise grow without end.
const MAX_SERIES: usize = 1000;
const MAX_NAMES: usize = 1000;

#[derive(Default)]
pub(crate) struct CustomCounters(Mutex<HashMap<String, Family>>);

/// The series that share a name.
#[derive(Default)]
struct Family {
    counters: Option<IntCounterVec>,
    series: HashSet<Vec<(String, String)>>,
    has_warned: bool,
}

impl CustomCounters {
    pub(crate) fn add(
        &self,
        registry: &Registry,
        name: &str,
        help: &str,
        labels: &[(&str, &str)],
        amount: u64,
    ) {
        let mut families = self.0.lock();
        if families.len() >= MAX_NAMES && !families.contains_key(name) {
            return;
        }
        let family = families.entry(name.to_owned()).or_default();
        if let Err(err) = family.add(registry, Opts::new(name, help), labels, amount)
            && !std::mem::replace(&mut family.has_warned, true)
        {
            drop(families);
            tracing::warn!(%err, metric = name, "a count was left out of the metrics");
        }
    }
}

impl Family {
    fn add(
        &mut self,
        registry: &Registry,
        opts: Opts,
        labels: &[(&str, &str)],
        amount: u64,
    ) -> Result<(), Error> {
        let counters = match &self.counters {
            Some(counters) => counters,
            None => self.counters.insert(register(registry, opts, labels)?),
        };
        let mut series: Vec<_> =
            labels.iter().map(|&(label, value)| (label.to_owned(), value.to_owned())).collect();
        series.sort();
        if self.series.len() >= MAX_SERIES && !self.series.contains(&series) {
            return Err(Error::Msg(format!("it has {MAX_SERIES} sets of label values already")));
        }
        let labels: HashMap<_, _> = labels.iter().copied().collect();
        counters.get_metric_with(&labels)?.inc_by(amount);
        self.series.insert(series);
        Ok(())
    }
}

fn register(
    registry: &Registry,
    opts: Opts,
    labels: &[(&str, &str)],
) -> Result<IntCounterVec, Error> {
    // This also keeps a name from clashing with the parts of a histogram.
    if !opts.name.ends_with("_total") {
        return Err(Error::Msg("a counter's name ends in `_total`".into()));
    }
    let names: Vec<_> = labels.iter().map(|(name, _)| *name).collect();
    let counters = IntCounterVec::new(opts, &names)?;
    registry.register(Box::new(counters.clone()))?;
    Ok(counters)
}
