//! The program's commands.

use clap::{Parser, Subcommand};

use crate::cli::args::{
    CompareArgs, ConvertArgs, ExplainArgs, InputArgs, MergeArgs, PictureArgs, RenderArgs,
};
use crate::cli::stand_ins::{Cs510Args, PhongArgs, PovrayArgs};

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
