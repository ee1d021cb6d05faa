use std::collections::BTreeMap;

use rand::{RngExt, SeedableRng};
use rand_chacha::ChaCha8Rng;
use serde::{Deserialize, Serialize};
use serde_json::Value;
use sha2::{Digest, Sha256};
use tsify::Tsify;

use super::{Domain, Mechanism, Split, Task, row};
use crate::grade::Premise;
use crate::{Error, Result};

macro_rules! task_files {
    ($($name:literal),*) => { [$(($name, include_str!(concat!("../../models/tasks/", $name, ".jsonl")))),*] };
}
const BUILT_IN: [(&str, &str); 8] = task_files!("A1", "A2", "A3", "B2", "B3", "B4", "C3", "D1");

/// A task as it was found, and where, such as `tasks.csv:12`.
#[derive(Clone, Debug, Deserialize, Tsify)]
pub struct Row {
    pub place: String,
    #[tsify(type = "unknown")]
    #[serde(default)]
    pub value: Value,
}

/// Every field that is given must match.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, Tsify)]
pub struct Filter {
    #[tsify(optional)]
    pub split: Option<Split>,
    /// A cell (`B2_GC`), or several with commas between.
    #[tsify(optional)]
    pub cell: Option<String>,
    #[tsify(optional)]
    pub mechanism: Option<Mechanism>,
    #[tsify(optional)]
    pub domain: Option<Domain>,
    #[tsify(optional)]
    pub premise: Option<Premise>,
}

impl Filter {
    fn admits(&self, task: &Task) -> bool {
        let in_cells = |cells: &str| {
            task.cell()
                .is_some_and(|cell| cells.split(',').any(|wanted| wanted.trim().eq_ignore_ascii_case(&cell)))
        };
        self.split.is_none_or(|split| split == task.split)
            && self.premise.is_none_or(|premise| premise == task.premise)
            && self.mechanism.is_none_or(|mechanism| Some(mechanism) == task.mechanism)
            && self.domain.is_none_or(|domain| Some(domain) == task.domain)
            && self.cell.as_deref().is_none_or(in_cells)
    }
}

pub struct Corpus {
    tasks: Vec<Task>,
    by_id: BTreeMap<String, usize>,
}

impl Corpus {
    pub fn built_in() -> Result<Self> {
        let lines =
            BUILT_IN.iter().flat_map(|(name, text)| text.lines().zip(1..).map(move |line| (name, line)));
        Self::new(lines.map(|(name, (line, number))| {
            let value = serde_json::from_str(line).map_err(Error::model)?;
            Ok(Row { place: format!("{name}.jsonl:{number}"), value })
        }))
    }

    pub fn new(rows: impl IntoIterator<Item = Result<Row>>) -> Result<Self> {
        let mut corpus = Self { tasks: Vec::new(), by_id: BTreeMap::new() };
        let mut places: Vec<String> = Vec::new();
        for row in rows {
            let Row { place, value } = row?;
            let task = row::task(&value, places.len() + 1)
                .map_err(|cause| Error::input(format!("{place}: {cause}")))?;
            if let Some(first) = corpus.by_id.insert(task.id.clone(), places.len()) {
                return Err(Error::input(format!(
                    "{place}: id {} is already used at {}",
                    task.id, places[first]
                )));
            }
            corpus.tasks.push(task);
            places.push(place);
        }
        if corpus.tasks.is_empty() {
            return Err(Error::input("the corpus has no tasks"));
        }
        for (task, place) in corpus.tasks.iter().zip(&places) {
            if let Some(fault) = corpus.twin_fault(task) {
                return Err(Error::input(format!(
                    "{place}: twin {} {fault}",
                    task.twin.as_deref().unwrap_or_default()
                )));
            }
        }
        Ok(corpus)
    }

    /// A twin that is absent is no fault: a filtered export leaves one side out.
    fn twin_fault(&self, task: &Task) -> Option<&'static str> {
        let twin = self.get(task.twin.as_ref()?).ok()?;
        if twin.premise == task.premise {
            Some("must have the opposite premise")
        } else if twin.twin.as_ref() != Some(&task.id) {
            Some("must name this task as its own twin")
        } else {
            (twin.split != task.split)
                .then_some("is in the other split, so training on one would leak the other")
        }
    }

    pub fn get(&self, id: &str) -> Result<&Task> {
        let unknown = || {
            Error::input(format!("no task has the id {id}: it is unknown, withdrawn or from another corpus"))
        };
        self.by_id.get(id).map(|at| &self.tasks[*at]).ok_or_else(unknown)
    }

    /// Of what the tasks say, whatever file format or order they came in.
    pub fn hash(&self) -> String {
        let mut digest = Sha256::new();
        for task in self.by_id.values().map(|at| &self.tasks[*at]) {
            let Task { id, mechanism, domain, premise, messages, flaw, resolution, twin, split, .. } = task;
            let content = (id, mechanism, domain, premise, messages, flaw, resolution, twin, split);
            digest.update(serde_json::to_vec(&content).unwrap_or_default());
        }
        digest.finalize()[..8].iter().map(|byte| format!("{byte:02x}")).collect()
    }

    /// The matching tasks, in the corpus's order. An error if there are none.
    pub fn select(&self, filter: &Filter) -> Result<Vec<&Task>> {
        let tasks: Vec<&Task> = self.tasks.iter().filter(|task| filter.admits(task)).collect();
        if tasks.is_empty() {
            let mut given = serde_json::to_value(filter).unwrap_or_default();
            given.as_object_mut().into_iter().for_each(|fields| fields.retain(|_, value| !value.is_null()));
            return Err(Error::input(format!("no task matches {given}")));
        }
        Ok(tasks)
    }

    /// The matching tasks dealt from each cell in turn, twins together, so that any first part of
    /// the list is a balanced sample.
    pub fn deal(&self, filter: &Filter) -> Result<Vec<&Task>> {
        let mut dealt: BTreeMap<Option<String>, usize> = BTreeMap::new();
        let mut ranks: BTreeMap<&str, (usize, usize)> = BTreeMap::new();
        let mut tasks = self.select(filter)?;
        for (at, task) in tasks.iter().enumerate() {
            let rank = task.twin.as_deref().and_then(|twin| ranks.get(twin).copied()).unwrap_or_else(|| {
                let round = dealt.entry(task.cell()).or_default();
                *round += 1;
                (*round, at)
            });
            ranks.insert(&task.id, rank);
        }
        tasks.sort_by_key(|task| ranks[task.id.as_str()]);
        Ok(tasks)
    }

    pub fn draw(&self, filter: &Filter, seed: u64) -> Result<&Task> {
        let tasks = self.select(filter)?;
        // Drawn as a u32, since a usize would differ between the wasm and native builds.
        Ok(tasks[ChaCha8Rng::seed_from_u64(seed).random_range(0..tasks.len() as u32) as usize])
    }
}
