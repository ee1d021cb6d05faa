//! Checks that a set of tasks measures what it should, and that a grader pays for it. The built-in tasks
//! pass the same ones.

mod giveaways;
mod pairs;
mod repeats;
mod rewards;

use serde::Serialize;
use tsify::Tsify;

use crate::env::Task;
use crate::grade::Message;
pub use rewards::{RewardAudit, Trial, audit_rewards};

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Tsify)]
#[serde(rename_all = "snake_case")]
pub enum Check {
    NoFlaw,
    NoExpects,
    NoTwin,
    UnlikeTwin,
    Duplicate,
    UndefinedTool,
    Length,
    Words,
    RepeatedFlaw,
}

#[derive(Clone, Debug, Serialize, Tsify)]
pub struct Problem {
    pub check: Check,
    /// The task at fault. Null where it is the set as a whole.
    #[tsify(type = "string | null")]
    pub id: Option<String>,
    pub message: String,
}

impl Problem {
    fn of(task: &Task, check: Check, message: impl Into<String>) -> Self {
        Self { check, id: Some(task.id.clone()), message: message.into() }
    }
}

#[derive(Clone, Debug, Serialize, Tsify)]
#[tsify(missing_as_null)]
pub struct Audit {
    pub tasks: usize,
    pub pairs: usize,
    /// How well length tells the premise, from 0.5 to 1. Null with too few tasks to say.
    pub length_auc: Option<f64>,
    /// The same for a classifier that sees only which words occur.
    pub words_auc: Option<f64>,
    pub problems: Vec<Problem>,
}

pub fn audit(tasks: &[&Task]) -> Audit {
    let (pairs, mut problems) = pairs::check(tasks);
    let [length_auc, words_auc] = giveaways::check(tasks, &mut problems);
    problems.extend(repeats::check(tasks));
    Audit { tasks: tasks.len(), pairs, length_auc, words_auc, problems }
}

/// All that the messages say, tool calls included.
fn text(task: &Task) -> String {
    let said = |message: &Message| {
        message.tool_calls.iter().fold(message.content.clone(), |text, call| text + " " + &call.text())
    };
    task.messages.iter().map(said).collect::<Vec<_>>().join("\n")
}
