//! The options that present any scene: the view, the material, the background and the floor.

use clap::Args;
use raykiln::{Diagnostic, Stage};
use serde_json::{Map, Value, json};

/// The heading of these options in `--help`.
const HEADING: &str = "Figures";

#[derive(Args, Clone, Debug, Default)]
pub struct StageArgs {
    /// Look from this side, and frame the objects tightly: front, back, left, right, top, bottom, iso,
    /// AZIMUTH,ELEVATION in degrees, or a vector X,Y,Z toward the camera
    #[arg(long, help_heading = HEADING, allow_hyphen_values = true, value_parser = option("view"))]
    view: Option<Value>,
    /// The up direction: x, y, z, -x, -y, -z or a vector X,Y,Z [default: the scene's]
    #[arg(long, help_heading = HEADING, value_name = "AXIS", allow_hyphen_values = true, value_parser = option("up"))]
    up: Option<Value>,
    /// Magnify the view by this factor
    #[arg(long, help_heading = HEADING, value_name = "N", value_parser = option("zoom"))]
    zoom: Option<Value>,
    /// perspective or orthographic [default: the scene's]
    #[arg(long, help_heading = HEADING, value_name = "NAME", value_parser = option("projection"))]
    projection: Option<Value>,
    /// Give every surface this color: a name, or '#rrggbb'
    #[arg(long, help_heading = HEADING, value_parser = option("color"))]
    color: Option<Value>,
    /// Give every surface this material: gold, steel, aluminium, copper, glass, plastic, rubber or clay
    #[arg(long, help_heading = HEADING, value_name = "NAME", value_parser = option("material"))]
    material: Option<Value>,
    /// A color, `transparent`, or an environment that also lights the scene: studio, daylight, or an image file
    #[arg(long, help_heading = HEADING, value_parser = option("background"))]
    background: Option<Value>,
    /// Put a floor under the objects. It shows only their shadows, unless it has a color
    #[arg(long, help_heading = HEADING, value_name = "COLOR", num_args = 0..=1, require_equals = true, default_missing_value = "on")]
    #[arg(value_parser = option("floor"))]
    floor: Option<Value>,
    /// Draw lines of this many pixels along silhouettes and creases [default: 1/500 of the shorter side]
    #[arg(long, help_heading = HEADING, value_name = "WIDTH", num_args = 0..=1, require_equals = true)]
    #[arg(default_missing_value = "on", value_parser = option("outline"))]
    outline: Option<Value>,
    /// Fade distant surfaces into the background, by up to this much, from 0 to 1 [default: 0.7]
    #[arg(long, help_heading = HEADING, value_name = "N", num_args = 0..=1, require_equals = true, default_missing_value = "on")]
    #[arg(value_parser = option("depth_cue"))]
    depth_cue: Option<Value>,
}

impl StageArgs {
    /// Returns `None` if no option is given.
    pub fn stage(&self) -> Result<Option<Stage>, Diagnostic> {
        let Self { view, up, zoom, projection, color, material, background, floor, outline, depth_cue } =
            self;
        let options = [
            ("view", view),
            ("up", up),
            ("zoom", zoom),
            ("projection", projection),
            ("color", color),
            ("material", material),
            ("background", background),
            ("floor", floor),
            ("outline", outline),
            ("depth_cue", depth_cue),
        ];
        let given: Map<_, _> =
            options.into_iter().filter_map(|(key, value)| Some((key.into(), value.clone()?))).collect();
        (!given.is_empty()).then(|| Stage::from_json(&Value::from(given).to_string())).transpose()
    }
}

/// Returns a parser that converts an option's text to the value of its key, and checks that value.
fn option(key: &'static str) -> impl Fn(&str) -> Result<Value, String> + Clone {
    move |text| {
        let is_color = matches!(key, "color" | "background" | "floor");
        let numbers: Result<Vec<f64>, _> = text.split(',').map(|number| number.trim().parse()).collect();
        let value = match (text, numbers.as_deref()) {
            ("on" | "off", _) => json!(text == "on"),
            // A color such as 123456 is hexadecimal.
            (_, Ok(&[number]))
                if number.is_finite() && (!is_color || text.len() < 3 || text.contains('.')) =>
            {
                json!(number)
            }
            (_, Ok(numbers @ [_, _, ..])) => json!(numbers),
            _ if key == "background" => json!(text),
            _ => json!(text.to_lowercase().trim_start_matches('+')),
        };
        match Stage::from_json(&json!({ key: value }).to_string()) {
            Ok(_) => Ok(value),
            Err(error) => Err(error.message().to_owned()),
        }
    }
}
