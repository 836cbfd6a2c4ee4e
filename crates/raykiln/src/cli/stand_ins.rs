//! The command lines of the programs that raykiln stands in for.

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use clap::{Args, value_parser};
use raykiln::{Format, Size};

use crate::cli::args::{InputArgs, PictureArgs, RenderArgs};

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
