//! The program's commands.

use clap::{Parser, Subcommand};

use crate::cli::args::{CheckArgs, CompareArgs, ConvertArgs, ExplainArgs, ImageArgs, MergeArgs, RenderArgs};
use crate::cli::compat::{Cs510Args, PhongArgs, PovrayArgs};

/// A fast CPU ray tracer that renders scene files and 3D models to images.
#[derive(Parser)]
#[command(
    name = "raykiln",
    version,
    max_term_width = 100,
    after_help = "Examples:
  raykiln render scene.toml               Writes scene.png
  raykiln render model.stl -o model.jpg   Adds a camera and lights to a model
  raykiln render part.stl --material steel --background white --floor
  raykiln view scene.toml                 Shows the scene, and reloads it on each save
  raykiln povray +Iscene.pov +W800 +A     Accepts POV-Ray's options

Input formats: native TOML or JSON, POV-Ray, OBJ, STL, PLY, glTF, XYZ, NFF, and the scene formats of
Graphics Gems IV, CS510 and Keller's Phong shader.

The exit status is 0 for success, 1 for invalid input or a failed write, 2 for invalid usage
and 130 for Ctrl-C."
)]
pub struct Program {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
pub enum Command {
    /// Render a scene to an image or an animation
    #[command(after_help = "Examples:\n  raykiln render scene.toml\n  \
        raykiln render balls.nff --size 1920x1080 --adaptive -o balls.jpg\n  \
        raykiln render model.stl --turntable -o spin.gif\n  \
        raykiln render scene.toml --frames 1..500 --shard 3/8 --resume -o 'frame-####.png'")]
    Render(RenderArgs),
    /// Show a scene in a window, and reload it whenever it is saved
    #[command(
        after_help = "Drag to orbit, right-drag to pan, and use the wheel to zoom. Press H to list the keys."
    )]
    View(ImageArgs),
    /// Show how each ray and light contributes to a pixel's color
    #[command(after_help = "Example:\n  raykiln explain scene.toml --pixel 400,300")]
    Explain(ExplainArgs),
    /// Compare two images; exit with 0 if they match within the tolerance, 1 if not, and 2 on an error
    #[command(after_help = "Example:\n  raykiln compare answer.png mine.png --tolerance 2 -o difference.png")]
    Compare(CompareArgs),
    /// Merge the parts of an image rendered with `render --shard`
    #[command(after_help = "Example:\n  raykiln merge part-*.png -o image.png")]
    Merge(MergeArgs),
    /// Render with the command line of the CS510 lab's program
    #[command(after_help = "Example:\n  raykiln cs510 mine.view mine.scene mine.ppm")]
    Cs510(Cs510Args),
    /// Render with the command line of Keller's Phong shader
    #[command(after_help = "Example:\n  raykiln phong -sx 500 -sy 300 -o out.png paints.phong")]
    Phong(PhongArgs),
    /// Render with POV-Ray's command-line options
    Povray(PovrayArgs),
    /// Validate a scene and print a summary
    #[command(after_help = "Example:\n  raykiln check scene.toml")]
    Check(CheckArgs),
    /// Convert a scene to the native format; the result renders the same image
    #[command(after_help = "Example:\n  raykiln convert balls.nff -o balls.toml")]
    Convert(ConvertArgs),
    /// Print a JSON Schema, which lets text editors check and autocomplete scenes
    Schema,
    /// Print a shell completion script
    #[command(after_help = "Example:\n  source <(raykiln completions bash)")]
    Completions {
        /// The shell
        shell: clap_complete::Shell,
    },
    /// Print the manual page
    #[command(after_help = "Example:\n  raykiln man | man -l -")]
    Man,
}
