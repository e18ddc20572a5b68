//! `--explain` and `--inspect`: adds analyses to a report, and prints them for people.

use std::io::{self, Write};

use clap::Args;
use wavescope_core::explain::{
    Advice, Curve, Exit, Explanation, Graph, Inspection, LiveValue, OccupancyChart, Part, Pressure, SourceLine,
    SourceMap,
};
use wavescope_core::{Diagnostic, ShaderReport, Unit};

use crate::arguments::one_of;
use crate::pipeline::Pipeline;
use crate::sources::Sources;
use crate::text::{printable, printable_line, table};

const PARTS: [(&str, Part); 9] = [
    ("source", Part::Source),
    ("cycles", Part::Cycles),
    ("pressure", Part::Pressure),
    ("uses", Part::Uses),
    ("waits", Part::Waits),
    ("occupancy", Part::Occupancy),
    ("graph", Part::Graph),
    ("advice", Part::Advice),
    ("passes", Part::Passes),
];

#[derive(Args)]
#[command(next_help_heading = "Analyses")]
pub struct ExplainOptions {
    /// Adds these analyses to the report; alone, all but uses and passes
    #[arg(long, value_name = "PARTS", require_equals = true, num_args = 0.., value_delimiter = ',')]
    #[arg(value_parser = one_of(&PARTS))]
    #[arg(default_missing_value = "source,cycles,pressure,waits,occupancy,graph,advice")]
    explain: Vec<Part>,
    /// Adds the meaning, bit fields and live values of the instructions at these offsets, in hexadecimal as listed
    #[arg(long, value_name = "OFFSETS", value_delimiter = ',', value_parser = parse_offset)]
    inspect: Vec<u32>,
}

fn parse_offset(text: &str) -> Result<u32, std::num::ParseIntError> {
    u32::from_str_radix(text.strip_prefix("0x").unwrap_or(text), 16)
}

impl ExplainOptions {
    pub fn is_on(&self) -> bool {
        !self.explain.is_empty() || !self.inspect.is_empty()
    }

    pub fn needs_passes(&self) -> bool {
        self.explain.contains(&Part::Passes)
    }

    pub fn add_to(&self, Pipeline { compilation, report, .. }: &mut Pipeline) {
        for (index, shader) in report.shaders.iter_mut().enumerate().filter(|_| !self.explain.is_empty()) {
            shader.explanation = compilation.explain(index, &self.explain).map(Box::new);
        }
        for (index, shader) in report.shaders.iter_mut().enumerate() {
            let rows: Vec<_> = self.inspect.iter().filter_map(|&offset| row_at(shader, offset)).collect();
            shader.inspections = compilation.inspect_all(index, &rows);
        }
        let is_missing = |&&offset: &&u32| report.shaders.iter().all(|shader| row_at(shader, offset).is_none());
        if let Some(offset) = self.inspect.iter().find(is_missing).filter(|_| !report.has_errors()) {
            report.fail(Diagnostic::error(format!("no instruction starts at offset {offset:#x}")));
        }
    }
}

fn row_at(shader: &ShaderReport, offset: u32) -> Option<u32> {
    shader.code.iter().position(|row| row.offset == offset && row.unit != Unit::Label).map(|row| row as u32)
}

/// The columns that stand before a row of the listing, or with no row their headings.
pub fn margin(shader: &ShaderReport, row: Option<usize>) -> String {
    let Some(Explanation { cycles, pressure, .. }) = shader.explanation.as_deref() else { return String::new() };
    let cell = |heading: &str, value: &dyn Fn(usize) -> u32| match row {
        Some(row) => format!("{:>7}", value(row)),
        None => format!("{heading:>7}"),
    };
    let mut margin = cycles.as_ref().map(|cycles| cell("cycles", &|row| cycles[row])).unwrap_or_default();
    if let Some(Pressure { vgprs, sgprs, peak_row, .. }) = pressure {
        margin += &cell("SGPRs", &|row| sgprs[row].into());
        margin += &cell("VGPRs", &|row| vgprs[row].into());
        margin.push(if row == Some(*peak_row as usize) { '*' } else { ' ' });
    }
    margin
}

