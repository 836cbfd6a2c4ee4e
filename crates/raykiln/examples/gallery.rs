//! Regenerates the manual's images: `cargo run --release --example gallery`.
//!
//! Renders every example into `docs/gallery` and writes `docs/gallery.md`, then renders the tutorial's scenes
//! into `docs/tutorial`.

use std::error::Error;
use std::fmt::Write;
use std::fs;
use std::path::Path;

use raykiln::{Antialias, Size};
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
