//! A report's messages, listings, statistics and registers. `styles/results.css` goes with the markup.

use maud::{Markup, html};
use serde::Deserialize;
use wavescope_core::registers::DecodedRegister;
use wavescope_core::{CodeLine, Diagnostic, Report, Severity, ShaderReport, StatisticRow, Statistics, Unit};

use crate::syntax;

/// The styles give a stretch the height of this many rows.
const STRETCH_ROWS: usize = 200;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Pane {
    Isa,
    Statistics,
    Registers,
    Assumptions,
}

/// What to show. Messages are always shown.
#[derive(Clone, Debug, PartialEq, Eq, Deserialize)]
pub struct Layout {
    pub panes: Vec<Pane>,
    /// Statistics by their names in JSON, in the order wanted. Without the list, all are shown.
    pub statistics: Option<Vec<String>>,
    /// Whether registers and assumptions wait behind their headings.
    pub folded: bool,
}

impl Layout {
    pub fn whole() -> Self {
        let panes = vec![Pane::Isa, Pane::Statistics, Pane::Registers, Pane::Assumptions];
        Layout { panes, statistics: None, folded: false }
    }

    /// The rows to show, and the names that are no statistic's.
    fn choose(&self, statistics: &Statistics) -> (Vec<StatisticRow>, Vec<&str>) {
        let rows = statistics.rows();
        let Some(keys) = &self.statistics else { return (rows, Vec::new()) };
        let find = |key: &str| rows.iter().find(|row| row.key == key);
        let keys = keys.iter().map(String::as_str);
        (keys.clone().filter_map(find).cloned().collect(), keys.filter(|key| find(key).is_none()).collect())
    }
}

pub fn results(report: &Report, layout: &Layout) -> String {
    let ignored = (!report.ignored_keys.is_empty())
        .then(|| format!("These keys have no effect: {}.", report.ignored_keys.join(", ")));
    let assumptions: Vec<_> = report.assumptions.iter().chain(&ignored).collect();
    let markup = html! {
        @if !report.diagnostics.is_empty() {
            ul.problems aria-label="Problems" { @for diagnostic in &report.diagnostics { (problem(diagnostic)) } }
        }
        @for it in &report.shaders { (shader(it, &report.target, layout)) }
        @if layout.panes.contains(&Pane::Assumptions) && !assumptions.is_empty() {
            details.assumptions open[!layout.folded] {
                summary { "Assumptions" }
                ul { @for assumption in assumptions { li { (assumption) } } }
            }
        }
    };
    markup.into_string()
}

fn problem(Diagnostic { severity, message, file, line, column, .. }: &Diagnostic) -> Markup {
    let severity = if *severity == Severity::Error { "error" } else { "warning" };
    html! {
        li class=(severity) {
            strong { (severity) } " "
            @if let Some(file) = file {
                code { (file) @for number in [line, column].into_iter().flatten() { ":" (number) } } " "
            }
            span { (message) }
        }
    }
}

fn shader(shader: &ShaderReport, target: &str, layout: &Layout) -> Markup {
    let stages: Vec<_> = shader.stages.iter().map(|stage| stage.name()).collect();
    html! {
        section.shader {
            header {
                strong { (target) }
                span { "wave" (shader.wave_size) }
                span {
                    @if stages.is_empty() { (shader.name) } @else { (stages.join(" and ")) }
                    " as " (shader.hardware_stage.to_uppercase())
                }
            }
            @if layout.panes.contains(&Pane::Statistics) { (statistics(&shader.statistics, layout)) }
            @if layout.panes.contains(&Pane::Isa) {
                div.scroller data-testid="isa" tabindex="0" role="group" aria-label="Instructions" {
                    pre.listing { (rows(shader)) }
                }
            }
            @if layout.panes.contains(&Pane::Registers) {
                details data-testid="registers" open[!layout.folded] {
                    summary { "Registers" }
                    @for it in &shader.registers { (register(it)) }
                }
            }
        }
    }
}

