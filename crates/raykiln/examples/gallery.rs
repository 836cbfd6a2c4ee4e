//! Regenerates the manual's images: `cargo run --release --example gallery`.
//!
//! Renders every example into `docs/gallery` and writes `docs/gallery.md`, then renders the tutorial's scenes
//! into `docs/tutorial`. The figures need a `python` that has raykiln and Matplotlib, and `ffmpeg`.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use raykiln::{Antialias, Picture, Pixels, Size};
use tempfile::TempDir;

/// The title of each section of the gallery, and its files in `examples`.
const SECTIONS: [(&str, &[&str]); 6] = [
    ("Showpieces", &["lotus.toml", "showpiece.toml"]),
    (
        "Clipping",
        &[
            "pokeball.toml",
            "cube.toml",
            "sphere-in-cube.toml",
            "clipped-cube.toml",
            "larger-sphere.toml",
            "multiple-lights.toml",
            "soft-shadows.toml",
            "anti-aliasing.toml",
        ],
    ),
    ("Glass", &["glass-ball.toml", "fuzzy-glass.toml"]),
    ("Textures", &["still-life.toml", "paints.phong", "bumps.phong"]),
    ("POV-Ray", &["helix.pov"]),
    ("Classic formats", &["mine.view", "cage.view", "planeTest.view", "letters.data"]),
];

/// The programs in `examples/figures`.
const FIGURES: [&str; 6] = ["crystal", "protein", "orbital", "streamlines", "scan", "trajectory"];

/// The arguments of the product shot.
const PRODUCT_SHOT: &str = "examples/housing.stl --material steel --background white --floor";

const GALLERY_HEADER: &str = "# Gallery\n\n\
    `cargo run --release --example gallery` regenerates this page, its images and the tutorial's images.\n";

fn main() -> Result<(), Box<dyn Error>> {
    let repository = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let docs = repository.join("docs");
    write_gallery(&repository.join("examples"), &docs)?;
    render_tutorial(&docs)
}

fn write_gallery(examples: &Path, docs: &Path) -> Result<(), Box<dyn Error>> {
    let mut page = String::from(GALLERY_HEADER);
    write_figures(examples, docs, &mut page)?;
    for (title, names) in SECTIONS {
        writeln!(page, "\n## {title}")?;
        for name in names {
            let path = examples.join(name);
            let mut scene = raykiln::load(&path)?.scene;
            if scene.settings.antialias == Antialias::Uniform(1) {
                scene.settings.antialias = Antialias::Uniform(16);
            }
            let image = format!("gallery/{}", Path::new(name).with_extension("jpg").display());
            raykiln::save(&raykiln::render(&scene)?, docs.join(&image))?;
            let caption = caption(&fs::read_to_string(&path)?);
            writeln!(page, "\n[`{name}`](../examples/{name}): {caption}\n\n![{name}]({image})")?;
            println!("{image}");
        }
    }
    Ok(fs::write(docs.join("gallery.md"), page)?)
}

fn write_figures(examples: &Path, docs: &Path, page: &mut String) -> Result<(), Box<dyn Error>> {
    writeln!(page, "\n## Figures")?;
    let folder = TempDir::new()?;
    for name in FIGURES {
        let program = examples.join(format!("figures/{name}.py"));
        run(Command::new("python").arg(&program).current_dir(&folder))?;
        let (video, still) =
            (folder.path().join(format!("{name}.mp4")), folder.path().join(format!("{name}.png")));
        let is_video = video.exists();
        let image = format!("gallery/{name}.{}", if is_video { "gif" } else { "jpg" });
        if is_video {
            let filter = "fps=15,scale=400:-1:flags=lanczos,split[a][b];[a]palettegen=96[p];[b][p]paletteuse=dither=none";
            run(Command::new("ffmpeg")
                .args(["-v", "error", "-y", "-i"])
                .arg(video)
                .args(["-vf", filter])
                .arg(docs.join(&image)))?;
        } else {
            let pixels = image::open(still)?.to_rgb8();
            let size = Size::new(pixels.width(), pixels.height());
            raykiln::save(&Picture::new(size, false, Pixels::Bytes(pixels.into_raw())), docs.join(&image))?;
        }
        let source = fs::read_to_string(program)?;
        let caption = source.lines().next().unwrap_or_default().trim_matches('"');
        writeln!(page, "\n[`{name}.py`](../examples/figures/{name}.py): {caption}\n\n![{name}.py]({image})")?;
        println!("{image}");
    }
    let mut render = Command::new("python");
    render.args(["-m", "raykiln", "render"]).args(PRODUCT_SHOT.split(' ')).args(["--size", "1200x800", "-o"]);
    run(render.arg(docs.join("gallery/housing.jpg")).current_dir(examples.join("..")))?;
    Ok(writeln!(
        page,
        "\nA machined part: `raykiln render {PRODUCT_SHOT}`\n\n![housing.stl](gallery/housing.jpg)"
    )?)
}

fn run(command: &mut Command) -> Result<(), Box<dyn Error>> {
    if command.status()?.success() { Ok(()) } else { Err(format!("{command:?} failed").into()) }
}

/// Returns the comment at the start of a scene file, as one line.
fn caption(scene: &str) -> String {
    scene
        .lines()
        .map_while(|line| ["# ", "%", "//"].iter().find_map(|mark| line.strip_prefix(mark)))
        .map(str::trim)
        .collect::<Vec<_>>()
        .join(" ")
}

/// Renders each code block of the tutorial that is followed by an image in `tutorial/`, to that image.
///
/// A block that starts with a comment such as `# stage.toml` is saved under that name for later blocks to use.
fn render_tutorial(docs: &Path) -> Result<(), Box<dyn Error>> {
    let page = fs::read_to_string(docs.join("tutorial.md"))?;
    let folder = TempDir::new()?;
    let mut pieces = page.split("```").skip(1);
    while let (Some(block), Some(prose)) = (pieces.next(), pieces.next()) {
        let (language, text) = block.split_once('\n').ok_or("a code block has no lines")?;
        let name = text.lines().next().and_then(|line| line.strip_prefix("# "));
        let name = name.filter(|name| name.ends_with(&format!(".{language}")));
        let path = folder.path().join(name.unwrap_or(&format!("scene.{language}")));
        fs::write(&path, text)?;

        let link = prose.split_once("](tutorial/").and_then(|(_, rest)| rest.split_once(')'));
        if let Some((image, _)) = link {
            let mut scene = raykiln::load(&path)?.scene;
            scene.settings.size = Size::new(400, 300);
            raykiln::save(&raykiln::render(&scene)?, docs.join("tutorial").join(image))?;
            println!("tutorial/{image}");
        }
    }
    Ok(())
}
