//! `wavescope link`: makes a link from files, and unpacks one.

use std::collections::{HashMap, HashSet};
use std::fs;
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use clap::Args;
use wavescope_core::Diagnostic;
use wavescope_core::input::decode_text;
use wavescope_link::{Compiler, File, Link};

use crate::arguments::CodeOptions;
use crate::pipeline::Pipeline;
use crate::sources::{self, Sources};
use crate::{Outcome, diagnostics, text};

#[derive(Args)]
pub struct LinkArguments {
    /// The files of one pipeline. The link also holds those that they include
    #[arg(value_name = "FILE", required_unless_present = "unpack")]
    files: Vec<PathBuf>,
    #[command(flatten)]
    options: CodeOptions,
    /// The address of the playground. What follows the `#` works on any copy of it
    #[arg(long, value_name = "URL", default_value = "http://127.0.0.1:8080/")]
    page: String,
    /// Prints what a link holds, as JSON; `-` reads the link from the standard input
    #[arg(long, value_name = "LINK", conflicts_with_all = ["files", "page"])]
    unpack: Option<String>,
    /// Also writes the unpacked link's files to this folder. No file is overwritten
    #[arg(long, value_name = "DIR", requires = "unpack", conflicts_with = "files")]
    into: Option<PathBuf>,
}

pub fn run(arguments: &LinkArguments, out: &mut impl Write) -> io::Result<Outcome> {
    let mut messages = Vec::new();
    let outcome = match &arguments.unpack {
        Some(address) => match unpack(address, arguments.into.as_deref(), &mut messages) {
            Ok(link) => text::json_line(&link, out).map(|()| Outcome::Done)?,
            Err(cause) => fail(cause, &mut messages),
        },
        None => make(arguments, &mut messages, out)?,
    };
    diagnostics::print(&messages, &Sources::default());
    Ok(outcome)
}

fn fail(cause: String, messages: &mut Vec<Diagnostic>) -> Outcome {
    messages.push(Diagnostic::error(cause));
    Outcome::BadInput
}

/// A shader with errors gets its link too, since that is what a bug report needs.
fn make(arguments: &LinkArguments, messages: &mut Vec<Diagnostic>, out: &mut impl Write) -> io::Result<Outcome> {
    let pipeline = Pipeline::compile(&arguments.files, &arguments.options, 1);
    diagnostics::print(&pipeline.report.diagnostics, &pipeline.sources);
    if pipeline.request.files.is_empty() {
        return Ok(Outcome::BadInput);
    }
    match link_to(&pipeline).and_then(|link| link.to_fragment().map_err(|error| error.to_string())) {
        Ok(fragment) => writeln!(out, "{}#{fragment}", arguments.page.split('#').next().unwrap_or_default())?,
        Err(cause) => return Ok(fail(cause, messages)),
    }
    Ok(Outcome::bad_input_if(pipeline.report.has_errors()))
}

/// Files lose their folders, which are nobody else's business, unless that would give two the same name.
fn link_to(pipeline: &Pipeline) -> Result<Link, String> {
    let mut link = Link::from_request(&pipeline.request);
    link.target.get_or_insert_with(|| pipeline.report.target.clone());
    link.compiler = Some(Compiler::of(&pipeline.report));

    let included = pipeline.sources.included();
    let mut namesakes: HashMap<&str, HashSet<&str>> = HashMap::new();
    for file in pipeline.request.files.iter().chain(included.iter().map(|(_, file)| file)) {
        namesakes.entry(last_part(&file.name)).or_default().insert(&file.name);
    }
    let short_name = |path: &str, spelling: &str| {
        let is_shared = namesakes.get(last_part(path)).is_some_and(|paths| paths.len() > 1);
        if is_shared { spelling } else { last_part(spelling) }.to_owned()
    };
    link.files.iter_mut().for_each(|file| file.name = short_name(&file.name, &file.name));
    let mut places: HashMap<_, _> = link.files.iter().map(|file| file.name.clone()).zip(0..).collect();
    for (wanted, file) in &included {
        let file = File::new(&short_name(&file.name, wanted), &file.bytes);
        match link.files.get(*places.entry(file.name.clone()).or_insert(link.files.len())) {
            None => link.files.push(file),
            Some(other) if other.bytes() == file.bytes() => {}
            Some(_) => return Err(format!("two files are included as {wanted}, which a link cannot tell apart")),
        }
    }
    Ok(link)
}

fn last_part(path: &str) -> &str {
    path.rsplit(['/', '\\']).next().unwrap_or(path)
}

fn unpack(address: &str, folder: Option<&Path>, messages: &mut Vec<Diagnostic>) -> Result<Link, String> {
    let opened = if address == "-" {
        let input = sources::read(Path::new("-")).map_err(|error| format!("cannot read the link: {error}"))?;
        Link::from_address(&decode_text(&input))
    } else {
        Link::from_address(address)
    };
    let opened = opened.map_err(|error| error.to_string())?;
    messages.extend(opened.warning().map(Diagnostic::warning));
    folder.map_or(Ok(()), |folder| write_files(&opened.content.files, folder))?;
    Ok(opened.content)
}

/// A link comes from someone else, so nothing is written unless every name stays in the folder and is free.
fn write_files(files: &[File], folder: &Path) -> Result<(), String> {
    for File { name, .. } in files {
        if !Path::new(name).components().all(|part| matches!(part, Component::Normal(_) | Component::CurDir)) {
            return Err(format!("the link's file {name} would lie outside the folder"));
        } else if folder.join(name).exists() {
            return Err(format!("{} already exists", folder.join(name).display()));
        }
    }
    files.iter().try_for_each(|file| {
        let path = folder.join(&file.name);
        fs::create_dir_all(path.parent().unwrap_or(folder))
            .and_then(|()| fs::File::create_new(&path)?.write_all(file.bytes()))
            .map_err(|error| format!("cannot write {}: {error}", path.display()))
    })
}
