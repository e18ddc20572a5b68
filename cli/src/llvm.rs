//! The options of amdllpc that only steer LLVM. Scripts have them, so they are accepted, each with a notice.

use std::io::{self, Write};

use clap::{Arg, ArgMatches, Command};

/// The only one that is no flag.
const THRESHOLD: &str = "pragma-unroll-threshold";
const OPTIONS: [&str; 6] = [
    "enable-si-scheduler",
    "disable-llvm-patch",
    THRESHOLD,
    "unroll-allow-partial",
    "simplifycfg-sink-common",
    "amdgpu-vgpr-index-mode",
];

pub fn accept(command: Command) -> Command {
    let option = |name| match Arg::new(name).long(name).value_name("VALUE") {
        option if name == THRESHOLD => option,
        flag => flag.num_args(0..=1).require_equals(true),
    };
    let options = OPTIONS.map(|name| option(name).help("Has no effect").help_heading("Options for LLVM"));
    command.args(options)
}

pub fn give_notice(matches: &ArgMatches) {
    for name in OPTIONS.into_iter().filter(|name| matches.contains_id(name)) {
        let _ = writeln!(
            io::stderr(),
            "note: -{name} only steers LLVM, which this compiler does not use; it has no effect"
        );
    }
}
