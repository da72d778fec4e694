//! Values for the parts of a template.

use std::fmt;

use botmesh_spi::Media;
use serde_json::{Value, json};

use crate::send::{media, typed};

/// A value for [`Template::component`](botmesh_spi::Template::component). It is checked when it is sent.
///
/// ```
/// use botmesh_meta::Component;
/// use botmesh_spi::Template;
///
/// let shipped = Template::new("order_shipped", "en_US")
///     .component(Component::named("order", "48812"))
///     .component(Component::url_suffix(0, "48812"));
/// ```
#[derive(Clone, PartialEq, Eq)]
pub struct Component(Value);

impl Component {
    /// The `{{1}}` of a text header.
    pub fn header_text(value: impl Into<String>) -> Self {
        Self::of("header", text(value))
    }

    /// The `{{name}}` of a text header.
    pub fn header_named(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self::of("header", named(name, value))
    }

    /// An image, a video or a document as the header, by its URL or its [id](crate::WhatsApp::upload).
    pub fn header_media(media: &Media) -> Self {
        Self::of("header", media::header(media))
    }

    /// A `{{name}}` of the body. Add one for each name.
    pub fn named(name: impl Into<String>, value: impl Into<String>) -> Self {
        Self::of("body", named(name, value))
    }

    /// The id of the tap that a quick reply sends. Buttons are counted from zero.
    pub fn quick_reply(button: usize, payload: impl Into<String>) -> Self {
        Self::button("quick_reply", button, typed("payload", payload.into().into()))
    }

    /// The end of a button's URL, or an authentication template's code. Buttons are counted from zero.
    pub fn url_suffix(button: usize, suffix: impl Into<String>) -> Self {
        Self::button("url", button, text(suffix))
    }

    fn of(part: &str, parameter: Value) -> Self {
        Self(json!({ "type": part, "parameters": [parameter] }))
    }

    fn button(kind: &str, index: usize, parameter: Value) -> Self {
        let mut button = Self::of("button", parameter);
        button.0["sub_type"] = kind.into();
        button.0["index"] = index.to_string().into();
        button
    }
}

fn text(value: impl Into<String>) -> Value {
    typed("text", value.into().into())
}

fn named(name: impl Into<String>, value: impl Into<String>) -> Value {
    json!({ "type": "text", "parameter_name": name.into(), "text": value.into() })
}

impl From<Component> for Value {
    fn from(component: Component) -> Self {
        component.0
    }
}

impl fmt::Debug for Component {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "Component({})", self.0["type"])
    }
}
