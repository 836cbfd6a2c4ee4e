//! The command line.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::builder::BoolishValueParser;
use clap::{Args, Parser, Subcommand, value_parser};
use raykiln::glam::DVec3;
use raykiln::{Camera, Engine, Format, Pass, PovJob, Settings, Shard, SimdLevel, Size, limits};

use crate::cli::values::{
    engine_name, named, parse_frames, parse_pixel, parse_rate, parse_size, parse_tolerance, pass_name,
};

/// A fast ray tracer: a text scene goes in, and a picture comes out.
#[derive(Parser)]
#[command(
    name = "raykiln",
    version,
    max_term_width = 100,
    after_help = "Examples:
  raykiln render scene.toml               Writes scene.png
  raykiln render model.stl -o model.jpg   Frames and lights a model
  raykiln view scene.toml                 Shows it, and again on each save
  raykiln povray +Iscene.pov +W800 +A     Stands in for POV-Ray

It reads its own TOML or JSON, POV-Ray, OBJ, STL, PLY, glTF, NFF, and the scenes of
Graphics Gems IV, CS510 and Keller's Phong shader.

The exit status is 0 for success, 1 for bad input or a failed write, 2 for bad usage
and 130 for Ctrl-C."
)]
pub struct Program {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Render a scene to a picture
    #[command(after_help = "Examples:\n  raykiln render scene.toml\n  \
        raykiln render balls.nff --size 1920x1080 --adaptive -o balls.jpg\n  \
        raykiln render model.stl --turntable -o spin.gif\n  \
        raykiln render scene.toml --frames 1..500 --shard 3/8 --resume -o 'frame-####.png'")]
    Render(RenderArgs),
    /// Show a scene in a window, and again whenever it is saved
    #[command(
        after_help = "Drag to orbit, right-drag to pan, and use the wheel to zoom. Press H for the keys."
    )]
    View(PictureArgs),
    /// Show why a pixel has its colour
    #[command(after_help = "Example:\n  raykiln explain scene.toml --pixel 400,300")]
    Explain(ExplainArgs),
    /// Measure how two pictures differ; exit 0 within the tolerance, 1 beyond it and 2 on trouble
    #[command(after_help = "Example:\n  raykiln compare answer.png mine.png --tolerance 2 -o difference.png")]
    Compare(CompareArgs),
    /// Join the parts of a picture that `render --shard` made
    #[command(after_help = "Example:\n  raykiln merge part-*.png -o picture.png")]
    Merge(MergeArgs),
    /// Render as the CS510 lab's program does
    #[command(after_help = "Example:\n  raykiln cs510 mine.view mine.scene mine.ppm")]
    Cs510(Cs510Args),
    /// Render as Keller's Phong shader does
    #[command(after_help = "Example:\n  raykiln phong -sx 500 -sy 300 -o out.png paints.phong")]
    Phong(PhongArgs),
    /// Render as POV-Ray does, with its options
    Povray(PovrayArgs),
    /// Validate a scene and summarise it
    #[command(after_help = "Example:\n  raykiln check scene.toml")]
    Check(InputArgs),
    /// Write any scene in the native format, so that it renders the same picture
    #[command(after_help = "Example:\n  raykiln convert balls.nff -o balls.toml")]
    Convert(ConvertArgs),
    /// Print the JSON Schema of the native format, for editors
    Schema,
    /// Print the completions for a shell
    #[command(after_help = "Example:\n  source <(raykiln completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  raykiln man | man -l -")]
    Man,
}

#[derive(Args, Clone, Default)]
pub struct InputArgs {
    /// The scene file, or `-` for standard input. A CS510 pair goes in either order, or as just one
    #[arg(value_name = "INPUT", required = true, num_args = 1..=2)]
    pub paths: Vec<PathBuf>,
    /// The scene's format [default: by its extension or first word]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = named(Format::ALL.to_vec(), Format::name))]
    pub format: Option<Format>,
    /// A folder that holds a POV-Ray scene's includes
    #[arg(short = 'L', long, value_name = "FOLDER")]
    pub library: Vec<PathBuf>,
    /// The options of the `povray` command.
    #[arg(skip)]
    pub job: Option<PovJob>,
}

