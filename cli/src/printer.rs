//! Prints the reports of a compile in the chosen format.

use std::collections::HashSet;
use std::io::{self, Write};

use clap::ValueEnum;
use wavescope_core::{Report, Request};
use wavescope_html::Document;

use crate::arguments::Format;
use crate::sources::Sources;
use crate::text;

/// The formats of a compile, which has one more than the other commands.
#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum ReportFormat {
    Text,
    Json,
    Html,
}

/// Prints each pipeline as it comes, or for HTML all of them at the end.
pub enum Printer {
    Each(Format),
    Html(Document),
}

impl Printer {
    pub fn new(format: ReportFormat) -> Self {
        match format {
            ReportFormat::Text => Printer::Each(Format::Text),
            ReportFormat::Json => Printer::Each(Format::Json),
            ReportFormat::Html => Printer::Html(Document::default()),
        }
    }

    pub fn print(
        &mut self,
        report: &Report,
        request: &Request,
        sources: &Sources,
        out: &mut impl Write,
    ) -> io::Result<()> {
        match self {
            Printer::Each(Format::Text) => text::report(report, sources, out),
            Printer::Each(Format::Json) => text::json_line(report, out),
            Printer::Html(document) => {
                let included = sources.included().into_iter().map(|(_, file)| file);
                let mut names = HashSet::new();
                let files = request.files.iter().cloned().chain(included);
                let files: Vec<_> = files.filter(|file| names.insert(file.name.clone())).collect();
                document.add(report, &files);
                Ok(())
            }
        }
    }

    pub fn finish(self, out: &mut impl Write) -> io::Result<()> {
        match self {
            Printer::Each(_) => Ok(()),
            Printer::Html(document) => out.write_all(document.finish().as_bytes()),
        }
    }
}
