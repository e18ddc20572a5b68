//! Converts between the page's session and the stored formats. The names here are those of links, and never change.

use std::rc::Rc;

use wavescope_core::devices::find_target;
use wavescope_core::{Language, Target};
use wavescope_link::options::{Define, Options};
use wavescope_link::{self as stored, Axis, Compiler, File, Link, Mirror, Run, SavedWork};
use wavescope_run::Settings;

use crate::decoding::Decoding;
use crate::document::Document;
use crate::state::{Comparison, Lines, RunChoices, Session, State, Swept, SweptKind, Tool, View, Work};

const DECODER_VIEW: &str = "decoder";

fn view_name(view: View) -> &'static str {
    match view {
        View::Code => "code",
        View::Occupancy => "occupancy",
        View::Graph => "graph",
        View::Passes => "ir",
        View::Compare => "compare",
        View::Sweep => "sweep",
        View::Run => "run",
    }
}

fn language_name(language: Language) -> &'static str {
    match language {
        Language::Spirv => "spirv",
        Language::Wgsl => "wgsl",
        Language::Hlsl => "hlsl",
        Language::Msl => "msl",
    }
}

fn setting_name(kind: SweptKind) -> &'static str {
    match kind {
        SweptKind::Define => "define",
        SweptKind::Constant => "constant",
        SweptKind::WaveSize => "wave_size",
        SweptKind::Target => "target",
    }
}

fn named<T: Copy>(all: &[T], name_of: fn(T) -> &'static str, name: Option<&str>) -> Option<T> {
    all.iter().copied().find(|&it| Some(name_of(it)) == name)
}

pub fn link(session: &Session) -> Link {
    let Session { tool, work, comparison, view, selected_lines, language, swept, decoding, run } = session;
    let axis =
        |it: &Swept| Axis { setting: setting_name(it.kind).into(), name: it.name.clone(), values: it.values.clone() };
    let view = if *tool == Tool::Decoder { DECODER_VIEW } else { view_name(*view) };
    Link {
        comparison: comparison.as_ref().map(stored_comparison),
        view: (view != view_name(View::default())).then(|| view.into()),
        language: language.map(|language| language_name(language).into()),
        lines: selected_lines.as_ref().map(|Lines { file, first, last }| stored::Lines {
            file: Some(file.to_string()),
            first: *first,
            last: Some(*last),
        }),
        sweep: swept.iter().map(axis).collect(),
        run: stored_run(run),
        register_words: if *decoding == Decoding::default() {
            String::new()
        } else {
            decoding.text_with_changes(work.target)
        },
        ..stored_work(work)
    }
}

pub fn session(link: &Link) -> Result<Session, String> {
    let work = work(link)?;
    let swept = link.sweep.iter().filter_map(|Axis { setting, name, values }| {
        Some(Swept {
            kind: named(&SweptKind::ALL, setting_name, Some(setting))?,
            name: name.clone(),
            values: values.clone(),
        })
    });
    let mut decoding = Decoding::default();
    if !link.register_words.is_empty() {
        decoding.text = link.register_words.as_str().into();
    }
    Ok(Session {
        tool: if link.view.as_deref() == Some(DECODER_VIEW) { Tool::Decoder } else { Tool::Playground },
        comparison: link.comparison.as_ref().map(|it| comparison(it, work.target)).transpose()?,
        view: named(&View::ALL, view_name, link.view.as_deref()).unwrap_or_default(),
        selected_lines: link.lines.as_ref().map(|stored::Lines { file, first, last }| {
            let first = (*first).max(1);
            let file = file.as_deref().map_or_else(|| work.tabs.shown().name.clone(), Into::into);
            Lines { file, first, last: last.unwrap_or(first).max(first) }
        }),
        language: named(&Language::ALL, language_name, link.language.as_deref()),
        swept: swept.collect(),
        decoding,
        run: run(&link.run),
        work,
    })
}

pub fn saved_work(session: &Session) -> SavedWork {
    let tabs = &session.work.tabs;
    let names =
        |is: fn(&Document) -> bool| tabs.open.iter().filter(|it| is(it)).map(|it| it.name.to_string()).collect();
    SavedWork {
        saved_at: 0,
        link: link(session),
        edited: names(|document| document.edited),
        examples: names(|document| document.is_example),
        closed: tabs.closed.iter().filter(|document| document.edited).map(stored_file).collect(),
    }
}

pub fn resumed(SavedWork { saved_at: _, link, edited, examples, closed }: &SavedWork) -> Result<Session, String> {
    let mut session = session(link)?;
    let tabs = &mut session.work.tabs;
    for document in &mut tabs.open {
        let is_among = |names: &[String]| names.iter().any(|name| *name == *document.name);
        (document.edited, document.is_example) = (is_among(edited), is_among(examples));
    }
    for file in closed {
        tabs.add_closed(Document { edited: true, ..document(file)? });
    }
    Ok(session)
}