pub fn print(shader: &ShaderReport, sources: &Sources, out: &mut impl Write) -> io::Result<()> {
    let mut page = Page { shader, out };
    if let Some(explanation) = &shader.explanation {
        explanation.source.iter().try_for_each(|map| page.source(map, sources))?;
        explanation.pressure.iter().try_for_each(|pressure| page.pressure(pressure))?;
        if let Some(uses) = &explanation.uses {
            let rows = uses.iter().map(|it| [it.name.clone(), offsets(shader, &it.writes), offsets(shader, &it.reads)]);
            page.section("Registers", ["register", "written at", "read at"], rows)?;
        }
        if let Some(waits) = &explanation.waits {
            let rows = waits.iter().map(|wait| [instruction(shader, wait.row), offsets(shader, &wait.waits_for)]);
            page.section("Waits", ["wait", "for"], rows)?;
        }
        explanation.occupancy.iter().try_for_each(|chart| page.occupancy(chart))?;
        explanation.graph.iter().try_for_each(|graph| page.graph(graph))?;
        explanation.advice.iter().try_for_each(|advice| page.advice(advice))?;
        for pass in explanation.passes.iter().flatten() {
            writeln!(page.out, "After {}", pass.name)?;
            pass.text.lines().chain([""]).try_for_each(|line| writeln!(page.out, "{}", printable_line(line)))?;
        }
    }
    shader.inspections.iter().try_for_each(|inspection| page.inspection(inspection))
}

struct Page<'a, W> {
    shader: &'a ShaderReport,
    out: &'a mut W,
}

