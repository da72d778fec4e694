//! A flow as a diagram.

use std::fmt::Write as _;

use super::{Flow, Op, interpret::Places};

impl<S> Flow<S> {
    /// The flow as a [Mermaid](https://mermaid.js.org) flowchart.
    pub fn mermaid(&self) -> String {
        let steps = &self.body.list;
        let (places, _) = Places::of(steps);
        let mut lines = vec![
            "flowchart TD".to_owned(),
            format!("start([\"{}\"]) --> s0", escape(&self.header.name)),
        ];
        for (index, step) in steps.iter().enumerate() {
            let next = index + 1;
            let (open, close) = match step.op {
                Op::Ask(..) => ("[/", "/]"),
                Op::Run(_) => ("[[", "]]"),
                Op::Guard(..) | Op::OnlyIf { .. } => ("{", "}"),
                Op::Say(_) => ("[", "]"),
                Op::Delay(_) | Op::Label | Op::GoTo(_) | Op::End => ("([", "])"),
            };
            lines.push(format!("s{index}{open}\"{}\"{close}", escape(&step.caption)));
            let (yes, no) = match &step.op {
                Op::OnlyIf { length, .. } => (Some(next), Some(next + length)),
                Op::Guard(..) => (Some(next), Some(steps.len())),
                Op::GoTo(target) => (places.find(&step.scope, target), None),
                Op::End => (None, None),
                _ => (Some(next), None),
            };
            let label = if no.is_some() { "|yes|" } else { "" };
            lines.extend(yes.map(|to| format!("s{index} -->{label} s{to}")));
            lines.extend(no.map(|to| format!("s{index} -->|no| s{to}")));
        }
        lines.push(format!("s{}([\"done\"])\n", steps.len()));
        lines.join("\n    ")
    }
}

/// Writes as entity codes whatever Mermaid would take for syntax or markup.
fn escape(text: &str) -> String {
    text.chars().fold(String::new(), |mut escaped, c| {
        match c {
            '"' | '#' | '&' | '<' | '>' | '`' | '%' | '*' | '_' => {
                _ = write!(escaped, "#{};", c as u32)
            }
            c if c.is_control() => escaped.push(' '),
            c => escaped.push(c),
        }
        escaped
    })
}
