//! What the npm package and the embed ask of the compiler's worker. `package/src/protocol.ts` is the other end.
//!
//! They give links, which open as they do on the page, so all three agree on what a link means.

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};
use wavescope_core::{Diagnostic, Job, Report, Translation};
use wavescope_html::Layout;
use wavescope_link::{Compiler, Link, Mirror, Opened};

use crate::compiler::Input;
use crate::document::Document;
use crate::share::stored;

/// Links come as plain JSON, since they are read by their own rules.
#[derive(Deserialize)]
#[serde(rename_all = "snake_case")]
enum Question {
    Compile(Value),
    Pack(Value),
    /// As `Pack`, but it compiles nothing, and so records no hash.
    Fragment(Value),
    Unpack(String),
    Render(Value, Layout),
}

#[derive(Serialize)]
#[serde(untagged)]
enum Answer {
    Report(Report),
    Link(Box<Link>),
    Other(Value),
}

enum Stop {
    NeedsNaga,
    Refusal(String),
}

impl<E: ToString> From<E> for Stop {
    fn from(error: E) -> Self {
        Stop::Refusal(error.to_string())
    }
}

/// What the worker lends to the compiler.
pub struct Package<'a> {
    pub now_ms: fn() -> f64,
    /// Absent until it has been downloaded.
    pub naga: Option<&'a dyn Fn(&Job) -> Translation>,
}

impl Package<'_> {
    /// A `Result` as JSON, or nothing if the question must be put again with naga.
    pub fn answer(&self, question: &str) -> Option<String> {
        let answer = match self.try_answer(question) {
            Ok(answer) => Ok(answer),
            Err(Stop::Refusal(cause)) => Err(cause),
            Err(Stop::NeedsNaga) => return None,
        };
        Some(serde_json::to_string(&answer).expect("answers are plain data"))
    }

    fn try_answer(&self, question: &str) -> Result<Answer, Stop> {
        Ok(match serde_json::from_str(question)? {
            Question::Compile(json) => Answer::Report(self.compile(&json, pipeline_input)?.1),
            Question::Pack(json) => {
                let (link, report) = self.compile(&json, page_input)?;
                Answer::Other(fragment(link, &report)?.into())
            }
            Question::Fragment(json) => Answer::Other(read(&json)?.content.to_fragment()?.into()),
            Question::Unpack(address) => {
                let link = Link::from_address(&address)?.content;
                // A script's link may leave it to the page which file is shown.
                let shown = Some(stored::work(&link)?.tabs.shown().name.to_string());
                Answer::Link(Box::new(Link { shown, ..link }))
            }
            Question::Render(json, layout) => {
                let (link, mut report) = self.compile(&json, page_input)?;
                let difference = link.compiler.as_ref().and_then(|then| then.difference(&Compiler::of(&report)));
                report.diagnostics.extend(difference.map(Diagnostic::warning));
                let html = wavescope_html::results(&report, &layout);
                Answer::Other(json!({"html": html, "fragment": fragment(link, &report).ok()}))
            }
        })
    }

    fn compile(&self, json: &Value, input_of: fn(&Link) -> Result<Input, String>) -> Result<(Link, Report), Stop> {
        let opened = read(json)?;
        let mut input = input_of(&opened.content)?;
        let request = &mut input.request;
        // The page would show another target in place of one that it does not know. Here that is an error.
        request.options.target = opened.content.target.clone().or(request.options.target.take());
        let start = (self.now_ms)();
        for file in &mut request.files {
            if let Some(job) = file.wgsl_job(&request.options) {
                file.translation = Some(self.naga.ok_or(Stop::NeedsNaga)?(&job));
            }
        }
        let compilation = input.compile();
        let mut report = compilation.report((((self.now_ms)() - start) * 1000.0).round() as u32);
        report.diagnostics.extend(opened.warning().map(Diagnostic::warning));
        Ok((opened.content, report))
    }
}

fn read(json: &Value) -> Result<Opened<Link>, wavescope_link::Error> {
    Link::from_json(json.to_string().as_bytes())
}

fn fragment(link: Link, report: &Report) -> Result<String, wavescope_link::Error> {
    let target = link.target.clone().or_else(|| Some(report.target.clone()));
    Link { target, compiler: Some(Compiler::of(report)), ..link }.to_fragment()
}

fn page_input(link: &Link) -> Result<Input, String> {
    Ok(stored::work(link)?.input())
}

/// As for the command, all shaders form one pipeline, and a define that cannot be read is refused.
fn pipeline_input(link: &Link) -> Result<Input, String> {
    link.options.load()?;
    let work = stored::work(link)?;
    let shaders = work.tabs.shaders();
    let in_order: Vec<&Document> =
        work.tabs.open.iter().filter(|it| shaders.iter().any(|shader| shader.id == it.id)).collect();
    Ok(work.input_of(&if in_order.is_empty() { work.compiled() } else { in_order }))
}
