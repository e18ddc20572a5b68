//! One row of the listing. The styles draw its margin from attributes, which keeps that out of selected text.

use wavescope_core::explain::{Pressure, SourceMap};
use wavescope_core::{CodeLine, Unit};
use yew::prelude::*;

use super::{ListingProps, Relation};
use crate::overlay::{Figure, Overlay, Place};
use crate::source_map::{self, HUES};
use crate::state::{Lines, Selection};
use crate::syntax::{self, Token, unit_class};

/// An instruction that holds the wave up for longer than this says so.
const LONG_STALL_CYCLES: u32 = 24;

/// What all rows have in common.
pub(super) struct Painter<'a> {
    props: &'a ListingProps,
    source: Option<&'a SourceMap>,
    pressure: Option<&'a Pressure>,
    cycles: &'a [u32],
    overlay: Option<&'a Overlay>,
    current: Option<u32>,
    /// The dwords of the selected register.
    selected_dwords: Vec<String>,
}

impl<'a> Painter<'a> {
    pub fn new(props: &'a ListingProps, current: Option<u32>) -> Self {
        let explanation = props.explanation.as_deref();
        Painter {
            props,
            source: explanation.and_then(|it| it.source.as_ref()),
            pressure: explanation.and_then(|it| it.pressure.as_ref()),
            cycles: explanation.and_then(|it| it.cycles.as_deref()).unwrap_or_default(),
            overlay: props.overlay.as_deref(),
            current,
            selected_dwords: match &props.marks.selection {
                Some(Selection::Register(_, operand)) => syntax::dwords(operand),
                _ => Vec::new(),
            },
        }
    }

    pub fn headings(&self) -> Html {
        html! {
            <div class="headings" aria-hidden="true">
                if self.overlay.is_some() { <span class="breakpoint" /> }
                <span class="source-line">{ "Line" }</span>
                <span class="offset">{ "Offset" }</span>
                if self.has_figures() {
                    <span class="figure">{ "Profile" }</span>
                } else if self.pressure.is_some() {
                    <span class="pressure" title="Vector registers in use">{ "VGPRs" }</span>
                }
                if self.props.show_words { <span class="words">{ "Encoding" }</span> }
                <span>{ "Instruction" }</span>
            </div>
        }
    }

    pub fn row(&self, index: usize) -> Html {
        let (line, marks, row) = (&self.props.shader.code[index], &self.props.marks, index as u32);
        let source_line = self.source_line(row);
        let relation = marks.relations.get(index).copied().flatten();
        let is_linked = |lines: &Option<Lines>| {
            self.source.zip(lines.as_ref()).is_some_and(|(map, lines)| source_map::comes_from(map, row, lines))
        };
        let (is_chosen, is_pointed) =
            (marks.selection.is_none() && is_linked(&marks.selected_lines), is_linked(&marks.pointed_line));
        let hue = source_line.map(|(_, hue)| HUES[hue]);
        let class = classes!(
            "row",
            // Only where it shows, since a change of colour restyles all that is in the row.
            hue.filter(|_| is_chosen || is_pointed),
            is_chosen.then_some("linked"),
            is_pointed.then_some("pointed"),
            (marks.selection.as_ref().and_then(Selection::row) == Some(row)).then_some("selected"),
            (self.current == Some(row)).then_some("current"),
            relation.map(|relation| relation.looks().0),
        );
        let is_instruction = line.unit != Unit::Label;
        html! {
            <div key={index} {class} data-row={index.to_string()} data-note={self.note(index, relation)}>
                if let Some(overlay) = self.overlay {
                    { breakpoint(overlay, line) }
                }
                <span class={classes!("source-line", hue)} data-text={source_line.map(|(line, _)| line.to_string())} />
                <span class="offset" data-text={is_instruction.then(|| format!("{:04x}", line.offset))} />
                { self.gauge(index, line) }
                if self.props.show_words { <span class="words">{ line.words.join(" ") }</span> }
                { instruction(line, &self.selected_dwords) }
            </div>
        }
    }

