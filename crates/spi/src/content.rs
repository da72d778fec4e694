use std::fmt;

use serde::{Deserialize, Serialize};

use crate::{Contact, Id, Location, Media, Poll, Source, Text};

/// Something to do in a chat. Strings and each of the payload types convert into it.
#[derive(Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum Content {
    /// Text.
    Text(Text),
    /// A file.
    Media(Media),
    /// A place.
    Location(Location),
    /// A contact card.
    Contact(Contact),
    /// A poll.
    Poll(Poll),
    /// Text with buttons.
    Buttons(Buttons),
    /// Text with a list to choose from.
    List(List),
    /// A picture, a title, text and buttons.
    Card(Card),
    /// A template that the platform approved beforehand.
    Template(Template),
    /// A request in the platform's own format. Each transport documents its shape.
    Native(serde_json::Value),
    /// A reaction to a message.
    Reaction {
        /// The message's ref.
        target: Id,
        /// The emoji. An empty one takes the reaction back.
        emoji: String,
    },
    /// New text for a message that the bot sent.
    Edit {
        /// The message's ref.
        target: Id,
        /// Its new text.
        text: Text,
    },
    /// The removal of a message.
    Delete {
        /// The message's ref.
        target: Id,
    },
}

impl Content {
    /// The name of its kind, for errors and logs.
    pub fn name(&self) -> &'static str {
        match self {
            Self::Text(_) => "text",
            Self::Media(_) => "media",
            Self::Location(_) => "location",
            Self::Contact(_) => "contact",
            Self::Poll(_) => "poll",
            Self::Buttons(_) => "buttons",
            Self::List(_) => "list",
            Self::Card(_) => "card",
            Self::Template(_) => "template",
            Self::Native(_) => "native payload",
            Self::Reaction { .. } => "reaction",
            Self::Edit { .. } => "edit",
            Self::Delete { .. } => "delete",
        }
    }

    /// Its text, caption or body, if it has one.
    pub fn text(&self) -> Option<&Text> {
        match self {
            Self::Text(text)
            | Self::Media(Media { caption: text, .. })
            | Self::Buttons(Buttons { text, .. })
            | Self::List(List { text, .. })
            | Self::Card(Card { text, .. })
            | Self::Edit { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Its text, caption or body, to rewrite.
    pub fn text_mut(&mut self) -> Option<&mut Text> {
        match self {
            Self::Text(text)
            | Self::Media(Media { caption: text, .. })
            | Self::Buttons(Buttons { text, .. })
            | Self::List(List { text, .. })
            | Self::Card(Card { text, .. })
            | Self::Edit { text, .. } => Some(text),
            _ => None,
        }
    }

    /// Where its file comes from, if it has one.
    pub fn source_mut(&mut self) -> Option<&mut Source> {
        match self {
            Self::Media(media) => Some(&mut media.source),
            Self::Card(card) => card.image.as_mut(),
            _ => None,
        }
    }
}

impl fmt::Debug for Content {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Content({})", self.name())
    }
}

macro_rules! into_content {
    ($($from:ty => $variant:ident),* $(,)?) => {$(
        impl From<$from> for Content {
            fn from(value: $from) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}

into_content! {
    &str => Text, &String => Text, String => Text, Text => Text, Media => Media,
    Location => Location, Contact => Contact, Poll => Poll, Buttons => Buttons, List => List,
    Card => Card, Template => Template,
}

/// A button under a message.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Button {
    /// What it says.
    pub label: String,
    /// What pressing it does.
    pub action: ButtonAction,
}

/// What pressing a [`Button`] does.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
#[non_exhaustive]
pub enum ButtonAction {
    /// Sends the bot a [`Tap`](crate::Tap) with this id.
    Tap(String),
    /// Opens this URL.
    Link(String),
}

impl Button {
    /// A button that sends the bot a tap with this id.
    pub fn tap(id: impl Into<String>, label: impl Into<String>) -> Self {
        Self { label: label.into(), action: ButtonAction::Tap(id.into()) }
    }

    /// A button that opens a URL.
    pub fn link(url: impl Into<String>, label: impl Into<String>) -> Self {
        Self { label: label.into(), action: ButtonAction::Link(url.into()) }
    }
}

/// Text with buttons.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Buttons {
    /// The text above them.
    pub text: Text,
    /// The buttons, in order.
    pub buttons: Vec<Button>,
}

impl Buttons {
    /// Text with no buttons yet.
    pub fn new(text: impl Into<Text>) -> Self {
        Self { text: text.into(), buttons: Vec::new() }
    }

    /// Adds a button that sends the bot a tap with this id.
    #[must_use]
    pub fn button(mut self, id: impl Into<String>, label: impl Into<String>) -> Self {
        self.buttons.push(Button::tap(id, label));
        self
    }

    /// Adds a button that opens a URL.
    #[must_use]
    pub fn link(mut self, url: impl Into<String>, label: impl Into<String>) -> Self {
        self.buttons.push(Button::link(url, label));
        self
    }
}

/// Text with a list to choose from. A choice comes back as a [`Tap`](crate::Tap).
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct List {
    /// The text above it.
    pub text: Text,
    /// The label of the button that opens it, where lists start closed.
    pub label: String,
    /// The choices, in order.
    pub rows: Vec<ListRow>,
}

/// One choice in a [`List`].
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct ListRow {
    /// The id of its tap.
    pub id: String,
    /// What it says.
    pub label: String,
    /// A second line, which may be empty.
    pub description: String,
}

impl List {
    /// A list with no rows yet.
    pub fn new(text: impl Into<Text>, label: impl Into<String>) -> Self {
        Self { text: text.into(), label: label.into(), rows: Vec::new() }
    }

    /// Adds a choice. Its description may be empty.
    #[must_use]
    pub fn row(
        mut self,
        id: impl Into<String>,
        label: impl Into<String>,
        description: impl Into<String>,
    ) -> Self {
        let (id, label, description) = (id.into(), label.into(), description.into());
        self.rows.push(ListRow { id, label, description });
        self
    }
}

/// A picture, a title, text and buttons.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Card {
    /// Its heading.
    pub title: String,
    /// The text under that.
    pub text: Text,
    /// Its picture.
    pub image: Option<Source>,
    /// Its buttons.
    pub buttons: Vec<Button>,
}

impl Card {
    /// A card with no picture or buttons yet.
    pub fn new(title: impl Into<String>, text: impl Into<Text>) -> Self {
        Self { title: title.into(), text: text.into(), image: None, buttons: Vec::new() }
    }

    /// Sets its picture.
    #[must_use]
    pub fn image(self, image: Source) -> Self {
        Self { image: Some(image), ..self }
    }

    /// Adds a button.
    #[must_use]
    pub fn button(mut self, button: Button) -> Self {
        self.buttons.push(button);
        self
    }
}

/// A template that the platform approved beforehand.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[non_exhaustive]
pub struct Template {
    /// Its name at the platform.
    pub name: String,
    /// The language to send it in.
    pub language: String,
    /// The values for its body, in order.
    pub parameters: Vec<String>,
    /// The values for its other parts, such as a header or buttons, in the platform's own format.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub components: Vec<serde_json::Value>,
}

impl Template {
    /// A template with no parameters yet.
    pub fn new(name: impl Into<String>, language: impl Into<String>) -> Self {
        let (parameters, components) = Default::default();
        Self { name: name.into(), language: language.into(), parameters, components }
    }

    /// Adds the next value.
    #[must_use]
    pub fn parameter(mut self, value: impl Into<String>) -> Self {
        self.parameters.push(value.into());
        self
    }

    /// Adds the values for another part. A transport that has templates has a type for these.
    #[must_use]
    pub fn component(mut self, component: impl Into<serde_json::Value>) -> Self {
        self.components.push(component.into());
        self
    }
}
