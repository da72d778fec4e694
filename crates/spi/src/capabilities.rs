use std::time::Duration;

use crate::{Button, ButtonAction, MediaKind, Text};

/// What a platform can do, and its limits. The engine adapts every send to them, so a transport is
/// never asked for what it did not declare.
///
/// The default is plain text of up to 4,096 UTF-16 units and nothing else. Lengths are in
/// [`unit`](Self::unit)s unless they say bytes.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Capabilities {
    /// How the platform counts length.
    pub unit: TextUnit,
    /// The longest text.
    pub text: usize,
    /// Whether text can have [`Span`](crate::Span)s. If not, links are spelled out.
    pub styles: bool,
    /// For a platform that reads markup: how long a text is once the transport has written its styles
    /// and escapes. Splitting leaves room for them.
    pub marked_up_length: Option<fn(&Text) -> usize>,
    /// The kinds of file that it sends.
    pub media: Vec<MediaLimits>,
    /// The forms that buttons can take. They are fitted to the first form that
    /// [takes](ChoiceLimits::takes) them, or else become a numbered menu.
    pub buttons: Vec<ChoiceLimits>,
    /// Lists. One that does not fit becomes buttons or a numbered menu.
    pub list: Option<ChoiceLimits>,
    /// Polls. One that does not fit becomes a numbered menu.
    pub poll: Option<ChoiceLimits>,
    /// Cards. One that does not fit becomes a picture and buttons.
    pub card: Option<ChoiceLimits>,
    /// Whether buttons, lists, polls and cards work in [groups](crate::Transport::chat_kind) too. They do
    /// by default.
    pub choices_in_groups: bool,
    /// Whether it sends places.
    pub location: bool,
    /// Whether it sends contact cards.
    pub contact: bool,
    /// Whether it sends templates.
    pub template: bool,
    /// Whether it takes requests in its own format.
    pub native: bool,
    /// Whether the bot can react to a message.
    pub reaction: bool,
    /// Whether the bot can edit its messages.
    pub edit: bool,
    /// Whether the bot can delete messages.
    pub delete: bool,
    /// How often to renew the typing indicator, if there is one.
    pub typing: Option<Duration>,
    /// Whether users are connected to the bot's own process, so that with several replicas each of them
    /// has to be told of typing.
    pub typing_is_local: bool,
    /// Whether the bot can mark messages as read.
    pub read_marks: bool,
    /// Whether the platform can hold a place for the answer to a message. Sends then say what they
    /// [answer](crate::Envelope::answers), and the transport is
    /// [told](crate::Presence::Unanswered) of a message that gets none.
    pub placeholders: bool,
    /// For how long after a user's last message the bot may send anything but a template, if there
    /// is such a limit.
    pub reply_window: Option<Duration>,
    /// The same for what a [person](crate::Author::Agent) writes, if that is longer.
    pub agent_reply_window: Option<Duration>,
    /// How fast the bot may send.
    pub rates: Rates,
}

impl Default for Capabilities {
    fn default() -> Self {
        Self {
            unit: TextUnit::Utf16,
            text: 4096,
            styles: false,
            marked_up_length: None,
            media: Vec::new(),
            buttons: Vec::new(),
            list: None,
            poll: None,
            card: None,
            choices_in_groups: true,
            location: false,
            contact: false,
            template: false,
            native: false,
            reaction: false,
            edit: false,
            delete: false,
            typing: None,
            typing_is_local: false,
            read_marks: false,
            placeholders: false,
            reply_window: None,
            agent_reply_window: None,
            rates: Rates::default(),
        }
    }
}

/// How a platform counts the length of text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TextUnit {
    /// UTF-16 code units: the safe choice when a platform only says "characters".
    Utf16,
    /// Unicode code points.
    Chars,
    /// UTF-8 bytes.
    Bytes,
}

impl TextUnit {
    /// The length of `text` in this unit.
    pub fn measure(self, text: &str) -> usize {
        match self {
            Self::Utf16 => text.chars().map(char::len_utf16).sum(),
            Self::Chars => text.chars().count(),
            Self::Bytes => text.len(),
        }
    }
}

/// The limits on one kind of file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct MediaLimits {
    /// The kind.
    pub kind: MediaKind,
    /// The largest upload, in bytes.
    pub bytes: usize,
    /// The longest caption, or zero if it takes none. The rest follows as text.
    pub caption: usize,
}

impl MediaLimits {
    /// Uploads of this kind up to `bytes`, with captions up to `caption` long.
    pub fn new(kind: MediaKind, bytes: usize, caption: usize) -> Self {
        Self { kind, bytes, caption }
    }
}

/// The limits on a message that offers choices.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct ChoiceLimits {
    /// The most choices.
    pub count: usize,
    /// The longest text or question above them.
    pub text: usize,
    /// The longest label of a choice.
    pub label: usize,
    /// The longest title of a card, or label of the button that opens a list.
    pub title: usize,
    /// The longest description of a list's row.
    pub description: usize,
    /// How labels, titles and descriptions are counted, if not as text is.
    pub unit: Option<TextUnit>,
    /// The longest id, in bytes.
    pub id_bytes: usize,
    /// Whether a choice can send a tap.
    pub taps: bool,
    /// Whether a button can open a URL.
    pub links: bool,
    /// Whether no two choices may share an id or a label.
    pub distinct: bool,
    /// Whether a card's picture has to be a URL.
    pub picture_by_url: bool,
}

impl ChoiceLimits {
    /// Up to `count` taps with labels and a title up to `label` long, under a text up to `text` long.
    /// Ids have no limit, and there are no descriptions or links.
    pub fn new(count: usize, text: usize, label: usize) -> Self {
        Self {
            count,
            text,
            label,
            title: label,
            description: 0,
            unit: None,
            id_bytes: usize::MAX,
            taps: true,
            links: false,
            distinct: false,
            picture_by_url: false,
        }
    }

    /// Whether these buttons are within the limits, on a platform that counts text in `unit`.
    pub fn takes(&self, buttons: &[Button], unit: TextUnit) -> bool {
        let fits = |(place, button): (usize, &Button)| {
            let is_twin = |it: &Button| it.label == button.label || it.action == button.action;
            self.unit.unwrap_or(unit).measure(&button.label) <= self.label
                && !(self.distinct && buttons[..place].iter().any(is_twin))
                && match &button.action {
                    ButtonAction::Tap(id) => self.taps && id.len() <= self.id_bytes,
                    ButtonAction::Link(_) => self.links,
                }
        };
        buttons.len() <= self.count && buttons.iter().enumerate().all(fits)
    }
}

/// How fast a platform lets a bot send. `None` is no limit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rates {
    /// Across all the chats of an account.
    pub account: Option<Rate>,
    /// Of audio, voice notes and video, across all the chats of an account.
    pub recordings: Option<Rate>,
    /// In one direct chat.
    pub direct: Option<Rate>,
    /// In one group.
    pub group: Option<Rate>,
    /// Whether each [thread](crate::Transport::parent_chat) has that rate to itself.
    pub per_thread: bool,
}

/// A token bucket: `burst` sends at once, then one each `interval`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Rate {
    /// The time in which one more send is earned.
    pub interval: Duration,
    /// How many sends can be saved up.
    pub burst: u32,
}

impl Rate {
    /// `burst` sends at once, then one each `interval`.
    pub fn new(interval: Duration, burst: u32) -> Self {
        Self { interval, burst }
    }
}
