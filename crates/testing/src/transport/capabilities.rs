//! What a transport declares, checked against itself.

use std::time::Duration;

use botmesh_spi::{Capabilities, ChoiceLimits, Rates, Transport};

use super::Platform;

/// No limit or rate makes its feature unusable, and no feature lacks one that it depends on.
pub async fn declares_consistent_capabilities(platform: impl Platform) {
    let can = platform.transport().capabilities();
    let mut mistakes = Mistakes::default();
    mistakes.of_content(&can);
    mistakes.of_timing(&can);
    for (place, form) in can.buttons.iter().enumerate() {
        mistakes.of_choices(&format!("buttons[{place}]"), form);
    }
    for (name, form) in [("list", can.list), ("poll", can.poll), ("card", can.card)] {
        let Some(form) = form else { continue };
        mistakes.of_choices(name, &form);
        mistakes.unless(form.taps || name == "card", format!("`{name}` needs `taps`"));
        mistakes.unless(form.title > 0 || name == "poll", format!("`{name}.title` is zero"));
    }
    assert!(mistakes.0.is_empty(), "mend `Transport::capabilities`: {}", mistakes.0.join("; "));
}

#[derive(Default)]
struct Mistakes(Vec<String>);

impl Mistakes {
    fn unless(&mut self, holds: bool, mistake: impl Into<String>) {
        self.0.extend((!holds).then(|| mistake.into()));
    }

    fn of_content(&mut self, can: &Capabilities) {
        self.unless(can.text > 0, "`text` is zero");
        let counts_text = can.marked_up_length.is_none_or(|length| {
            ["x", "語", "😀"].iter().all(|&text| length(&text.into()) >= can.unit.measure(text))
        });
        self.unless(counts_text, "`marked_up_length` has to count in `unit`, the text included");
        for (place, limits) in can.media.iter().enumerate() {
            let kind = limits.kind;
            let is_first = can.media[..place].iter().all(|earlier| earlier.kind != kind);
            self.unless(is_first, format!("`media` lists {kind:?} twice"));
        }
    }

    fn of_choices(&mut self, name: &str, form: &ChoiceLimits) {
        for (field, limit) in [("count", form.count), ("text", form.text), ("label", form.label)] {
            self.unless(limit > 0, format!("`{name}.{field}` is zero"));
        }
        self.unless(form.taps || form.links, format!("`{name}` takes neither taps nor links"));
        self.unless(!form.taps || form.id_bytes > 0, format!("`{name}.id_bytes` is zero"));
    }

    fn of_timing(&mut self, can: &Capabilities) {
        self.unless(can.typing != Some(Duration::ZERO), "`typing` is zero");
        self.unless(
            can.typing.is_some() || !can.typing_is_local,
            "`typing_is_local` needs `typing`",
        );
        self.unless(can.reply_window != Some(Duration::ZERO), "`reply_window` is zero");
        let extends = |agents| can.reply_window.is_some_and(|window| window <= agents);
        self.unless(
            can.agent_reply_window.is_none_or(extends),
            "`agent_reply_window` needs a `reply_window` that is no longer",
        );
        let Rates { account, recordings, direct, group, .. } = can.rates;
        let mut rates = [account, recordings, direct, group].into_iter().flatten();
        self.unless(
            rates.all(|rate| rate.burst > 0 && !rate.interval.is_zero()),
            "one of the `rates` has a burst or an interval of zero",
        );
    }
}