/// This release with the hashes of the shown result, once that is the result of the work as it stands.
pub fn compiler(state: &State) -> Option<Compiler> {
    if state.stale {
        // A worker that did not load or did not finish has no message about a file, and says nothing about the code.
        return state.diagnostics.iter().any(|it| it.file.is_some()).then(|| Compiler::today(Vec::new()));
    }
    let shaders = &state.last_good.as_ref()?.shaders;
    Some(Compiler::today(shaders.iter().map(|shader| shader.statistics.hash.clone()).collect()))
}

/// A link for a GPU that this release lacks still opens, for the sake of its files.
pub fn unknown_target(link: &Link) -> Option<String> {
    let name = link.target.as_ref().filter(|name| find_target(name).is_err())?;
    Some(format!("The link is for {name}, which this version of Wavescope does not know. Another target is shown."))
}

fn stored_work(Work { tabs, linked, target, options, defines }: &Work) -> Link {
    let mut by_recency = tabs.by_recency().map(|document| document.name.to_string());
    let is_alone = tabs.open.len() == 1;
    let defines = defines.split('\n').filter(|_| !defines.is_empty()).map(|line| Define(line.into())).collect();
    Link {
        files: tabs.open.iter().map(stored_file).collect(),
        target: Some(target.unique_name().into()),
        options: Options { defines, ..Options::store(options) },
        linked: (*linked || !is_alone).then_some(*linked),
        shown: by_recency.next().filter(|_| !is_alone),
        shown_before: by_recency.collect(),
        ..Link::default()
    }
}

pub fn work(link: &Link) -> Result<Work, String> {
    let defines: Vec<_> = link.options.defines.iter().map(|define| define.0.as_str()).collect();
    let options = Options { defines: Vec::new(), ..link.options.clone() }.load()?;
    let mut work = Work { options, defines: defines.join("\n").into(), ..Work::default() };
    work.target = target(link.target.as_deref(), work.target);
    work.open(link.files.iter().map(document).collect::<Result<_, _>>()?);
    work.linked = link.linked.unwrap_or(work.linked);
    for name in link.shown_before.iter().take(link.files.len()).rev().chain(&link.shown) {
        if let Some(document) = work.tabs.named(name) {
            work.tabs.show(document.id);
        }
    }
    Ok(work)
}

fn target(name: Option<&str>, otherwise: &'static Target) -> &'static Target {
    name.and_then(|name| find_target(name).ok()).unwrap_or(otherwise)
}

fn stored_comparison(comparison: &Comparison) -> stored::Comparison {
    match *comparison {
        Comparison::Pinned(ref work) => {
            stored::Comparison { pinned: Some(Box::new(stored_work(work))), ..Default::default() }
        }
        Comparison::Beside { target, wave_size } => {
            stored::Comparison { pinned: None, target: Some(target.unique_name().into()), wave_size }
        }
    }
}

fn comparison(stored: &stored::Comparison, own_target: &'static Target) -> Result<Comparison, String> {
    Ok(match &stored.pinned {
        Some(pinned) => Comparison::Pinned(Rc::new(work(pinned)?)),
        None => {
            Comparison::Beside { target: target(stored.target.as_deref(), own_target), wave_size: stored.wave_size }
        }
    })
}

fn stored_run(RunChoices { settings, counters }: &RunChoices) -> Run {
    let Settings { groups, size, vertices, elements, budget, ref values, uploads: _ } = **settings;
    Run {
        groups,
        size,
        vertices,
        elements,
        budget,
        values: values.clone(),
        counters: counters.as_deref().map(Into::into),
    }
}

fn run(stored: &Run) -> RunChoices {
    let Run { groups, size, vertices, elements, budget, values, counters } = stored.clone();
    let settings = Settings { groups, size, vertices, elements, budget, values, ..Settings::default() };
    RunChoices { settings: settings.into(), counters: counters.map(Into::into) }
}

fn stored_file(document: &Document) -> File {
    let text = document.text().map(ToString::to_string);
    File {
        name: document.name.to_string(),
        base64: text.is_none().then(|| document.bytes().to_vec()),
        text,
        stage: Mirror::store(&document.stage),
        entry_point: document.entry_point.clone(),
        constants: document.constants.clone(),
    }
}

fn document(file: &File) -> Result<Document, String> {
    Ok(Document {
        stage: file.stage.load()?,
        entry_point: file.entry_point.clone(),
        constants: file.constants.clone(),
        ..Document::new(&file.name, file.bytes())
    })
}

#[cfg(test)]
mod tests;
