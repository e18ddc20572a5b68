//! Compares which GLSL files we accept and refuse with what glslang does.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;

use super::{Survey, scope};
use crate::harness::{Compiler, Outcome, Selection, khronos, shaders, work_file};

/// A source, and glslang's errors if it refuses it.
pub struct Case {
    path: PathBuf,
    refusal: Option<String>,
    /// Whether it enables an extension that we do not claim.
    is_foreign: bool,
}

pub fn find(selection: &Selection, compiler: &Compiler) -> Result<Vec<Case>> {
    let mut found = Vec::new();
    for path in selection.files()?.into_iter().filter(|path| shaders::ending(path) != "spvasm") {
        if let Some(stage) = shaders::stage_of(&path, selection) {
            found.push((khronos::glslang(&path, stage, selection)?.err(), shaders::read_text(&path), path));
        }
    }
    let foreign =
        foreign_extensions(found.iter().flat_map(|(_, text, _)| scope::extensions(text)).collect(), compiler)?;
    let case = |(refusal, text, path): &(Option<String>, String, PathBuf)| Case {
        path: path.clone(),
        refusal: refusal.clone(),
        is_foreign: scope::extensions(text).any(|name| foreign.contains(name)),
    };
    Ok(found.iter().map(case).collect())
}

/// Those that the compiler refuses when a shader requires them.
fn foreign_extensions<'a>(names: BTreeSet<&'a str>, compiler: &Compiler) -> Result<BTreeSet<&'a str>> {
    let mut probes = Vec::new();
    for (index, name) in names.iter().enumerate() {
        probes.push(work_file(&format!("extension-{index}.comp"))?);
        fs::write(&probes[index], format!("#extension {name} : require\nvoid main() {{}}"))?;
    }
    let outcomes = compiler.compile_each(&[], &probes.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
    Ok(names.into_iter().zip(outcomes).filter_map(|(name, outcome)| outcome.failure().map(|_| name)).collect())
}

/// The cases on which glslang has one verdict: how many there are, and those on which we differ, with the reason.
#[derive(Default)]
struct Side<'a> {
    cases: usize,
    differences: Vec<(&'a Path, &'a str)>,
}

impl<'a> Side<'a> {
    fn add(&mut self, path: &'a Path, difference: Option<&'a str>) {
        self.cases += 1;
        self.differences.extend(difference.map(|reason| (path, reason)));
    }
}

impl Survey<'_> {
    pub(super) fn compare_verdicts(&mut self, target: &str, cases: &[Case]) -> Result<()> {
        let paths: Vec<_> = cases.iter().map(|case| case.path.as_path()).collect();
        let outcomes = self.compiler.compile_each(&[format!("--target={target}")], &paths)?;
        let (mut accepted, mut refused, mut aside) = (Side::default(), Side::default(), BTreeMap::<_, usize>::new());
        for (case, outcome) in cases.iter().zip(&outcomes) {
            let class = match (&case.refusal, outcome.failure()) {
                _ if case.is_foreign => "an extension that we do not claim",
                (_, Some(error)) if let Some(class) = scope::set_aside(error) => class,
                (None, error) => {
                    accepted.add(&case.path, error);
                    continue;
                }
                (Some(log), _) => {
                    let Some(rule) = scope::kept_rule(log) else {
                        *aside.entry("refused by glslang only for rules that we relax").or_default() += 1;
                        continue;
                    };
                    refused.add(&case.path, matches!(outcome, Outcome::Compiled(_)).then_some(rule));
                    continue;
                }
            };
            *aside.entry(class).or_default() += 1;
        }
        println!();
        self.report_side(&format!("{target}: of what glslang accepts, we accept"), &accepted, self.options.min_share);
        self.report_side(&format!("{target}: of what glslang refuses, we refuse"), &refused, self.options.min_refused);
        aside.iter().for_each(|(class, count)| println!("  set aside: {count}, {class}"));
        self.note_crashes(target, &outcomes);
        Ok(())
    }

    fn report_side(&mut self, claim: &str, side: &Side, least: f64) {
        self.report_part(claim, side.cases - side.differences.len(), side.cases, least);
        self.list_causes(side.differences.iter().copied());
    }
}
