//! `cargo xtask corpus`: compiles a folder of shaders and checks the results against the reference tools.

mod assembler;
mod code_objects;
mod pipelines;
mod scope;
mod validator;
mod verdicts;

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use clap::Args;

use crate::harness::shaders::{self, Form, Shader};
use crate::harness::{Compiled, Compiler, Device, Outcome, Selection, aco, geometric_mean};

#[derive(Args)]
pub struct Corpus {
    #[command(flatten)]
    selection: Selection,
    /// Targets, separated by commas, or `all`
    #[arg(long, value_delimiter = ',', default_value = "gfx900,gfx1030")]
    target: Vec<String>,
    /// Wave sizes to force, separated by commas, on the targets that have them [default: the compiler's choice]
    #[arg(long, value_delimiter = ',')]
    wave: Vec<u32>,
    /// Only compiles, without spirv-val, llvm-mc and ACO
    #[arg(long)]
    no_checks: bool,
    /// Instead, compares which GLSL files we accept and refuse with what glslang does
    #[arg(long)]
    verdicts: bool,
    /// Instead, compiles pipelines, and checks their code objects with LLVM's tools and their dumps with ours
    #[arg(long, num_args = 0..=1, require_equals = true, default_missing_value = "stages", conflicts_with = "verdicts")]
    pipelines: Option<pipelines::Inputs>,
    /// Fails if a smaller share of the pipeline files compiles
    #[arg(long, value_name = "PERCENT", default_value = "0", requires = "pipelines")]
    min_pipe_share: f64,
    /// Fails if we refuse a smaller share of what glslang refuses
    #[arg(long, value_name = "PERCENT", default_value = "0", requires = "verdicts")]
    min_refused: f64,
    /// Fails if a smaller share of the shaders compiles
    #[arg(long, value_name = "PERCENT", default_value = "0")]
    min_share: f64,
    /// Fails if the geometric mean of our instruction count over ACO's is larger
    #[arg(long, value_name = "RATIO")]
    max_ratio: Option<f64>,
    /// How many of the worst gaps to ACO, and of the causes of failure, to list
    #[arg(long, value_name = "N", default_value = "10")]
    list: usize,
}

pub fn run(options: &Corpus) -> Result<()> {
    let compiler = Compiler::new(&options.selection)?;
    let mut survey = Survey { options, compiler: &compiler, problems: Vec::new() };
    let devices = compiler.devices(&options.target)?;
    if options.verdicts {
        let cases = verdicts::find(&options.selection, &compiler)?;
        devices.iter().try_for_each(|device| survey.compare_verdicts(&device.id, &cases))?;
    } else if let Some(inputs) = options.pipelines {
        devices.iter().try_for_each(|device| survey.check_pipelines(device, inputs))?;
    } else {
        survey.compile(&devices, &shaders::find(&options.selection)?)?;
    }
    ensure!(survey.problems.is_empty(), "the corpus check failed:\n  {}", survey.problems.join("\n  "));
    Ok(())
}

struct Survey<'a> {
    options: &'a Corpus,
    compiler: &'a Compiler,
    /// What makes the run fail.
    problems: Vec<String>,
}