#[derive(Args, Default)]
pub struct RenderArgs {
    #[command(flatten)]
    pub picture: PictureArgs,
    /// The picture: .png, .ppm, .tif, .jpg, .tga, .bmp or .exr, or `-` for PNG on standard output.
    /// A film: .gif or .apng, or a name with #### for the number of each frame
    /// [default: the input's stem plus .png, in the current folder]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Write a buffer in place of the colours: exact in EXR, and fit to look at in other formats
    #[arg(long, value_parser = named(vec![Pass::Depth, Pass::Normal, Pass::Id], pass_name))]
    pub pass: Option<Pass>,
    /// Write the time of each phase and the ray counts, as JSON
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Render only share K of N, from 1: of the frames, or of a picture that `merge` will join
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub film: FilmArgs,
}

#[derive(Args, Default)]
#[command(next_help_heading = "Films")]
pub struct FilmArgs {
    /// The first and last frames, or one [default: up to the scene's last key]
    #[arg(long, value_name = "A..B", value_parser = parse_frames)]
    pub frames: Option<[u32; 2]>,
    /// Turn the scene once over those frames, or over 100
    #[arg(long)]
    pub turntable: bool,
    /// Skip the frames whose pictures are finished
    #[arg(long)]
    pub resume: bool,
    /// Frames a second, in a GIF or an APNG [default: 25]
    #[arg(long, value_name = "N", value_parser = parse_rate)]
    pub fps: Option<f64>,
}

#[derive(Args)]
pub struct MergeArgs {
    /// All the parts, in any order
    #[arg(value_name = "PART", required = true)]
    pub parts: Vec<PathBuf>,
    /// The picture
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

/// What decides a picture, for every command that makes one.
#[derive(Args, Clone, Default)]
pub struct PictureArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// The picture's size in pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,
    /// Samples in each pixel, in all
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::SAMPLES)))]
    pub samples: Option<u32>,
    /// Spend the samples (the scene's, or 16) only on edges and noise
    #[arg(long)]
    pub adaptive: bool,
    /// Bounces after the eye ray
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(limits::DEPTH)))]
    pub depth: Option<u32>,
    /// Whether surfaces block light
    #[arg(long, value_name = "on|off", hide_possible_values = true, value_parser = BoolishValueParser::new())]
    pub shadows: Option<bool>,
    /// Leave the background clear, in an alpha channel
    #[arg(long)]
    pub transparent: bool,
    /// How first hits are found [default: raster for Keller's files, else trace]
    #[arg(long, value_parser = named(vec![Engine::Raster, Engine::Trace], engine_name))]
    pub engine: Option<Engine>,
    /// Threads to work on [default: one a core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// The vector instructions to use, of those that this CPU has [default: the fastest]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = named(SimdLevel::available(), SimdLevel::name))]
    pub simd: Option<SimdLevel>,
    /// Whether `size` shows more or less of a Keller scene's plane, and does not scale it.
    #[arg(skip)]
    pub is_window: bool,
}

impl PictureArgs {
    /// The scene's camera or, for Keller's window, one with a unit a pixel and the origin at its lower left.
    pub fn camera(&self, scene: Camera, size: Size) -> Camera {
        let [x, y] = [size.width, size.height].map(|pixels| f64::from(pixels) / 2.0);
        let window = Camera {
            position: DVec3::new(x, y, scene.position.z),
            right: DVec3::X * x,
            up: DVec3::Y * y,
            ..scene
        };
        if self.is_window { window } else { scene }
    }

    /// The scene's settings, overridden by those given here.
    pub fn settings(&self, scene: Settings) -> Settings {
        Settings {
            engine: self.engine.unwrap_or(scene.engine),
            antialias: scene.antialias.overridden(self.samples, self.adaptive.then_some(true)),
            depth: self.depth.unwrap_or(scene.depth),
            shadows: self.shadows.unwrap_or(scene.shadows),
            transparent: self.transparent || scene.transparent,
            ..scene
        }
    }
}

