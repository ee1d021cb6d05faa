//! Grading as a task that pauses whenever it needs its model. The caller answers when and where it
//! likes, so one grader serves the CPU, WebGPU and a remote embedder alike.

use std::cell::Cell;
use std::future::poll_fn;
use std::pin::Pin;
use std::rc::Rc;
use std::task::{Context, Poll, Waker};

use super::Verdict;
use crate::embed::Request;
use crate::embed::kernels::all_below;
use crate::{Error, Result};

/// Where the task leaves its requests, and finds their answers.
#[derive(Default)]
pub struct Asker {
    request: Cell<Option<Request>>,
    answer: Cell<Option<Vec<f32>>>,
}

impl Asker {
    pub async fn ask(&self, request: Request) -> Vec<f32> {
        self.request.set(Some(request));
        poll_fn(|_| self.answer.take().map_or(Poll::Pending, Poll::Ready)).await
    }

    /// A vector for each text, end to end.
    pub async fn embed(&self, texts: Vec<String>) -> Vec<f32> {
        if texts.is_empty() { Vec::new() } else { self.ask(Request::Texts(texts)).await }
    }
}

pub enum Step {
    Needs(Reading, Request),
    Done(Box<Verdict>),
}

/// A reply that is being graded.
pub struct Reading {
    task: Pin<Box<dyn Future<Output = Result<Verdict>>>>,
    asker: Rc<Asker>,
}

impl Reading {
    pub(super) fn start<F: Future<Output = Result<Verdict>> + 'static>(
        task: impl FnOnce(Rc<Asker>) -> F,
    ) -> Result<Step> {
        let asker = Rc::new(Asker::default());
        Self { task: Box::pin(task(Rc::clone(&asker))), asker }.advance()
    }

    /// Goes on, with the answer to the last request.
    pub fn resume(self, answer: Vec<f32>) -> Result<Step> {
        if !all_below(&answer, f32::INFINITY) {
            return Err(Error::model("the model gave a value that is not a finite number"));
        }
        self.asker.answer.set(Some(answer));
        self.advance()
    }

    fn advance(mut self) -> Result<Step> {
        match self.task.as_mut().poll(&mut Context::from_waker(Waker::noop())) {
            Poll::Ready(verdict) => Ok(verdict?.into()),
            Poll::Pending => {
                let request =
                    self.asker.request.take().ok_or_else(|| Error::model("the grader waits for nothing"))?;
                Ok(Step::Needs(self, request))
            }
        }
    }
}

impl From<Verdict> for Step {
    fn from(verdict: Verdict) -> Self {
        Self::Done(Box::new(verdict))
    }
}