impl Survey<'_> {
    fn compile(&mut self, devices: &[Device], shaders: &[Shader]) -> Result<()> {
        let options = self.options;
        if !options.no_checks {
            self.validate_spirv(shaders)?;
        }
        for device in devices {
            let runnable: Vec<_> = shaders.iter().filter(|shader| device.graphics || shader.is_compute).collect();
            let forced = options.wave.iter().filter(|size| device.wave_sizes.contains(size)).map(|&size| Some(size));
            for wave in forced.chain(options.wave.is_empty().then_some(None)) {
                for form in [Form::Source, Form::Spirv] {
                    self.configuration(device, wave, form, &runnable)?;
                }
            }
        }
        Ok(())
    }

    fn validate_spirv(&mut self, shaders: &[Shader]) -> Result<()> {
        let paths: Vec<_> = shaders.iter().filter_map(Shader::glsl).collect();
        let verdicts = validator::check(self.compiler, &paths)?;
        self.report_check("our SPIR-V", "spirv-val accepts", &verdicts);
        Ok(())
    }

    /// Compiles one form of the shaders for one target and wave size.
    fn configuration(&mut self, device: &Device, wave: Option<u32>, form: Form, shaders: &[&Shader]) -> Result<()> {
        let (shaders, paths): (Vec<_>, Vec<_>) = shaders.iter().filter_map(|&s| Some((s, s.path(form)?))).unzip();
        if paths.is_empty() {
            return Ok(());
        }
        let title =
            format!("{}{} from {}", device.id, wave.map_or(String::new(), |size| format!(" wave{size}")), form.name());
        let mut arguments = vec![format!("--target={}", device.id)];
        arguments.extend(wave.map(|size| format!("--wave={size}")));
        let outcomes = self.compiler.compile_each(&arguments, &paths)?;
        self.report_share(&title, &paths, &outcomes, self.options.min_share);
        if self.options.no_checks {
            return Ok(());
        }
        let compiled = || shaders.iter().zip(&paths).zip(&outcomes).filter_map(|(s, o)| Some((s, o.compiled()?)));
        let listings: Vec<_> = compiled().map(|((_, &path), code)| (path, code)).collect();
        let programs =
            paths.iter().zip(&outcomes).flat_map(|(&path, it)| it.programs().iter().map(move |it| (path, it)));
        let verdicts = assembler::check(device.name.as_str(), &programs.collect::<Vec<_>>())?;
        self.report_check(&title, "llvm-mc gives our words for", &verdicts);
        if let Some(gpu) = aco::gpu(&device.id) {
            let binaries: Vec<_> = compiled().map(|((shader, _), _)| shader.spirv.as_path()).collect();
            self.report_gaps(&title, &listings, &aco::statistics(gpu, &binaries)?);
        }
        Ok(())
    }

    fn report_share(&mut self, title: &str, paths: &[&Path], outcomes: &[Outcome], least: f64) {
        let compiled = outcomes.iter().filter_map(Outcome::compiled).count();
        let aside = outcomes.iter().filter_map(|outcome| scope::set_aside(outcome.failure()?)).count();
        println!();
        self.report_part(&format!("{title}: we compile"), compiled, paths.len() - aside, least);
        if aside > 0 {
            println!("  set aside: {aside} of these failures, as later features or as what no driver offers");
        }
        self.list_causes(paths.iter().zip(outcomes).filter_map(|(&path, outcome)| Some((path, outcome.failure()?))));
        self.note_crashes(title, outcomes);
    }

    fn report_part(&mut self, claim: &str, part: usize, whole: usize, least: f64) {
        let share = 100.0 * part as f64 / whole as f64;
        let summary = format!("{claim} {part} of {whole} ({share:.1}%)");
        println!("{summary}");
        if share < least {
            self.problems.push(format!("{summary}, less than {least}%"));
        }
    }

    fn note_crashes(&mut self, title: &str, outcomes: &[Outcome]) {
        let crashes = outcomes.iter().filter(|outcome| matches!(outcome, Outcome::Crashed(_))).count();
        if crashes > 0 {
            self.problems.push(format!("{title}: {crashes} shaders end without a diagnostic"));
        }
    }

    fn report_check(&mut self, title: &str, claim: &str, verdicts: &[Verdict]) {
        let faults = || verdicts.iter().filter_map(|verdict| Some((verdict.path.as_path(), verdict.fault.as_deref()?)));
        let summary = format!("{title}: {claim} {} of {}", verdicts.len() - faults().count(), verdicts.len());
        println!("{summary}");
        self.list_causes(faults());
        if faults().next().is_some() {
            self.problems.push(summary);
        }
    }

    /// Groups messages that differ only in their numbers, most frequent first, with one example of each.
    fn list_causes<'m>(&self, failures: impl Iterator<Item = (&'m Path, &'m str)>) {
        let mut groups = BTreeMap::new();
        for (path, message) in failures {
            groups.entry(message.replace(|c: char| c.is_ascii_digit(), "")).or_insert((0, path, message)).0 += 1;
        }
        let mut groups: Vec<_> = groups.into_values().collect();
        groups.sort_by_key(|&(count, ..)| std::cmp::Reverse(count));
        for (count, path, message) in groups.iter().take(self.options.list) {
            println!("  {count:4}  {message}  ({})", path.display());
        }
        if groups.len() > self.options.list {
            println!("        and {} more causes", groups.len() - self.options.list);
        }
    }

    fn report_gaps(&mut self, title: &str, ours: &[(&Path, &Compiled)], theirs: &[Option<aco::Shader>]) {
        let both = ours.iter().zip(theirs).filter_map(|(&(path, ours), theirs)| Some((path, ours, theirs.as_ref()?)));
        let (mut pairs, other_wave): (Vec<_>, Vec<_>) = both.partition(|(_, ours, aco)| ours.wave_size == aco.wave);
        if pairs.is_empty() {
            return;
        }
        let ratios = aco::COMPARED.map(|key| geometric_mean(pairs.iter().map(|(_, ours, aco)| aco.ratio(ours, key))));
        let figures = aco::COMPARED.iter().zip(ratios).map(|((key, _), ratio)| format!("{key} {ratio:.3}"));
        println!("{title}: ours over ACO's, for {} shaders: {}", pairs.len(), figures.collect::<Vec<_>>().join(", "));
        if let Some((example, ..)) = other_wave.first() {
            println!("  left out: {} at another wave size than ACO's ({})", other_wave.len(), example.display());
        }
        let [instructions, ..] = aco::COMPARED;
        pairs.sort_by(|a, b| b.2.ratio(b.1, instructions).total_cmp(&a.2.ratio(a.1, instructions)));
        for (path, ours, aco) in pairs.iter().take(self.options.list) {
            let (ours, theirs) = (ours.statistic(instructions.0), aco.statistic(instructions.1));
            println!("  {:5.2}  {ours:5} against {theirs:5}  {}", ours / theirs, path.display());
        }
        if let Some(limit) = self.options.max_ratio.filter(|&limit| ratios[0] > limit) {
            self.problems.push(format!("{title}: {:.3} times ACO's instructions, more than {limit}", ratios[0]));
        }
    }
}

/// What a reference tool made of one shader.
struct Verdict {
    path: PathBuf,
    fault: Option<String>,
}