#[derive(Args)]
pub struct ExplainArgs {
    #[command(flatten)]
    pub picture: PictureArgs,
    /// The pixel's column and row, from 0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    pub pixel: [u32; 2],
    /// Show the rays of every sample, and not just of that nearest the pixel's centre
    #[arg(long)]
    pub all: bool,
    /// Print JSON, which has every sample
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct CompareArgs {
    /// One picture
    pub a: PathBuf,
    /// The other
    pub b: PathBuf,
    /// Write a heat map of the errors
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The error that any channel may have, in levels of 255
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_tolerance)]
    pub tolerance: f32,
}

#[derive(Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// The native scene: .toml or .json, or `-` for TOML on standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}

#[derive(Args)]
pub struct Cs510Args {
    /// The viewing parameters
    view: PathBuf,
    /// The object model
    scene: PathBuf,
    /// The picture
    #[arg(default_value = "lab01.ppm")]
    out: PathBuf,
}

impl From<Cs510Args> for RenderArgs {
    fn from(Cs510Args { view, scene, out }: Cs510Args) -> Self {
        let input =
            InputArgs { paths: vec![view, scene], format: Some(Format::Cs510), ..InputArgs::default() };
        Self {
            picture: PictureArgs { input, ..PictureArgs::default() },
            output: Some(out),
            ..Self::default()
        }
    }
}

#[derive(Args)]
#[command(override_usage = "raykiln phong [-s N] [-sx N] [-sy N] [-o OUT] FILE")]
pub struct PhongArgs {
    /// The width and the height of the window [default: 512]
    #[arg(short = 's', value_name = "N", value_parser = value_parser!(u32).range(1..))]
    side: Option<u32>,
    /// Its width alone; also -sx
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    sx: Option<u32>,
    /// Its height alone; also -sy
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..))]
    sy: Option<u32>,
    /// Write a picture, in place of opening a window
    #[arg(short, value_name = "OUT")]
    output: Option<PathBuf>,
    /// The data file
    file: PathBuf,
}

impl From<PhongArgs> for RenderArgs {
    fn from(PhongArgs { side, sx, sy, output, file }: PhongArgs) -> Self {
        let [width, height] = [sx, sy].map(|own| own.or(side).unwrap_or(512));
        let input = InputArgs { paths: vec![file], format: Some(Format::Keller), ..InputArgs::default() };
        let picture = PictureArgs {
            input,
            size: Some(Size::new(width, height)),
            is_window: true,
            ..PictureArgs::default()
        };
        Self { picture, output, ..Self::default() }
    }
}

#[derive(Args)]
#[command(
    version,
    after_help = "Examples:\n  raykiln povray +Iscene.pov +W1920 +H1080 +A\n  raykiln povray scene.ini +Oout.png"
)]
pub struct PovrayArgs {
    /// Switches such as +W800, pairs such as Height=600, `.ini` files and a `.pov` file
    #[arg(value_name = "OPTION", required = true)]
    pub words: Vec<String>,
}

/// The program's arguments, with a command supplied if its own name is one. The flags of `phong` have one
/// dash, which its manual prints as an en dash.
pub fn normalized(mut words: Vec<OsString>) -> Vec<OsString> {
    let own_name = words
        .first()
        .and_then(|name| Path::new(name).file_stem())
        .unwrap_or_default()
        .to_string_lossy()
        .to_lowercase();
    if let Some(command) = ["phong", "cs510"]
        .into_iter()
        .find(|&it| it == own_name)
        .or(own_name.ends_with("povray").then_some("povray"))
    {
        words.insert(1, command.into());
    }
    // POV-Ray's switches are none of ours.
    let asks_about_us =
        words.len() == 3 && ["-h", "--help", "--version"].iter().any(|&flag| words[2] == flag);
    if words.get(1).is_some_and(|command| command == "povray") && !asks_about_us {
        words.insert(2, "--".into());
    }
    if words.get(1).is_some_and(|command| command == "phong") {
        for word in &mut words[2..] {
            match word.to_str().and_then(|word| word.strip_prefix(['-', '–'])) {
                Some("s") => *word = "-s".into(),
                Some(flag @ ("sx" | "sy")) => *word = format!("--{flag}").into(),
                _ => {}
            }
        }
    }
    words
}
