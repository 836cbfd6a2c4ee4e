//! Command-line options.

use std::path::PathBuf;

use clap::builder::BoolishValueParser;
use clap::{Args, value_parser};
use raykiln::glam::DVec3;
use raykiln::{
    Camera, Engine, Format, Integrator, Metadata, MovieFormat, Overrides, Pass, PovJob, Shard, SimdLevel,
    Size, ToneMap, limits,
};

use crate::cli::stage::StageArgs;
use crate::cli::values::{
    named, parse_exposure, parse_frames, parse_noise, parse_pixel, parse_size, parse_tolerance, within,
};

#[derive(Args, Clone, Default)]
pub struct InputArgs {
    /// The scene file, or `-` for standard input. A CS510 scene has two files; give either or both
    #[arg(value_name = "INPUT", required = true, num_args = 1..=2)]
    pub paths: Vec<PathBuf>,
    /// The scene's file format [default: detected from the extension or the first word]
    #[arg(long, value_name = "NAME", ignore_case = true, value_parser = named(Format::ALL.to_vec(), Format::name))]
    pub format: Option<Format>,
    /// An extra folder that the scene may read from, such as a folder of POV-Ray include files
    #[arg(short = 'L', long, value_name = "FOLDER")]
    pub library: Vec<PathBuf>,
    /// Read files only from the scene's folder, the current folder and the folders given with -L
    #[arg(long)]
    pub confine: bool,
    #[command(flatten)]
    pub stage: StageArgs,
    /// The options of the `povray` command.
    #[arg(skip)]
    pub job: Option<PovJob>,
}

#[derive(Args, Clone, Default)]
pub struct RenderArgs {
    #[command(flatten)]
    pub image: ImageArgs,
    /// The output file. An image: .png, .ppm, .tif, .jpg, .tga, .bmp or .exr, or `-` for PNG on standard
    /// output. An animation: .mp4 or .webm (through ffmpeg), .gif, .apng, or an image name with #### for the frame number
    /// [default: the input's name with the extension .png, in the current folder]
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// Write each pixel's albedo, depth, surface normal or object id instead of its color. Use .exr for exact
    /// numbers. A list, such as color,albedo,normal, gives the layers of one EXR file
    #[arg(long, value_delimiter = ',', value_parser = named(Pass::ALL.to_vec(), Pass::name))]
    pub pass: Vec<Pass>,
    /// The bits in each channel of a PNG image [default: 8]
    #[arg(long, value_name = "N", value_parser = named(vec![8, 16], |bits: u8| if bits == 8 { "8" } else { "16" }))]
    pub bits: Option<u8>,
    /// The pixels per inch to store in a PNG, TIFF or JPEG image, which sets its printed size
    #[arg(long, value_name = "N", value_parser = within(Metadata::DPI))]
    pub dpi: Option<f64>,
    /// Write the time of each phase and the ray counts to a JSON file
    #[arg(long, value_name = "FILE")]
    pub stats: Option<PathBuf>,
    /// Print only warnings and errors
    #[arg(short, long)]
    pub quiet: bool,
    /// Split the job into N parts, and render only part K (from 1 to N). Join an image's parts with `merge`
    #[arg(long, value_name = "K/N")]
    pub shard: Option<Shard>,
    #[command(flatten)]
    pub animation: AnimationArgs,
}

impl RenderArgs {
    /// The settings that these options override.
    pub fn overrides(&self) -> Overrides {
        let has_layers = self.pass.contains(&Pass::Color);
        Overrides {
            pass: self.pass.first().copied().filter(|_| !has_layers),
            layers: has_layers.then(|| self.pass.iter().copied().collect()),
            ..self.image.overrides()
        }
    }

    pub fn has_16_bits(&self) -> bool {
        self.bits == Some(16)
    }
}

#[derive(Args, Clone, Default)]
#[command(next_help_heading = "Animation")]
pub struct AnimationArgs {
    /// The range of frames to render, or a single frame [default: up to the scene's last keyframe]
    #[arg(long, value_name = "A..B", value_parser = parse_frames)]
    pub frames: Option<[u32; 2]>,
    /// Rotate the scene once over the frames. With this option, `--frames N` means 1..N [default: 100 frames]
    #[arg(long)]
    pub turntable: bool,
    /// Skip frames that are already rendered, unless the scene or the options have changed
    #[arg(long)]
    pub resume: bool,
    /// Frames per second of a video, a GIF or an APNG [default: 25]
    #[arg(long, value_name = "N", value_parser = within(MovieFormat::RATES))]
    pub fps: Option<f64>,
}

#[derive(Args)]
pub struct MergeArgs {
    /// All the parts, in any order
    #[arg(value_name = "PART", required = true)]
    pub parts: Vec<PathBuf>,
    /// The output image
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
    /// The pixels per inch to store in a PNG, TIFF or JPEG image
    #[arg(long, value_name = "N", value_parser = within(Metadata::DPI))]
    pub dpi: Option<f64>,
}