    fn has_figures(&self) -> bool {
        self.overlay.is_some_and(|overlay| !overlay.instructions.is_empty())
    }

    /// The line and its hue. Where the shown file has no part in the code, as with SPIR-V, the row's own is given.
    fn source_line(&self, row: u32) -> Option<(u32, usize)> {
        let map = self.source?;
        let place = match self.props.marks.file.as_deref() {
            Some(file) if map.files.iter().any(|known| known == file) => source_map::place_in(map, row, file),
            _ => map.chain(row as usize).next(),
        }?;
        Some((place.line, source_map::hue(map, place.file, place.line)))
    }

    fn gauge(&self, index: usize, line: &CodeLine) -> Option<Html> {
        if self.has_figures() {
            let found = self.overlay?.instructions.get(&line.offset).filter(|_| line.unit != Unit::Label);
            return Some(found.map_or_else(|| html! { <span class="figure" /> }, figure));
        }
        let Pressure { vgprs, sgprs, peak_row, .. } = self.pressure?;
        let (used, peak) = (u32::from(*vgprs.get(index)?), u32::from(*vgprs.get(*peak_row as usize)?));
        Some(html! {
            <span
                class={if index == *peak_row as usize { "pressure peak" } else { "pressure" }}
                style={format!("--share: {}%", used * 100 / peak.max(1))}
                title={format!("{used} VGPRs and {} SGPRs in use", sgprs[index])}
                data-text={used.to_string()}
            />
        })
    }

    fn note(&self, index: usize, relation: Option<Relation>) -> Option<String> {
        let stall = || self.cycles.get(index).filter(|&&cycles| cycles > LONG_STALL_CYCLES && !self.has_figures());
        let related = relation.and_then(|relation| relation.looks().1).map(str::to_owned);
        related.or_else(|| stall().map(|cycles| format!("~{cycles} cycles")))
    }
}

impl Relation {
    /// Its class, and the note at the end of its row.
    fn looks(self) -> (&'static str, Option<&'static str>) {
        match self {
            Relation::Writes => ("writes", Some("writes")),
            Relation::Reads => ("reads", Some("reads")),
            Relation::ReadsAndWrites => ("writes", Some("reads, writes")),
            Relation::Awaited => ("awaited", Some("waited for")),
            Relation::Member => ("member", None),
            Relation::Found => ("found", None),
        }
    }
}

fn breakpoint(overlay: &Overlay, line: &CodeLine) -> Html {
    let can_break = overlay.on_breakpoint.is_some() && line.unit != Unit::Label;
    let is_set = can_break && overlay.breakpoints.contains(&Place::Instruction(line.offset));
    let class = classes!("breakpoint", can_break.then_some("possible"), is_set.then_some("set"));
    html! { <span {class} title={can_break.then_some("Breakpoint (F9)")} /> }
}

fn figure(Figure { text, title, heat }: &Figure) -> Html {
    html! { <span class="figure" style={format!("--share: {heat}%")} title={title.clone()} data-text={text.clone()} /> }
}

/// An instruction's text in its colours. Operands that overlap `selected_dwords` stand out.
pub fn instruction(line: &CodeLine, selected_dwords: &[String]) -> Html {
    let (mnemonic, operands) = syntax::split_mnemonic(&line.text);
    let is_selected =
        |text| !selected_dwords.is_empty() && syntax::dwords(text).iter().any(|dword| selected_dwords.contains(dword));
    let operand = |(token, text): (Token, _)| {
        let class = match token {
            Token::VectorRegister if is_selected(text) => "vgpr chosen",
            Token::ScalarRegister if is_selected(text) => "sgpr chosen",
            _ => token.class().unwrap_or_default(),
        };
        if class.is_empty() {
            Html::from(text)
        } else {
            html! { <span {class}>{ text }</span> }
        }
    };
    html! {
        <code class="instruction">
            <span class={classes!("mnemonic", unit_class(line.unit))}>{ mnemonic }</span>
            { for syntax::tokens(operands).map(operand) }
        </code>
    }
}
