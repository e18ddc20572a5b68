//! A self-contained report: one file with its styles, which runs nothing and fetches nothing.

use maud::{DOCTYPE, Markup, PreEscaped, html};
use wavescope_core::input::{Content, decode_text, identify};
use wavescope_core::{File, Report};

use crate::{Layout, results};

const STYLES: &str = concat!(
    include_str!("../styles/palette.css"),
    include_str!("../styles/instructions.css"),
    include_str!("../styles/results.css"),
    include_str!("../styles/document.css"),
);

/// The reports of any number of pipelines.
#[derive(Default)]
pub struct Document {
    file_names: Vec<String>,
    body: String,
}

impl Document {
    /// `files` are shown as the pipeline's source.
    pub fn add(&mut self, report: &Report, files: &[File]) {
        let pipeline = html! {
            h2 { (report.files.join(", ")) }
            article.wavescope {
                div.variant {
                    div.sources { @for file in files { (source(file)) } }
                    div.results { (PreEscaped(results(report, &Layout::whole()))) }
                }
            }
        };
        self.body += &pipeline.into_string();
        self.file_names.extend_from_slice(&report.files);
    }

    pub fn finish(self) -> String {
        let document = html! {
            (DOCTYPE)
            html lang="en" {
                head {
                    meta charset="utf-8";
                    meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'";
                    meta name="viewport" content="width=device-width, initial-scale=1";
                    title {
                        @if let Some(name) = self.file_names.first() { (name) " – " }
                        "Wavescope report"
                    }
                    style { (PreEscaped(STYLES)) }
                }
                body {
                    header {
                        h1 { "Wavescope report" }
                        p {
                            "From Wavescope " (env!("CARGO_PKG_VERSION"))
                            ". Its compiler is its own and not AMD’s, so a driver’s code will differ."
                        }
                    }
                    main { (PreEscaped(self.body)) }
                }
            }
        };
        document.into_string() + "\n"
    }
}

fn source(file: &File) -> Markup {
    html! {
        section.source {
            header { strong { (file.name) } }
            @if matches!(identify(&file.bytes), Content::Spirv | Content::Elf) {
                p.note { "A binary of " (file.bytes.len()) " bytes." }
            } @else {
                div.scroller tabindex="0" {
                    pre { @for line in decode_text(&file.bytes).lines() { span.line { (line) "\n" } } }
                }
            }
        }
    }
}
