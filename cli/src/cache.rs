//! The shader cache: finished results, kept for this run or on disk.
//!
//! The key is the compiler, the request and the include folders. Which other files a compile reads is only known
//! afterwards, so an entry lists them, and holds only while each name still finds the same file with the same bytes.

use std::collections::HashMap;
use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, ValueEnum};
use serde::{Deserialize, Serialize};
use siphasher::sip128::SipHasher13;
use wavescope_core::{Report, Request};

use crate::sources::Sources;

/// A run keeps results up to this size, and then starts afresh.
const MAX_BYTES_IN_MEMORY: usize = 64 << 20;

#[derive(Args)]
#[command(next_help_heading = "Shader cache")]
pub struct CacheOptions {
    /// Where results are kept
    #[arg(long, value_name = "MODE", default_value = "1")]
    shader_cache_mode: Mode,
    /// The folder for mode 2 [default: wavescope/shaders in the user's cache folder]
    #[arg(long, value_name = "DIR")]
    shader_cache_file_dir: Option<PathBuf>,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
enum Mode {
    /// Nowhere
    #[value(name = "0")]
    Off,
    /// In memory, for this run
    #[value(name = "1")]
    Memory,
    /// On disk
    #[value(name = "2")]
    Disk,
}

/// What a compile leaves.
#[derive(Serialize, Deserialize)]
pub struct Product {
    pub report: Report,
    /// Only if it was wanted.
    pub elf: Option<Vec<u8>>,
}

type Digest = [u8; 16];

/// A name that was wanted, the file that wanted it, and a digest of the name and the bytes that were found.
type Dependency = (String, String, Digest);

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Key(Digest);

/// An entry is the digest of what follows, then the key, the dependencies and the product.
pub enum Cache {
    Off,
    Memory { entries: HashMap<Key, Vec<u8>>, bytes: usize },
    Disk(PathBuf),
}

impl Cache {
    pub fn new(options: &CacheOptions, repeats_a_pipeline: bool) -> Self {
        let default = || Some(dirs::cache_dir()?.join("wavescope").join("shaders"));
        match options.shader_cache_mode {
            Mode::Memory if repeats_a_pipeline => Cache::Memory { entries: HashMap::new(), bytes: 0 },
            Mode::Disk => options.shader_cache_file_dir.clone().or_else(default).map_or(Cache::Off, Cache::Disk),
            _ => Cache::Off,
        }
    }

    /// Absent if nothing is cached. Builds of one version are told apart by the executable's size and time.
    pub fn key(&self, request: &Request, include_folders: &[PathBuf], wants_elf: bool) -> Option<Key> {
        let build = match self {
            Cache::Off => return None,
            Cache::Memory { .. } => None,
            Cache::Disk(_) => {
                let executable = std::env::current_exe().and_then(fs::metadata).ok()?;
                Some((executable.len(), executable.modified().ok()?))
            }
        };
        Some(Key(digest_of(&(env!("CARGO_PKG_VERSION"), build, request, include_folders, wants_elf))?))
    }

    pub fn find(&self, key: Key, sources: &Sources) -> Option<Product> {
        match self {
            Cache::Off => None,
            Cache::Memory { entries, .. } => decode(entries.get(&key)?, key, sources),
            Cache::Disk(folder) => decode(&fs::read(folder.join(key.file_name())).ok()?, key, sources),
        }
    }

    /// On disk, the entry takes its name only once it is whole.
    pub fn store(&mut self, key: Key, sources: &Sources, product: &Product) -> io::Result<()> {
        let lookups = sources.lookups().into_iter();
        let dependencies = lookups.map(|(wanted, from, file)| Some((wanted, from, digest_of(&file)?)));
        let dependencies: Option<Vec<Dependency>> = dependencies.collect();
        let body = postcard::to_stdvec(&(key.0, dependencies, product)).map_err(io::Error::other)?;
        let entry = [&digest(&body)[..], &body].concat();
        match self {
            Cache::Off => {}
            Cache::Memory { entries, bytes } => {
                if *bytes > MAX_BYTES_IN_MEMORY {
                    (*entries, *bytes) = Default::default();
                }
                *bytes += entry.len();
                entries.insert(key, entry);
            }
            Cache::Disk(folder) => {
                fs::create_dir_all(&folder)?;
                let mut file = tempfile::NamedTempFile::new_in(&folder)?;
                file.write_all(&entry)?;
                file.persist(folder.join(key.file_name()))?;
            }
        }
        Ok(())
    }
}

impl Key {
    fn file_name(self) -> String {
        format!("{:032x}.bin", u128::from_be_bytes(self.0))
    }
}

/// Absent if the entry is damaged, another key's, or out of date.
fn decode(entry: &[u8], key: Key, sources: &Sources) -> Option<Product> {
    let (_, body) = entry.split_first_chunk().filter(|&(&stated, body)| digest(body) == stated)?;
    let (own_key, dependencies, product): (Digest, Option<Vec<Dependency>>, _) = postcard::from_bytes(body).ok()?;
    let holds = |(wanted, from, found): &Dependency| digest_of(&sources.include(wanted, from)) == Some(*found);
    (own_key == key.0 && dependencies?.iter().all(holds)).then_some(product)
}

fn digest(bytes: &[u8]) -> Digest {
    SipHasher13::new().hash(bytes).as_bytes()
}

/// Absent for what cannot be serialised, such as a path that is not Unicode.
fn digest_of(value: &impl Serialize) -> Option<Digest> {
    postcard::to_stdvec(value).ok().map(|bytes| digest(&bytes))
}
