//! `cargo xtask corpus --pipelines`: pipeline files and the stages between vertex and fragment, with their code
//! objects and dumps.

use std::collections::HashMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};

use super::{Survey, Verdict, assembler, code_objects};
use crate::harness::shaders::{ending, stage_of};
use crate::harness::{Compiled, Device, Outcome, work_file};

/// A pipeline that compiled, with the code object in its dump.
pub struct Built<'a> {
    pub source: &'a Path,
    pub programs: &'a [Compiled],
    pub elf: PathBuf,
}

#[derive(Clone, Copy, PartialEq, Eq, clap::ValueEnum)]
pub enum Inputs {
    /// Pipeline files, and tessellation and geometry shaders
    Stages,
    /// Vertex, fragment and compute shaders too
    All,
}

impl Survey<'_> {
    pub(super) fn check_pipelines(&mut self, device: &Device, inputs: Inputs) -> Result<()> {
        let (options, mut groups) = (self.options, [Vec::new(), Vec::new(), Vec::new()]);
        let files = options.selection.files()?;
        for path in &files {
            match stage_of(path, &options.selection) {
                _ if ending(path) == "pipe" => groups[0].push(path.as_path()),
                Some("tesc" | "tese" | "geom") => groups[1].push(path),
                Some(_) if inputs == Inputs::All => groups[2].push(path),
                _ => {}
            }
        }
        let names = ["pipeline files", "tessellation and geometry shaders", "other shaders"];
        let shares = [options.min_pipe_share, options.min_share, options.min_share];
        for ((paths, name), least) in groups.iter().zip(names).zip(shares).filter(|((paths, _), _)| !paths.is_empty()) {
            self.check_group(device, &format!("{} {name}", device.id), paths, least)?;
        }
        Ok(())
    }

    fn check_group(&mut self, device: &Device, title: &str, paths: &[&Path], least_share: f64) -> Result<()> {
        let folder = work_file("dumps")?;
        drop(fs::remove_dir_all(&folder));
        fs::create_dir(&folder)?;
        let target = [format!("--target={}", device.id)];
        let dumping = ["-enable-pipeline-dump".into(), format!("-pipeline-dump-dir={}", folder.display())];
        let outcomes = self.compiler.compile_each(&[&target[..], &dumping].concat(), paths)?;
        self.report_share(title, paths, &outcomes, least_share);
        if self.options.no_checks {
            return Ok(());
        }
        let built = find_dumps(&folder, paths, &outcomes)?;
        let listings: Vec<_> =
            built.iter().flat_map(|it| it.programs.iter().map(|program| (it.source, program))).collect();
        self.report_check(title, "llvm-mc gives our words for", &assembler::check(&device.name, &listings)?);
        self.report_check(title, "llvm-readelf reads the metadata of", &code_objects::check_notes(&device.id, &built)?);
        self.report_check(title, "llvm-objdump gives our listing for", &code_objects::check_listings(&built)?);
        let loaded = self.compile_again(&target, &built, "elf", code_objects::difference_when_loaded)?;
        self.report_check(title, "we load the same registers and statistics from", &loaded);
        let hashes = |it: &Compiled| (it.pipeline_hash.clone(), it.statistics["hash"].clone());
        let differ = |ours: &Compiled, again: &Compiled| (hashes(ours) != hashes(again)).then(|| "another hash".into());
        self.report_check(
            title,
            "the dump has the same hashes for",
            &self.compile_again(&target, &built, "pipe", differ)?,
        );
        Ok(())
    }

    /// Gives the command one file of each dump, and compares the programs with the first ones.
    fn compile_again(
        &self,
        arguments: &[String],
        built: &[Built],
        ending: &str,
        difference: impl Fn(&Compiled, &Compiled) -> Option<String>,
    ) -> Result<Vec<Verdict>> {
        let files: Vec<_> = built.iter().map(|it| it.elf.with_extension(ending)).collect();
        let outcomes =
            self.compiler.compile_each(arguments, &files.iter().map(PathBuf::as_path).collect::<Vec<_>>())?;
        let verdict = |(first, again): (&Built, Outcome)| {
            let fault = match again.failure() {
                Some(error) => Some(error.into()),
                None if again.programs().len() != first.programs.len() => Some("another number of stages".into()),
                None => first.programs.iter().zip(again.programs()).find_map(|(first, again)| difference(first, again)),
            };
            Verdict { path: first.source.into(), fault }
        };
        Ok(built.iter().zip(outcomes).map(verdict).collect())
    }
}

/// A dump's name ends in its pipeline's hash.
fn find_dumps<'a>(folder: &Path, paths: &[&'a Path], outcomes: &'a [Outcome]) -> Result<Vec<Built<'a>>> {
    let mut objects = HashMap::new();
    for entry in fs::read_dir(folder)? {
        let entry = entry?;
        let name = entry.file_name().to_string_lossy().into_owned();
        objects.extend(
            name.strip_suffix(".elf")
                .and_then(|it| it.split_once('_'))
                .map(|(_, hash)| (hash.to_owned(), entry.path())),
        );
    }
    let compiled = paths.iter().zip(outcomes).filter(|(_, outcome)| outcome.failure().is_none());
    let built = compiled.map(|(&source, outcome)| {
        let elf = objects.get(&outcome.programs()[0].pipeline_hash);
        let elf = elf.with_context(|| format!("{} has no dump", source.display()))?.clone();
        Ok(Built { source, programs: outcome.programs(), elf })
    });
    built.collect()
}
