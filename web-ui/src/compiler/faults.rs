//! Tells the page of failures that are Wavescope's own, whichever worker and question they came from.

use std::cell::RefCell;

use yew::Callback;

use super::Answer;

/// How the compiler's message starts when it has caught itself going wrong.
const INTERNAL_ERROR: &str = "internal error";

thread_local!(static LISTENER: RefCell<Callback<String>> = RefCell::default());

/// The listener gets the message of each fault.
pub fn listen(listener: Callback<String>) {
    LISTENER.set(listener);
}

pub fn report(message: &str) {
    LISTENER.with_borrow(Callback::clone).emit(message.into());
}

pub(super) fn internal_error(answer: &Answer) -> Option<&str> {
    let report = match answer {
        Answer::Report(compiled) => &compiled.report,
        Answer::Statistics(report) => report,
        _ => return None,
    };
    report.diagnostics.iter().map(|it| it.message.as_str()).find(|message| message.starts_with(INTERNAL_ERROR))
}
