//! The page's end of the compiler: one task at a time goes through the workers, and only the newest is reported.

use std::cell::Cell;
use std::rc::Rc;

use wavescope_core::{Diagnostic, Report, View};
use yew::Callback;

use super::workers::{Ticket, Turn, Workers};
use super::{Answer, Compiled, Input, Query, Task, first};

pub enum News {
    /// With the input as it was compiled.
    Report(Rc<Input>, Box<Compiled>),
    /// The shader in the task's language, or why not. It follows the report, which naga must not delay.
    Text(Result<String, String>),
}

pub struct Compiler {
    workers: Workers,
    on_news: Callback<News>,
    newest: Cell<Option<Ticket>>,
}

impl Compiler {
    pub fn start(on_news: Callback<News>) -> Self {
        Compiler { workers: Workers::new(), on_news, newest: Cell::new(None) }
    }

    pub fn submit(&self, task: Task) {
        let (on_news, is_first) = (self.on_news.clone(), self.newest.take().is_none());
        self.newest.set(Some(self.workers.run(async move |turn| perform(turn, task, is_first, on_news).await)));
    }
}

async fn perform(mut turn: Turn<'_>, task: Task, is_first: bool, on_news: Callback<News>) {
    if is_first && let Some(compiled) = first::fetch(&task).await.filter(|_| !turn.is_superseded()) {
        on_news.emit(News::Report(Rc::new(task.input.clone()), compiled));
    }
    let Task { mut input, language } = task;
    let mut compiled = match turn.ask(&mut input, &Query::Report(language)).await {
        Answer::Report(compiled) => compiled,
        other => {
            let error = Diagnostic::error(other.refusal());
            let view = language.map(|_| Err(error.clone()));
            let report = Report { diagnostics: vec![error], ..Report::default() };
            Box::new(Compiled { report, view, ..Compiled::default() })
        }
    };
    if turn.is_superseded() {
        return;
    }
    let view = compiled.view.take();
    on_news.emit(News::Report(Rc::new(input), compiled));
    let text = match view {
        Some(Ok(View::Text(text))) => Ok(text),
        Some(Ok(View::Job(job))) => turn.translate(&job).await.0.into_text(),
        Some(Err(error)) => Err(error),
        None => return,
    };
    if !turn.is_superseded() {
        on_news.emit(News::Text(text.map_err(|error| error.message)));
    }
}
