//! Reading the metrics, and adding to them.

use std::collections::BTreeMap;

use crate::{Bot, TransportMetrics, metrics::Metrics};

impl Bot {
    /// The built-in metrics, by the transport's name. A job that has no chat counts under an empty
    /// name.
    pub fn metrics_snapshot(&self) -> BTreeMap<String, TransportMetrics> {
        self.current_metrics().snapshot()
    }

    fn current_metrics(&self) -> &Metrics {
        let engine = self.engine();
        let levels = |name: &str| engine.as_ref().map(|it| it.levels(name)).unwrap_or_default();
        self.0.metrics.set_levels(levels);
        &self.0.metrics
    }

    /// All the bot's metrics, in Prometheus's text format.
    pub fn metrics(&self) -> String {
        self.current_metrics().render()
    }

    /// Adds `amount` to a counter of your own in the bot's [metrics](Self::metrics).
    ///
    /// `name` is the whole Prometheus name, and ends in `_total`. Its first use fixes its help text
    /// and its labels' names, whose order does not matter. A count is left out, with one warning for
    /// each name, if the name is invalid or built in, if the labels differ from the first use, or
    /// past 1,000 sets of label values.
    ///
    /// ```
    /// # fn sold(bot: botmesh_core::Bot) {
    /// bot.count("shop_lamps_sold_total", "Lamps that were paid for", &[("colour", "red")], 2);
    /// # }
    /// ```
    pub fn count(&self, name: &str, help: &str, labels: &[(&str, &str)], amount: u64) {
        self.0.custom_counters.add(self.0.metrics.registry(), name, help, labels, amount);
    }
}