/// The options that determine an image, shared by every command that renders one.
#[derive(Args, Clone, Default)]
pub struct ImageArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// The image size in pixels [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,
    /// The method of light transport. `path` adds indirect light, and lets the sky and emissive surfaces light the
    /// scene [default: the scene's, or else whitted]
    #[arg(long, value_parser = named(Integrator::ALL.to_vec(), Integrator::name))]
    pub integrator: Option<Integrator>,
    /// The total number of samples per pixel
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(1..=i64::from(limits::SAMPLES)))]
    pub samples: Option<u32>,
    /// Sample adaptively: spend the samples only on edges and noise. The limit per pixel is --samples,
    /// or else the scene's setting, or else 16 (1024 for the path tracer)
    #[arg(long)]
    pub adaptive: bool,
    /// The noise at which the path tracer stops sampling a pixel, where 1 is the difference between black and white.
    /// Half the noise takes up to four times as long [default: the scene's, or else 0.005]
    #[arg(long, value_name = "N", value_parser = parse_noise)]
    pub noise: Option<f32>,
    /// Filter out the path tracer's remaining noise
    #[arg(long, value_name = "on|off", num_args = 0..=1, require_equals = true, default_missing_value = "on")]
    #[arg(hide_possible_values = true, value_parser = BoolishValueParser::new())]
    pub denoise: Option<bool>,
    /// The exposure: each stop doubles the light [default: the scene's, or else 0]
    #[arg(long, value_name = "STOPS", allow_negative_numbers = true, value_parser = parse_exposure)]
    pub exposure: Option<f32>,
    /// `neutral` compresses highlights instead of clipping them. EXR is never tone mapped
    /// [default: the scene's, or else none]
    #[arg(long, value_name = "NAME", value_parser = named(ToneMap::ALL.to_vec(), ToneMap::name))]
    pub tone_map: Option<ToneMap>,
    /// The maximum number of bounces after the camera ray
    #[arg(long, value_name = "N", value_parser = value_parser!(u32).range(..=i64::from(limits::DEPTH)))]
    pub depth: Option<u32>,
    /// Whether surfaces cast shadows
    #[arg(long, value_name = "on|off", hide_possible_values = true, value_parser = BoolishValueParser::new())]
    pub shadows: Option<bool>,
    /// Make the background transparent, using an alpha channel
    #[arg(long)]
    pub transparent: bool,
    /// Find visible surfaces by ray tracing or by rasterization (projecting shapes onto the image)
    /// [default: raster for Keller's format, otherwise trace]
    #[arg(long, value_parser = named(Engine::ALL.to_vec(), Engine::name))]
    pub engine: Option<Engine>,
    /// The number of threads [default: one per core]
    #[arg(long, value_name = "N", value_parser = value_parser!(u16).range(1..=1024))]
    pub threads: Option<u16>,
    /// Which of the CPU's vector instructions to use; rarely needed [default: the fastest]
    #[arg(long, value_name = "LEVEL", ignore_case = true, value_parser = named(SimdLevel::available(), SimdLevel::name))]
    pub simd: Option<SimdLevel>,
    /// If true, `size` crops or extends a Keller scene's image plane instead of scaling the image.
    #[arg(skip)]
    pub is_keller_window: bool,
}

impl ImageArgs {
    /// Returns the scene's camera. For a Keller window, returns a camera with one unit per pixel and the
    /// origin at the lower left.
    pub fn camera(&self, scene: Camera, size: Size) -> Camera {
        let [x, y] = [size.width, size.height].map(|pixels| f64::from(pixels) / 2.0);
        let window = Camera {
            position: DVec3::new(x, y, scene.position.z),
            right: DVec3::X * x,
            up: DVec3::Y * y,
            ..scene
        };
        if self.is_keller_window { window } else { scene }
    }

    /// The settings that these options override. `size` is omitted because the loader has already applied it.
    pub fn overrides(&self) -> Overrides {
        Overrides {
            integrator: self.integrator,
            samples: self.samples,
            adaptive: self.adaptive.then_some(true),
            noise: self.noise,
            denoise: self.denoise,
            exposure: self.exposure,
            tone_map: self.tone_map,
            depth: self.depth,
            shadows: self.shadows,
            transparent: self.transparent.then_some(true),
            engine: self.engine,
            ..Overrides::default()
        }
    }
}

#[derive(Args)]
pub struct CheckArgs {
    /// The image size that an automatic camera frames the objects for [default: the scene's]
    #[arg(long, value_name = "WxH", value_parser = parse_size)]
    pub size: Option<Size>,
    #[command(flatten)]
    pub input: InputArgs,
}

#[derive(Args)]
pub struct ExplainArgs {
    #[command(flatten)]
    pub image: ImageArgs,
    /// The pixel's column and row, counting from 0 at the top left
    #[arg(long, value_name = "X,Y", value_parser = parse_pixel)]
    pub pixel: [u32; 2],
    /// Show the rays of every sample, not only the sample nearest the pixel's center
    #[arg(long)]
    pub all: bool,
    /// Print JSON, which includes every sample
    #[arg(long)]
    pub json: bool,
}

#[derive(Args)]
pub struct CompareArgs {
    /// The first image
    pub a: PathBuf,
    /// The second image
    pub b: PathBuf,
    /// Write a heat map of the differences
    #[arg(short, long, value_name = "OUT")]
    pub output: Option<PathBuf>,
    /// The largest allowed difference in any channel, on a scale of 0 to 255
    #[arg(long, value_name = "N", default_value = "0", value_parser = parse_tolerance)]
    pub tolerance: f32,
}

#[derive(Args)]
pub struct ConvertArgs {
    #[command(flatten)]
    pub input: InputArgs,
    /// The output file: .toml or .json, or `-` for TOML on standard output
    #[arg(short, long, value_name = "OUT")]
    pub output: PathBuf,
}
