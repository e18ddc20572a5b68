//! Rewrites the encodings of the opcode table from what `llvm-mc` makes of an example of each opcode.

mod example;

use std::fmt::Write as _;
use std::io::Write as _;
use std::process::Stdio;

use anyhow::{Context, Result, bail};
use wavescope_isa::{Dialect, Format, Machine, Opcode, Takes, Target};

use crate::process;

const TABLE: &str = "compiler-core/isa/src/opcode/table.rs";

#[derive(clap::Args)]
pub struct Opcodes {
    /// Fail if the table would change, and leave it alone
    #[arg(long)]
    check: bool,
}

#[derive(Clone, Copy, PartialEq)]
struct Encoding {
    format: Format,
    number: u16,
    takes: Takes,
}

/// The encoding of each opcode in one dialect.
struct Column {
    dialect: Dialect,
    encodings: Vec<Option<Encoding>>,
}

pub fn run(options: &Opcodes) -> Result<()> {
    let mut targets: Vec<&Target> = Target::all().iter().collect();
    targets.sort_by_key(|target| Dialect::of(target));
    targets.dedup_by_key(|target| Dialect::of(target));
    let columns: Vec<Column> = targets.into_iter().map(ask).collect::<Result<_>>()?;
    let path = process::root().join(TABLE);
    let old = std::fs::read_to_string(&path)?;
    let new = rewrite(&old, &columns)?;
    let changed = old.lines().zip(new.lines()).filter(|(old, new)| old != new).count();
    println!("{} opcodes, {changed} rows differ from LLVM", Opcode::ALL.len());
    match changed {
        0 => Ok(()),
        _ if options.check => bail!("the opcode table is out of date"),
        _ => Ok(std::fs::write(path, new)?),
    }
}

fn ask(target: &'static Target) -> Result<Column> {
    let (machine, dialect) = (Machine::new(target, target.wave_sizes()[0]), Dialect::of(target));
    let opcodes = || Opcode::ALL.iter().copied().filter(|&opcode| owns_its_name(opcode, dialect));
    let mut encodings = vec![None; Opcode::ALL.len()];
    let examples =
        opcodes().flat_map(|opcode| example::plain(opcode, machine).into_iter().map(move |text| (opcode, text)));
    for (opcode, name, words) in assemble(examples, machine)? {
        // LLVM also accepts old names, but prints the current one.
        if name.trim_end_matches("_e32").trim_end_matches("_e64") == opcode.name_in(dialect) {
            let (format, number) =
                machine.format_and_number(&words).with_context(|| format!("{name} has no format"))?;
            let encoding = Some(Encoding { format, number, takes: Takes::empty() });
            // Where two names have one number, as `v_mul_lo_u32` and `v_mul_lo_i32` do, the earlier row has it.
            if !encodings.contains(&encoding) {
                encodings[opcode as usize] = encoding;
            }
        }
    }
    let found = opcodes().filter_map(|opcode| Some((opcode, encodings[opcode as usize]?.format)));
    let variants = found.flat_map(|(opcode, format)| {
        example::variants(opcode, format, machine).into_iter().map(move |(takes, text)| ((opcode, takes), text))
    });
    for ((opcode, takes), ..) in assemble(variants, machine)? {
        encodings[opcode as usize].iter_mut().for_each(|encoding| encoding.takes |= takes);
    }
    Ok(Column { dialect, encodings })
}

/// False where another opcode has been renamed to this one's name, as `v_add_co_u32` is `v_add_u32` on gfx8.
fn owns_its_name(opcode: Opcode, dialect: Dialect) -> bool {
    let name = opcode.name_in(dialect);
    name != opcode.name() || !Opcode::ALL.iter().any(|&other| other != opcode && other.name_in(dialect) == name)
}

/// The key, LLVM's mnemonic and the words of each line that it accepts.
fn assemble<K: Copy>(lines: impl Iterator<Item = (K, String)>, machine: Machine) -> Result<Vec<(K, String, Vec<u32>)>> {
    let (keys, source): (Vec<K>, String) =
        lines.enumerate().map(|(n, (key, text))| (key, format!("line{n}:\n{text}\n"))).unzip();
    let true16 = if Dialect::of(machine.target) == Dialect::Gfx12 { ",+real-true16" } else { "" };
    let mut llvm = process::command("llvm-mc")
        .args(["-triple=amdgcn-amd-amdpal", "-show-encoding", &format!("-mcpu={}", machine.target.name)])
        .arg(format!("-mattr=+wavefrontsize{}{true16}", machine.wave_size))
        .stdin(Stdio::piped())
        .stdout(Stdio::piped())
        .stderr(Stdio::null())
        .spawn()
        .context("cannot start llvm-mc")?;
    llvm.stdin.take().context("llvm-mc has no input")?.write_all(source.as_bytes())?;
    let (mut accepted, mut current) = (Vec::new(), 0);
    for line in String::from_utf8(llvm.wait_with_output()?.stdout)?.lines() {
        if let Some(number) = line.strip_prefix("line") {
            current = number.trim_end_matches(':').parse()?;
        } else if let Some((text, bytes)) = line.split_once("; encoding: [") {
            let bytes = bytes.trim_end_matches(']').split(',').map(|byte| u8::from_str_radix(&byte[2..], 16));
            let bytes: Vec<u8> = bytes.collect::<Result<_, _>>()?;
            let words = bytes.as_chunks().0.iter().map(|&word| u32::from_le_bytes(word)).collect();
            accepted.push((keys[current], text.split_whitespace().next().unwrap_or_default().to_string(), words));
        }
    }
    Ok(accepted)
}

fn rewrite(table: &str, columns: &[Column]) -> Result<String> {
    let mut opcodes = Opcode::ALL.iter();
    let mut text = String::new();
    for line in table.lines() {
        match line.split_once(" => ").filter(|_| !line.starts_with("//")) {
            Some((facts, _)) => {
                let opcode = *opcodes.next().context("the table has changed since this tool was built")?;
                writeln!(text, "{facts} => {};", spans(opcode, columns)?)?;
            }
            None => writeln!(text, "{line}")?,
        }
    }
    Ok(text)
}

fn spans(opcode: Opcode, columns: &[Column]) -> Result<String> {
    let encoding = |column: &Column| column.encodings[opcode as usize];
    let runs = columns.chunk_by(|a, b| encoding(a) == encoding(b)).filter_map(|run| {
        let Encoding { format, number, takes } = encoding(&run[0])?;
        let letters = Takes::LETTERS.iter().enumerate().filter(|(bit, _)| takes.bits() >> bit & 1 == 1);
        let letters: String = letters.map(|(_, &letter)| char::from(letter)).collect();
        let letters = if letters.is_empty() { letters } else { format!(" {letters:?}") };
        Some(format!("{:?}-{:?} {format:?} {number:#x}{letters}", run[0].dialect, run[run.len() - 1].dialect))
    });
    let spans = runs.collect::<Vec<_>>().join(", ");
    if spans.is_empty() { bail!("LLVM accepts no example of {}", opcode.name()) } else { Ok(spans) }
}