impl<W: Write> Page<'_, W> {
    fn section<const N: usize>(
        &mut self,
        title: &str,
        headings: [&str; N],
        rows: impl Iterator<Item = [String; N]>,
    ) -> io::Result<()> {
        writeln!(self.out, "{title}")?;
        table(std::iter::once(headings.map(String::from)).chain(rows), self.out)?;
        writeln!(self.out)
    }

    fn source(&mut self, map: &SourceMap, sources: &Sources) -> io::Result<()> {
        let texts: Vec<String> = map.files.iter().map(|file| sources.text(file)).collect();
        let texts: Vec<Vec<&str>> = texts.iter().map(|text| text.lines().collect()).collect();
        let with_calls = |own: u32, total: u32| if own == total { own.to_string() } else { format!("{own} ({total})") };
        let rows = map.lines.iter().map(|cost| {
            let text = texts[cost.file as usize].get(cost.line as usize - 1);
            [
                format!("{}:{}", printable(&map.files[cost.file as usize]), cost.line),
                with_calls(cost.instructions, cost.total_instructions),
                with_calls(cost.cycles, cost.total_cycles),
                text.map(|text| printable_line(text.trim())).unwrap_or_default(),
            ]
        });
        self.section("Source lines, and in brackets with what they call", ["line", "instructions", "cycles", ""], rows)
    }

    fn pressure(&mut self, pressure: &Pressure) -> io::Result<()> {
        let (most, place) = (pressure.vgprs[pressure.peak_row as usize], instruction(self.shader, pressure.peak_row));
        self.values(&format!("Peak pressure: {most} VGPRs at {place}"), &pressure.peak_values)
    }

    fn values(&mut self, title: &str, values: &[LiveValue]) -> io::Result<()> {
        let shader = self.shader;
        let rows = values.iter().map(|LiveValue { registers, name, source, written_at, .. }| {
            let written = if written_at.is_empty() { "launch".into() } else { offsets(shader, written_at) };
            [registers.clone(), printable(name.as_deref().unwrap_or("")), place(source.as_ref()), written]
        });
        self.section(title, ["registers", "variable", "line", "written at"], rows)
    }

    fn occupancy(&mut self, chart: &OccupancyChart) -> io::Result<()> {
        let split = chart.vgprs;
        writeln!(self.out, "Waves per SIMD: {} of {}", chart.waves, chart.max_waves)?;
        let next = chart.next_wave.as_ref().map_or("Nothing that the shader decides would add a wave.", |it| &it.text);
        writeln!(self.out, "  {next}")?;
        let (source, scheduling, rounding) = (split.source, split.scheduling, split.rounding);
        writeln!(self.out, "  VGPRs: {source} for the source, {scheduling} from scheduling, {rounding} from rounding")?;
        let steps = |curve: &Curve| {
            curve.steps.iter().map(|step| format!("{} to {}", step.waves, step.up_to)).collect::<Vec<_>>().join(", ")
        };
        let curves = [
            ("VGPRs", Some(&chart.by_vgprs)),
            ("LDS bytes", Some(&chart.by_lds)),
            ("threads", chart.by_workgroup_size.as_ref()),
        ];
        let rows = curves
            .into_iter()
            .filter_map(|(name, curve)| Some([format!("by {name}"), format!("now {}", curve?.current), steps(curve?)]));
        table(rows, self.out)?;
        writeln!(self.out)
    }

    fn graph(&mut self, graph: &Graph) -> io::Result<()> {
        let mut successors = vec![Vec::new(); graph.blocks.len()];
        graph.edges.iter().for_each(|it| successors[it.from as usize].push(&*graph.blocks[it.to as usize].name));
        let shader = self.shader;
        let rows = graph.blocks.iter().zip(successors).map(|(block, successors)| {
            let exit = match block.exit {
                Exit::Always => successors.concat(),
                Exit::Uniform => format!("{} (uniform)", successors.join(" or ")),
                Exit::Divergent => format!("{} (divergent)", successors.join(" or ")),
                Exit::End => "the end".into(),
            };
            let [count, depth, latency, weighted, throughput] =
                [block.instructions, block.loop_depth, block.latency, block.weighted_latency, block.inverse_throughput]
                    .map(|number| number.to_string());
            [block.name.clone(), offsets(shader, &[block.first_row]), count, depth, latency, weighted, throughput, exit]
        });
        let headings = ["block", "at", "instructions", "loops", "latency", "weighted", "inverse throughput", "goes to"];
        self.section("Blocks", headings, rows)
    }

    fn advice(&mut self, advice: &[Advice]) -> io::Result<()> {
        writeln!(self.out, "Advice{}", if advice.is_empty() { ": none" } else { "" })?;
        for Advice { title, message, source, rows, .. } in advice {
            let place = if source.is_some() { place(source.as_ref()) } else { offsets(self.shader, &rows[..1]) };
            writeln!(self.out, "  {place}: {title}\n    {message}")?;
        }
        writeln!(self.out)
    }

    fn inspection(&mut self, inspection: &Inspection) -> io::Result<()> {
        let title = format!("{}\n  {}", instruction(self.shader, inspection.row), inspection.description);
        let rows = inspection.fields.iter().map(|field| {
            let bits = format!("{}:{}", field.low_bit + field.bits - 1, field.low_bit);
            [bits, if field.name.is_empty() { "-".into() } else { field.name.clone() }, format!("{:#x}", field.value)]
        });
        self.section(&title, ["bits", &inspection.format, "value"], rows)?;
        self.values("In use there", &inspection.live)
    }
}

fn place(source: Option<&SourceLine>) -> String {
    source.map(|source| format!("{}:{}", printable(&source.file), source.line)).unwrap_or_default()
}

fn instruction(shader: &ShaderReport, row: u32) -> String {
    format!("{}: {}", offsets(shader, &[row]), shader.code[row as usize].text)
}

fn offsets(shader: &ShaderReport, rows: &[u32]) -> String {
    rows.iter().map(|&row| format!("{:04x}", shader.code[row as usize].offset)).collect::<Vec<_>>().join(" ")
}
