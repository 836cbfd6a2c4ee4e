//! Reads POV-Ray's scene language, and lowers it to a [`Scene`].
//!
//! `language` runs directives and expressions, `grammar` reads the statements that are left into the
//! `model`, and `lower` turns that into the scene, settling every convention on the way. It was written
//! from POV-Ray's manual and from its pictures.

mod grammar;
mod language;
mod library;
mod lower;
mod model;
mod options;
mod room;

use std::path::Path;
use std::sync::Arc;

use glam::DVec3;
use hashbrown::HashSet;
pub use options::{Gamma, Job, PovOptions};
use raykiln_formats::Diagnostic;
use raykiln_formats::reading::{Journal, Text};
use raykiln_scene::{Invalid, Scene};
use typed_arena::Arena;

use self::grammar::Globals;
use self::language::{Files, Names, Stream, Value};
use self::lower::Stage;

/// The most that a scene may ask for.
mod limits {
    /// Macros and includes within one another; and, apart from those, blocks and expressions.
    pub const NESTING: usize = 200;
    /// Objects within objects, of those that cannot be opened out.
    pub const OBJECTS: usize = 64;
    /// The tokens that are read, each as often as it is, and those that each byte of a file adds to that.
    pub const TOKENS: u64 = 150_000_000;
    pub const TOKENS_A_BYTE: u64 = 10;
    /// The bytes of all the values that are made; and, apart from those, of all that they are lowered to. Each
    /// byte of a file adds to both.
    pub const MEMORY: usize = 2 << 30;
    pub const MEMORY_A_BYTE: usize = 32;
    /// Elements in an array.
    pub const ELEMENTS: usize = 20_000_000;
    /// Bytes in a string.
    pub const STRING: usize = 1 << 24;
    /// Entries in a map, with those of the maps in it.
    pub const MAP: usize = 10_000;
}

/// Answers a scene's questions about its own objects, which takes a ray tracer.
pub trait Solids {
    /// Where a ray first meets a surface, and the unit normal there on its outward side.
    fn first_hit(&self, origin: DVec3, direction: DVec3) -> Option<[DVec3; 2]>;
    /// Whether a point lies inside.
    fn contains(&self, point: DVec3) -> bool;
}

/// Makes [`Solids`] of a scene's objects.
pub type Prober = fn(&Scene) -> Result<Box<dyn Solids>, Invalid>;

/// All that reading a scene keeps. Its methods are spread over the modules by subject.
struct Parser<'a> {
    stream: Stream<'a>,
    names: Names<'a>,
    files: Files<'a>,
    /// The state of each stream of random numbers.
    generators: Vec<u32>,
    /// The places that have been warned about.
    warned: HashSet<(Arc<Path>, usize)>,
    options: &'a PovOptions,
    globals: Globals,
    stage: Stage,
}

/// Reads a scene. It never writes a file or runs a command.
pub fn read(
    text: &Text,
    options: &PovOptions,
    prober: Prober,
    journal: &mut Journal,
) -> Result<Scene, Diagnostic> {
    let arena = Arena::new();
    let mut parser = Parser {
        stream: Stream::new(text),
        names: Names::default(),
        files: Files::new(text, &arena, journal),
        generators: Vec::new(),
        warned: HashSet::new(),
        options,
        globals: Globals::new(options.version),
        stage: Stage::new(options.quality, prober),
    };
    parser.allow_for(text);
    for (name, value) in &options.declared {
        parser.names.assign(name, 0, false, Value::Terms((*value).into()));
    }
    let read = options
        .header
        .iter()
        .try_for_each(|header| parser.enter_file(header))
        .and_then(|()| parser.statements());
    read.and_then(|()| parser.into_scene()).map_err(|fault| fault.diagnostic)
}
