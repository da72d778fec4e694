//! Asks the model and runs its reading tools, until it has an answer. Nothing here has an effect.

use botmesh_core::{Outcome, Turn};
use futures_util::future::try_join_all;
use serde::{Deserialize, Serialize};

use super::Core;
use crate::{
    Mistake, ModelError,
    exchange::Listener,
    links::Screen,
    metrics::count_tool,
    model::{Message, ToolCall, ToolResult},
    quoting::piece,
    tool::Kind,
};

const NOT_ALONE: &str = "Not run. A turn can make one change, and that has to be the only call \
    in its message. Make the first now, and leave any other until the user writes again.";

/// What the model came to.
#[derive(Serialize, Deserialize)]
pub(super) struct Decision {
    /// Markdown with no link that is not allowed. It may be empty if there is a change.
    pub(super) text: String,
    pub(super) change: Option<Proposal>,
}

/// A call to a changing tool, whose arguments have been checked.
#[derive(Serialize, Deserialize)]
pub(super) struct Proposal {
    pub(super) tool: String,
    pub(super) arguments: String,
    /// What the user has to confirm first.
    pub(super) question: Option<String>,
}

enum Handled {
    Answered(ToolResult),
    Proposed(Proposal),
}

impl<S: Send + Sync + 'static> Core<S> {
    pub(super) async fn deliberate(
        &self,
        turn: &Turn<S>,
        listener: Listener<'_>,
    ) -> Outcome<Decision> {
        let converse = self.ai.exchange(turn, async |mut exchange| {
            let mut instructions = self.instructions.clone();
            for briefing in &self.briefings {
                instructions.push(briefing(turn.clone()).await?);
            }
            let mut request = self.ai.request(turn, &instructions.join("\n\n")).await;
            request.tools = self.tools.iter().map(|tool| tool.spec.clone()).collect();

            for nth in 1..=self.max_requests {
                request.forbids_tools = nth == self.max_requests;
                let reply = exchange.ask(&request, listener).await?;
                if reply.calls.is_empty() {
                    return Ok(Decision { text: reply.text, change: None });
                }
                if request.forbids_tools {
                    break;
                }
                let is_alone = reply.calls.len() == 1;
                let calls = reply.calls.iter().map(|call| self.handle(turn, call, is_alone));
                let mut results = Vec::new();
                for handled in try_join_all(calls).await? {
                    match handled {
                        Handled::Answered(result) => results.push(result),
                        Handled::Proposed(change) => {
                            return Ok(Decision { text: reply.text, change: Some(change) });
                        }
                    }
                }
                if let Some(listener) = listener.filter(|_| !reply.text.is_empty()) {
                    listener("\n\n");
                }
                request.messages.extend([Message::Assistant(reply), Message::Results(results)]);
            }
            let summary = format!("it still called tools after {} requests", self.max_requests);
            Err(ModelError::unusable(summary).into())
        });
        let Decision { text, change } = converse.await?;
        let mut screen = Screen::new(&self.links, turn.capabilities().styles);
        let text = screen.finish(&text).map_err(ModelError::into_failure)?;
        Ok(Decision { text, change })
    }

    async fn handle(&self, turn: &Turn<S>, call: &ToolCall, is_alone: bool) -> Outcome<Handled> {
        let ToolCall { id, name, arguments } = call.clone();
        let answered = |content| Ok(Handled::Answered(ToolResult { id, content }));
        let Some(tool) = self.tool(&name) else {
            // The name is the model's invention, and so no label for a metric.
            count_tool(turn, "", "mistaken");
            return answered(Err("There is no such tool.".to_owned()));
        };
        let failure = match &tool.kind {
            Kind::Reading(read) => match read(turn.clone(), arguments).await {
                Ok(json) => {
                    count_tool(turn, &name, "ran");
                    return answered(Ok(piece(&json)));
                }
                Err(failure) => failure,
            },
            Kind::Changing { .. } if !is_alone => Mistake::new(NOT_ALONE).into(),
            Kind::Changing { propose, .. } => {
                match propose(turn.clone(), arguments.clone()).await {
                    Ok(question) => {
                        return Ok(Handled::Proposed(Proposal { tool: name, arguments, question }));
                    }
                    Err(failure) => failure,
                }
            }
        };
        let Some(Mistake(explanation)) = failure.downcast_ref() else {
            count_tool(turn, &name, "failed");
            return Err(failure);
        };
        count_tool(turn, &name, "mistaken");
        answered(Err(piece(explanation)))
    }
}