fn statistics(statistics: &Statistics, layout: &Layout) -> Markup {
    let (rows, unknown) = layout.choose(statistics);
    html! {
        dl.statistics data-testid="statistics" {
            @for row in rows {
                div title=(row.meaning) {
                    dt { (row.label) }
                    dd data-statistic=(row.key) { (row.value.as_deref().unwrap_or("–")) }
                }
            }
        }
        @for key in unknown { p.note { "No statistic is called " code { (key) } "." } }
    }
}

/// Laying out a long listing takes the browser far longer than compiling it, so it may skip the stretches out of view.
fn rows(shader: &ShaderReport) -> Markup {
    let (stretches, rest) = shader.code.as_chunks::<STRETCH_ROWS>();
    html! {
        @for stretch in stretches { span.stretch { @for line in stretch { (row(line, &shader.name)) } } }
        @for line in rest { (row(line, &shader.name)) }
    }
}

/// The styles draw the source line from its attribute, which keeps it out of selected text.
fn row(line: &CodeLine, own_file: &str) -> Markup {
    let (mnemonic, operands) = syntax::split_mnemonic(&line.text);
    let file = line.line.map(|_| line.file.as_deref().unwrap_or(own_file));
    let origin = line.file.as_ref().map(|file| format!(", from {file}")).unwrap_or_default();
    let title = (line.unit != Unit::Label).then(|| format!("{:04x}: {}{origin}", line.offset, line.words.join(" ")));
    html! {
        span.row.included[line.file.is_some()] data-file=[file] data-line=[line.line] title=[title] {
            code {
                span class={ "mnemonic " (syntax::unit_class(line.unit)) } { (mnemonic) }
                @for (token, text) in syntax::tokens(operands) {
                    @if let Some(class) = token.class() { span class=(class) { (text) } } @else { (text) }
                }
            }
            "\n"
        }
    }
}

fn register(register: &DecodedRegister) -> Markup {
    html! {
        details.register open[register.name.contains("PGM_RSRC")] {
            summary { (register.name) " " span.word { (format!("{:#010x}", register.value)) } }
            table {
                @for field in register.fields.iter().filter(|field| field.meaning != "off") {
                    tr title=[&field.description] {
                        th scope="row" { (field.name) }
                        td.value { (field.value) }
                        td { (field.meaning) }
                    }
                }
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use wavescope_core::{File, Request, compile};

    use super::*;

    fn report(name: &str, text: &str) -> Report {
        compile(&Request { files: vec![File::new(name, text)], ..Request::default() }).report(0)
    }

    #[test]
    fn only_the_chosen_panes_and_statistics_are_shown_in_their_order() {
        let statistics = Some(["vgprs", "vpgrs", "instructions"].map(String::from).into());
        let layout = Layout { panes: vec![Pane::Statistics], statistics, folded: true };
        let markup = results(&report("a.comp", "void main() {}"), &layout);
        let keys: Vec<_> = markup.split("data-statistic=\"").skip(1).filter_map(|it| it.split('"').next()).collect();
        assert_eq!(keys, ["vgprs", "instructions"]);
        assert!(markup.contains("No statistic is called <code>vpgrs</code>"), "{markup}");
        assert!(!markup.contains("s_endpgm") && !markup.contains("PGM_RSRC"), "{markup}");
    }

    #[test]
    fn a_long_listing_is_cut_into_stretches_of_the_height_that_the_styles_expect() {
        let markup = results(&report("a.s", &("v_mov_b32 v0, v1\n".repeat(449) + "s_endpgm")), &Layout::whole());
        let rows: Vec<_> = markup.split("class=\"stretch\"").map(|part| part.matches("<code>").count()).collect();
        assert_eq!(rows, [0, 200, 250]);
        assert!(include_str!("../styles/results.css").contains(&format!("calc({STRETCH_ROWS} * 1lh)")));
    }

    #[test]
    fn names_and_messages_stay_text() {
        let writes = "layout(binding = 0) buffer B { int x; }; void main() { x = 1; }";
        for text in [writes, "#error <img src=x>"] {
            let markup = results(&report("\"><img src=x>.comp", text), &Layout::whole());
            assert!(markup.contains("&quot;&gt;&lt;img") && !markup.contains("<img"), "{markup}");
        }
    }
}
