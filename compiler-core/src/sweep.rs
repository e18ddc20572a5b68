//! Compiles one shader over every combination of some options, into one table.
//!
//! The caller runs the compiles, so that it can stop, show progress or translate WGSL between them.

use serde::{Deserialize, Serialize};
use wavescope_analysis::Statistics;
use wavescope_source::{Diagnostic, Severity};

use crate::{Options, Report};

/// The most combinations in one sweep.
const MAX_VARIANTS: usize = 1024;

/// One option and the values to try.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Axis {
    pub setting: Setting,
    pub values: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Setting {
    Define(String),
    /// A specialisation constant, by id or name.
    Constant(String),
    WaveSize,
    Target,
}

/// One combination: a value of each axis, and the options to compile with.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Variant {
    pub values: Vec<String>,
    pub options: Options,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct Table {
    /// The name of each axis.
    pub axes: Vec<String>,
    pub rows: Vec<Row>,
}

/// One shader of one variant, or the error of a variant that did not compile.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Row {
    pub values: Vec<String>,
    pub hardware_stage: Option<String>,
    pub statistics: Option<Statistics>,
    pub error: Option<Diagnostic>,
}

impl Axis {
    /// `values` is a list such as `8,16,32`, in which `1..4` stands for 1, 2, 3 and 4.
    pub fn parse(setting: Setting, values: &str) -> Result<Self, String> {
        let mut list = Vec::new();
        for item in values.split(',').map(str::trim) {
            let range = item.split_once("..").map(|(first, last)| (first.parse::<i64>(), last.parse::<i64>()));
            match range {
                Some((Ok(first), Ok(last))) if first <= last => {
                    list.extend((first..=last).take(MAX_VARIANTS + 1).map(|value| value.to_string()));
                }
                Some(_) => return Err(format!("`{item}` is no range of whole numbers from low to high")),
                None if item.is_empty() => return Err(format!("a value of {} is missing", setting.name())),
                None => list.push(item.into()),
            }
            if list.len() > MAX_VARIANTS {
                return Err(too_many());
            }
        }
        Ok(Axis { setting, values: list })
    }
}

impl Setting {
    pub fn name(&self) -> &str {
        match self {
            Setting::Define(name) | Setting::Constant(name) => name,
            Setting::WaveSize => "wave",
            Setting::Target => "target",
        }
    }

    fn apply(&self, value: &str, options: &mut Options) -> Result<(), String> {
        let replace = |list: &mut Vec<(String, String)>, name: &String| {
            list.retain(|(other, _)| other != name);
            list.push((name.clone(), value.into()));
        };
        match self {
            Setting::Define(name) => replace(&mut options.defines, name),
            Setting::Constant(name) => replace(&mut options.specialisation, name),
            Setting::WaveSize => {
                let size = value.parse().ok().filter(|size| [32, 64].contains(size));
                options.wave_size = Some(size.ok_or_else(|| format!("a wave has 32 or 64 lanes, not `{value}`"))?);
            }
            Setting::Target => options.target = Some(value.into()),
        }
        Ok(())
    }
}

/// Every combination, with the last axis changing fastest.
pub fn variants(base: &Options, axes: &[Axis]) -> Result<Vec<Variant>, String> {
    let mut variants = vec![Variant { values: Vec::new(), options: base.clone() }];
    for (index, axis) in axes.iter().enumerate() {
        if axes[..index].iter().any(|earlier| earlier.setting == axis.setting) {
            return Err(format!("{} is swept twice", axis.setting.name()));
        } else if variants.len().saturating_mul(axis.values.len()) > MAX_VARIANTS {
            return Err(too_many());
        }
        let extend = |(variant, value): (&Variant, &String)| {
            let mut variant = variant.clone();
            variant.values.push(value.clone());
            axis.setting.apply(value, &mut variant.options).map(|()| variant)
        };
        let pairs = variants.iter().flat_map(|variant| axis.values.iter().map(move |value| (variant, value)));
        variants = pairs.map(extend).collect::<Result<_, _>>()?;
    }
    Ok(variants)
}

fn too_many() -> String {
    format!("a sweep has at most {MAX_VARIANTS} combinations")
}

impl Table {
    pub fn new(axes: &[Axis]) -> Self {
        Table { axes: axes.iter().map(|axis| axis.setting.name().into()).collect(), rows: Vec::new() }
    }

    /// Adds the result of the variant with these values.
    pub fn add(&mut self, values: &[String], report: &Report) {
        let blank = Row { values: values.to_vec(), hardware_stage: None, statistics: None, error: None };
        if let Some(error) = report.diagnostics.iter().find(|diagnostic| diagnostic.severity == Severity::Error) {
            self.rows.push(Row { error: Some(error.clone()), ..blank.clone() });
        }
        self.rows.extend(report.shaders.iter().map(|shader| Row {
            hardware_stage: Some(shader.hardware_stage.clone()),
            statistics: Some(shader.statistics.clone()),
            ..blank.clone()
        }));
    }

    /// Sorts by an axis's name or a statistic's key. Rows that lack the value come last, and equal rows keep their order.
    pub fn sort(&mut self, column: &str, descending: bool) -> Result<(), String> {
        let axis = self.axes.iter().position(|name| name == column);
        let statistic = Statistics::default().rows().iter().position(|row| row.key == column);
        if axis.or(statistic).is_none() {
            return Err(format!("`{column}` is neither swept nor a statistic"));
        }
        let cell = |row: &Row| match axis {
            Some(axis) => Some(row.values[axis].clone()),
            None => row.statistics.as_ref()?.rows().swap_remove(statistic?).value,
        };
        let mut keyed: Vec<_> = self.rows.drain(..).map(|row| (cell(&row), row)).collect();
        keyed.sort_by(|(a, _), (b, _)| match (a, b) {
            (Some(a), Some(b)) if descending => order(b, a),
            (Some(a), Some(b)) => order(a, b),
            _ => b.is_some().cmp(&a.is_some()),
        });
        self.rows.extend(keyed.into_iter().map(|(_, row)| row));
        Ok(())
    }
}

/// Numbers by value, then other text by length and spelling, which puts gfx900 before gfx1030.
fn order(a: &str, b: &str) -> std::cmp::Ordering {
    let number = |text: &str| text.parse().unwrap_or(f64::INFINITY);
    number(a).total_cmp(&number(b)).then((a.len(), a).cmp(&(b.len(), b)))
}
