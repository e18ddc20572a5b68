//! What a link holds. `docs/link-format.md` describes the same for those who write one.

use std::collections::BTreeSet;

use serde::{Deserialize, Serialize};
use wavescope_core::{Report, Request};

use crate::json::is_default;
use crate::options::Options;
use crate::{Error, File, Mirror, Run};

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Link {
    /// Shaders, and the files that they include.
    pub files: Vec<File>,
    /// An LLVM name, a gfxip or an ASIC name.
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub options: Options,
    /// Whether the shaders form one pipeline. If it is absent they do, unless their stages rule that out.
    #[serde(skip_serializing_if = "is_default")]
    pub linked: Option<bool>,
    /// The name of the file in the editor. Of shaders that are not linked, it is the one that is compiled.
    #[serde(skip_serializing_if = "is_default")]
    pub shown: Option<String>,
    /// The other files, the most recently shown first. Of two shaders for one stage, that one is linked.
    #[serde(skip_serializing_if = "is_default")]
    pub shown_before: Vec<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub comparison: Option<Comparison>,
    /// The open view. This is no enum, so that a view which a release lacks does not keep the link from opening.
    #[serde(skip_serializing_if = "is_default")]
    pub view: Option<String>,
    /// The other language in which the shader is shown.
    #[serde(skip_serializing_if = "is_default")]
    pub language: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub lines: Option<Lines>,
    #[serde(skip_serializing_if = "is_default")]
    pub sweep: Vec<Axis>,
    #[serde(skip_serializing_if = "is_default")]
    pub run: Run,
    /// The text in the register decoder.
    #[serde(skip_serializing_if = "is_default")]
    pub register_words: String,
    #[serde(skip_serializing_if = "is_default")]
    pub compiler: Option<Compiler>,
}

/// What the result is compared with: pinned work, or else the same work with another target or wave size.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Comparison {
    #[serde(skip_serializing_if = "is_default")]
    pub pinned: Option<Box<Link>>,
    #[serde(skip_serializing_if = "is_default")]
    pub target: Option<String>,
    #[serde(skip_serializing_if = "is_default")]
    pub wave_size: Option<u32>,
}

/// Selected lines, counted from 1. Both ends are included.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Lines {
    /// The shown file, if it is absent.
    #[serde(skip_serializing_if = "is_default")]
    pub file: Option<String>,
    pub first: u32,
    #[serde(skip_serializing_if = "is_default")]
    pub last: Option<u32>,
}

/// One axis of a sweep.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Axis {
    /// `define`, `constant`, `wave_size` or `target`.
    pub setting: String,
    /// That of the define or the constant.
    #[serde(skip_serializing_if = "is_default")]
    pub name: String,
    /// As they were typed.
    pub values: String,
}

/// What the link's maker saw.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Compiler {
    pub version: String,
    /// The code hash of each hardware stage. There are none if the compile failed.
    pub hashes: Vec<String>,
}

impl Compiler {
    /// This release, and the code that it gave.
    pub fn today(hashes: Vec<String>) -> Self {
        Compiler { version: env!("CARGO_PKG_VERSION").into(), hashes }
    }

    pub fn of(report: &Report) -> Self {
        Self::today(report.shaders.iter().map(|shader| shader.statistics.hash.clone()).collect())
    }

    /// What to tell the user, if `today` has other code than the link's maker saw.
    pub fn difference(&self, today: &Compiler) -> Option<String> {
        let result = |compiler: &Compiler| match &compiler.hashes[..] {
            [] => "no code".to_owned(),
            hashes => format!("code with the hash {}", hashes.join(", ")),
        };
        (self.hashes != today.hashes).then(|| {
            let (then, now) = (result(self), result(today));
            format!(
                "Today’s result differs from the one that was shared. Wavescope {} gave {then}; this is {}, and gives \
                 {now}.",
                self.version, today.version
            )
        })
    }
}

impl Link {
    /// The link that compiles as a request does. The files that it includes are the caller's to add.
    pub fn from_request(Request { files, options }: &Request) -> Self {
        let file = |file: &wavescope_core::File| File {
            stage: Mirror::store(&file.stage.or(options.stage)),
            entry_point: file.entry_point.clone().or_else(|| options.entry_point.clone()),
            constants: options.specialisation.iter().cloned().collect(),
            ..File::new(&file.name, &file.bytes)
        };
        Link {
            files: files.iter().map(file).collect(),
            target: options.target.clone(),
            options: Options::store(options),
            linked: (files.len() > 1).then_some(true),
            ..Link::default()
        }
    }

    pub(crate) fn with_pinned(&self) -> impl Iterator<Item = &Link> {
        std::iter::successors(Some(self), |link| link.comparison.as_ref()?.pinned.as_deref())
    }

    /// Refuses what could be opened only by dropping a file.
    pub(crate) fn check(&self) -> Result<(), Error> {
        self.with_pinned().try_for_each(|link| check_files(&link.files)).map_err(Error::Invalid)
    }
}

fn check_files(files: &[File]) -> Result<(), String> {
    let mut names = BTreeSet::new();
    for File { name, text, base64, .. } in files {
        if name.is_empty() {
            return Err("a file has no `name`".into());
        } else if text.is_some() == base64.is_some() {
            return Err(format!("the file {name} must have either `text` or `base64`"));
        } else if !names.insert(name) {
            return Err(format!("two files are called {name}"));
        }
    }
    if files.is_empty() { Err("there are no `files`".into()) } else { Ok(()) }
}
