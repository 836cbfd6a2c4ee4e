//! Standard includes: where an installed POV-Ray keeps them, and stand-ins for when there is none.
//!
//! The stand-ins give the names in POV-Ray's manual the looks that its pictures show.

use std::env;
use std::fmt::Write;
use std::path::PathBuf;

/// Lists the folders that take the place of an installed POV-Ray's, as `PATH` does. It may be empty.
const OVERRIDE: &str = "RAYKILN_POV_INCLUDE";

pub fn installed() -> Vec<PathBuf> {
    if let Some(folders) = env::var_os(OVERRIDE) {
        return env::split_paths(&folders).filter(|folder| !folder.as_os_str().is_empty()).collect();
    }
    let prefixes = env::var_os("CONDA_PREFIX")
        .into_iter()
        .chain(["/usr/local", "/usr", "/opt/homebrew", "/opt/local"].map(Into::into));
    let shared = prefixes.flat_map(|prefix| {
        ["3.7", "3.8"].map(|version| PathBuf::from(&prefix).join(format!("share/povray-{version}/include")))
    });
    shared.chain(env::home_dir().map(|home| home.join("Documents/POV-Ray/v3.7/include"))).collect()
}

pub fn stand_in(name: &str) -> Option<String> {
    Some(match name {
        "colors.inc" => include_str!("colors.inc").into(),
        "finish.inc" => include_str!("finish.inc").into(),
        "glass.inc" => include_str!("glass.inc").into(),
        "textures.inc" => include_str!("textures.inc").into(),
        "metals.inc" => metals(),
        // Scenes include these by habit. Whatever they do use is then reported as not declared.
        "consts.inc" | "golds.inc" | "shapes.inc" | "stones.inc" | "woods.inc" => String::new(),
        _ => return None,
    })
}

/// Each metal comes in five shades, and each of those in five finishes.
fn metals() -> String {
    let mut text = include_str!("metals.inc").to_owned();
    for (metal, shade) in ["Brass", "Chrome", "Copper", "Silver"]
        .into_iter()
        .flat_map(|metal| (1..=5).map(move |it| (metal, it)))
    {
        _ = writeln!(text, "#declare P_{metal}{shade} = color rgb {metal}Shades[{shade} - 1];");
        for letter in 'A'..='E' {
            _ = writeln!(
                text,
                "#declare T_{metal}_{shade}{letter} = texture {{ pigment {{ P_{metal}{shade} }} finish {{ F_Metal{letter} }} }}"
            );
        }
    }
    text
}
