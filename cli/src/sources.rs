//! Reads input files and the files that they include, and remembers them for diagnostics.

use std::cell::{Cell, RefCell};
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fs;
use std::io::{self, Read};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use wavescope_core::input::{MAX_FILE_BYTES, decode_text};
use wavescope_core::{Diagnostic, File};

/// The files of one pipeline.
#[derive(Default)]
pub struct Sources<'a> {
    include_folders: &'a [PathBuf],
    contents: RefCell<HashMap<String, Vec<u8>>>,
    include_time: Cell<Duration>,
    /// By the name that was wanted and the file that wanted it, the name of the file that was found.
    found: RefCell<BTreeMap<(String, String), Option<String>>>,
}

impl<'a> Sources<'a> {
    pub fn new(include_folders: &'a [PathBuf]) -> Self {
        Sources { include_folders, ..Sources::default() }
    }

    /// Reads a file that the command line names.
    pub fn open(&self, path: &Path) -> Result<File, Diagnostic> {
        let name = path.to_string_lossy().into_owned();
        match read(path) {
            Ok(bytes) => {
                self.contents.borrow_mut().insert(name.clone(), bytes.clone());
                Ok(File::new(name, bytes))
            }
            Err(error) => {
                Err(Diagnostic { file: Some(name), ..Diagnostic::error(format!("cannot read the file: {error}")) })
            }
        }
    }

    /// The file that `includer` means by `wanted`.
    pub fn include(&self, wanted: &str, includer: &str) -> Option<File> {
        let start = Instant::now();
        let folders = Path::new(includer).parent().into_iter().chain(self.include_folders.iter().map(PathBuf::as_path));
        let path = folders.map(|folder| folder.join(wanted)).find(|path| path.is_file());
        let file = path.and_then(|path| self.open(&path).ok());
        self.found.borrow_mut().insert((wanted.into(), includer.into()), file.as_ref().map(|file| file.name.clone()));
        self.include_time.set(self.include_time.get() + start.elapsed());
        file
    }

    /// Each name that was wanted, the file that wanted it, and what [`Self::include`] gave.
    pub fn lookups(&self) -> Vec<(String, String, Option<File>)> {
        let (found, contents) = (self.found.borrow(), self.contents.borrow());
        let file = |name: &String| File::new(name, &*contents[name]);
        found.iter().map(|((wanted, from), name)| (wanted.clone(), from.clone(), name.as_ref().map(file))).collect()
    }

    /// The files that were included, each with the name by which it was wanted.
    pub fn included(&self) -> Vec<(String, File)> {
        let mut seen = BTreeSet::new();
        let found = self.lookups().into_iter().filter_map(|(wanted, _, file)| Some((wanted, file?)));
        found.filter(|(wanted, file)| seen.insert((wanted.clone(), file.name.clone()))).collect()
    }

    /// Those of the files that have been read.
    pub fn names(&self) -> Vec<String> {
        self.contents.borrow().keys().cloned().collect()
    }

    /// The time spent reading included files since the last call.
    pub fn take_include_time(&self) -> Duration {
        self.include_time.take()
    }

    /// Empty unless the file has been read.
    pub fn text(&self, name: &str) -> String {
        self.contents.borrow().get(name).map(|bytes| decode_text(bytes).into_owned()).unwrap_or_default()
    }
}

/// Reads a file, or for `-` the standard input, stopping one byte past the size that the core refuses.
pub fn read(path: &Path) -> io::Result<Vec<u8>> {
    let reader: Box<dyn Read> = if path == "-" { Box::new(io::stdin()) } else { Box::new(fs::File::open(path)?) };
    let mut bytes = Vec::new();
    reader.take(MAX_FILE_BYTES as u64 + 1).read_to_end(&mut bytes)?;
    Ok(bytes)
}
