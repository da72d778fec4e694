//! The contract between this crate and a language model, for other providers and for tests.
//!
//! ```
//! use botmesh_ai::model::{Answer, Chunk, Model, Request};
//!
//! struct Agreeable;
//!
//! impl Model for Agreeable {
//!     fn name(&self) -> &str {
//!         "agreeable"
//!     }
//!
//!     fn answer(&self, _: &Request) -> Answer {
//!         Box::pin(futures_util::stream::iter([Ok(Chunk::Text("Quite so.".into()))]))
//!     }
//! }
//! ```

use std::{fmt, pin::Pin};

use futures_util::Stream;
use serde_json::Value;

use crate::ModelError;

/// A language model. It only translates and classifies: timeouts, retries and counting are done
/// for it.
pub trait Model: Send + Sync + 'static {
    /// What the metrics call it.
    fn name(&self) -> &str;

    /// Makes one request. Dropping the stream has to cancel it, and a stream that is incomplete has
    /// to end with an error.
    fn answer(&self, request: &Request) -> Answer;
}

/// For a provider that is chosen at run time.
impl Model for Box<dyn Model> {
    fn name(&self) -> &str {
        (**self).name()
    }

    fn answer(&self, request: &Request) -> Answer {
        (**self).answer(request)
    }
}

/// A model for tests, which answers at once with what the function makes of each request.
///
/// ```
/// use botmesh_ai::model::{self, Chunk};
///
/// let agreeable = model::from_fn(|_| Chunk::Text("Quite so.".into()));
/// ```
pub fn from_fn(answer: impl Fn(&Request) -> Chunk + Send + Sync + 'static) -> impl Model {
    FromFn(answer)
}

struct FromFn<F>(F);

impl<F: Fn(&Request) -> Chunk + Send + Sync + 'static> Model for FromFn<F> {
    fn name(&self) -> &str {
        "function"
    }

    fn answer(&self, request: &Request) -> Answer {
        Box::pin(futures_util::stream::iter([Ok(self.0(request))]))
    }
}

/// A model's answer, as it is written.
pub type Answer = Pin<Box<dyn Stream<Item = Result<Chunk, ModelError>> + Send>>;

/// What a model is asked.
#[derive(Clone, Default)]
#[non_exhaustive]
pub struct Request {
    /// The application's instructions, which may be empty. Nothing from the chat is in them.
    pub system: String,
    /// The chat. It starts with a user's message, and two of one kind never follow each other.
    pub messages: Vec<Message>,
    /// The tools that there are.
    pub tools: Vec<ToolSpec>,
    /// Whether the model has to answer in words, as it has had all its calls.
    pub forbids_tools: bool,
    /// The JSON Schema of an object, if the answer has to be one.
    pub format: Option<Value>,
    /// The most tokens that the answer may have.
    pub max_tokens: u32,
}

/// One step of a chat. A provider cannot skip one, so this list is closed.
#[derive(Clone, PartialEq)]
pub enum Message {
    /// What people wrote.
    User(String),
    /// What the bot or the model said.
    Assistant(Reply),
    /// What came of each call in the message before.
    Results(Vec<ToolResult>),
}

/// A whole answer.
#[derive(Clone, Default, PartialEq)]
#[non_exhaustive]
pub struct Reply {
    /// Its words.
    pub text: String,
    /// The tools that it calls.
    pub calls: Vec<ToolCall>,
    /// What came as [`Chunk::Native`].
    pub native: Option<Value>,
}

/// A tool, as a model is told of it.
#[derive(Clone, Debug, PartialEq)]
#[non_exhaustive]
pub struct ToolSpec {
    /// Up to 64 ASCII letters, digits, `_` and `-`.
    pub name: String,
    /// What it is for.
    pub description: String,
    /// The JSON Schema of its arguments, which are an object.
    pub schema: Value,
}

/// A model's wish to use a tool.
#[derive(Clone, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolCall {
    /// What its result refers to it by.
    pub id: String,
    /// The tool's name.
    pub name: String,
    /// JSON, if the model got it right.
    pub arguments: String,
}

impl ToolCall {
    /// A call with these arguments, as JSON text.
    pub fn new(id: impl Into<String>, name: impl Into<String>, arguments: impl ToString) -> Self {
        Self { id: id.into(), name: name.into(), arguments: arguments.to_string() }
    }
}

/// What came of a [`ToolCall`].
#[derive(Clone, PartialEq, Eq)]
#[non_exhaustive]
pub struct ToolResult {
    /// The call's id.
    pub id: String,
    /// The tool's value as JSON, or what was wrong with the call.
    pub content: Result<String, String>,
}

/// A piece of an [`Answer`].
#[derive(Clone, PartialEq)]
#[non_exhaustive]
pub enum Chunk {
    /// More words for the user.
    Text(String),
    /// A whole call.
    Call(ToolCall),
    /// The tokens used so far. Each replaces the one before.
    Usage {
        /// Those that were read, cached ones included.
        input: u64,
        /// Those that were written, reasoning included.
        output: u64,
    },
    /// What the provider wants to see again beside the tools' results, such as signed reasoning.
    Native(Value),
    /// A sign of life, with nothing to show for it yet.
    Working,
    /// The answer stops here for want of tokens.
    CutOff,
}

/// These hold what people wrote, which stays out of logs.
macro_rules! discreet_debug {
    ($($name:ident),*) => {$(
        impl fmt::Debug for $name {
            fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
                f.debug_struct(stringify!($name)).finish_non_exhaustive()
            }
        }
    )*};
}

discreet_debug!(Request, Message, Reply, ToolCall, ToolResult, Chunk);
